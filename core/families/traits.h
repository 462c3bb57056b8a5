/* What host code knows about a family of operators. Graphs, codelets and solvers ask for these
 * traits and name no family, so a new one adds a row to traits.c and its kernels, and no branch. */
#ifndef CORE_FAMILIES_TRAITS_H
#define CORE_FAMILIES_TRAITS_H

#include "core/args/operators.h"

/* The field that holds the site term A, where an operator has one. */
enum site_term {
    SCALAR_SITE_TERM, /* There is never a field: A is a number. */
    /* A packed Hermitian block for each chirality, in the precision of the arithmetic. A hop
     * applies the inverse itself, though not its adjoint. */
    CLOVER_SITE_TERM,
    /* A full matrix X, in the operator's precision. Its inverse is multiplied into the links once,
     * which gives Yhat. */
    DENSE_SITE_TERM
};

/* How a caller gives the quark mass. */
enum mass_parameter { KAPPA_AND_MU, BARE_MASS, NO_MASS_PARAMETER };

enum { MAX_AGGREGATE_CHOICES = 6 };

struct family_traits {
    int spins;
    /* With two, the rows of a site are those of a Wilson spinor with the flavour fastest. The
     * family's kernels then see twice the columns, and the site term is a stage of its own. */
    int flavours;
    bool chirality_by_parity; /* a site has one chirality, that of its parity, and not both */
    enum site_term site_term;
    enum mass_parameter mass;

    /* A site has eight links of rows x rows entries, and not four colour matrices for each reach.
     */
    bool has_dense_links;
    /* The flops of one hop on one spinor of a site, if a spin projector lets the link act on only
     * half of it. Zero stands for the product of a whole site with a matrix. */
    int projected_hop_flops;
    /* Its hops can read a stencil (core/stencil.h), on spinors in this precision.
     */
    bool has_stencil;
    enum precision stencil_spinors;

    bool has_open_boundaries; /* time may be open, or that of a Schroedinger functional */

    bool schur_is_hermitian; /* so conjugate gradients need no normal equations */
    /* It has the Kahler-Dirac inverse K, which takes the place of A^-1 in coarsening. */
    bool has_kahler_dirac;
    /* W = A^-+ P or K^+ P mixes chiralities, so it has 2N columns where P has N. */
    bool has_wide_left_vectors;
    /* A hop costs less than a product with W, so one pass of a coarsening can go both ways. */
    bool has_cheap_hops;

    enum family coarse_family; /* that coarsening gives */
    /* The extents that suit an aggregate, best first and up to a zero. With long links, those below
     * LONG_REACH do not. */
    int aggregate_extents[MAX_AGGREGATE_CHOICES];
};

/* NULL for a value that is no family. */
const struct family_traits *family_traits(enum family family);

/* Those of two flavours of the Wilson family. */
extern const struct family_traits doublet_traits;

#endif
