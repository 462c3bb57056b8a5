#include "core/families/traits.h"

static const struct family_traits wilson = {
    .spins = 4,
    .flavours = 1,
    .site_term = CLOVER_SITE_TERM,
    .mass = KAPPA_AND_MU,
    .projected_hop_flops = 165,
    .has_cheap_hops = true,
    .has_stencil = true,
    .stencil_spinors = HALF,
    .has_open_boundaries = true,
    .coarse_family = COARSE_FAMILY,
    .aggregate_extents = {4, 3, 2, 5, 6},
};

const struct family_traits doublet_traits = {
    .spins = 4,
    .flavours = 2,
    .site_term = CLOVER_SITE_TERM,
    .mass = KAPPA_AND_MU,
    .projected_hop_flops = 330,
    .has_cheap_hops = true,
    .coarse_family = COARSE_FAMILY,
    .aggregate_extents = {4, 3, 2, 5, 6},
};

static const struct family_traits staggered = {
    .spins = 1,
    .flavours = 1,
    .chirality_by_parity = true,
    .site_term = SCALAR_SITE_TERM,
    .mass = BARE_MASS,
    .has_stencil = true,
    .stencil_spinors = SINGLE,
    .schur_is_hermitian = true,
    .has_kahler_dirac = true,
    .has_wide_left_vectors = true,
    .coarse_family = COARSE_FAMILY,
    .aggregate_extents = {4, 6, 2},
};

static const struct family_traits coarse = {
    .spins = 2,
    .flavours = 1,
    .site_term = DENSE_SITE_TERM,
    .mass = NO_MASS_PARAMETER,
    .has_dense_links = true,
    .has_wide_left_vectors = true,
    .coarse_family = COARSE_FAMILY,
    .aggregate_extents = {2, 3},
};

/* With no default, a family without a row does not compile. */
const struct family_traits *family_traits(enum family family)
{
    switch (family) {
    case WILSON_FAMILY:
        return &wilson;
    case STAGGERED_FAMILY:
        return &staggered;
    case COARSE_FAMILY:
        return &coarse;
    }
    return NULL;
}
