#include "src/api/identity.h"

#include "graphs/apply.h"
#include "graphs/dirac.h"
#include "graphs/vector.h"
#include "src/api/objects.h"
#include "src/solver/algebra.h"

static dcomplex mark_of(const struct dirac *op, struct hop_terms terms)
{
    TEMPORARY struct field v = dirac_field(op, dirac_rows(op), 1);
    TEMPORARY struct field image = field_like(&v, DOUBLE);
    terms.sites = ALL_SITES;
    vector_randomise(&v, 1);
    apply_hop(op, terms, &v, &v, NULL, &image);
    vector_randomise(&v, 2);
    return d_scale(1 / algebra_norm(&v), ALGEBRA(DOT, .x = &v, .y = &image).of[0]);
}

struct identity identity_of(starmg_operator_type type, const struct dirac *op, double mu)
{
    const starmg_field_spec spinors = dirac_spinors(op);
    const bool staggered = op->family == STAGGERED_FAMILY;
    struct identity identity = {.type = type,
                                .spins = spinors.spins,
                                .colours = spinors.colours,
                                .kappa = staggered ? 0 : op->kappa,
                                .mu = mu,
                                .mass = staggered ? op->scalar / 2 : 0};
    memcpy(identity.dims, spinors.dims, sizeof identity.dims);

    struct dirac bare = dirac_copy(op, dirac_layout(op), DOUBLE);
    bare.kappa = -1;
    bare.twist = 0;
    dirac_need_halos(&bare);
    identity.links_mark = mark_of(&bare, (struct hop_terms){.hop_weight = 1});
    if (field_exists(&bare.site))
        identity.site_mark = mark_of(&bare, (struct hop_terms){.site_weight = 1});
    dirac_release(&bare);
    return identity;
}
