/* The arguments of kernels that apply operators, or invert their site terms. */
#ifndef CORE_ARGS_OPERATORS_H
#define CORE_ARGS_OPERATORS_H

#include "core/args/faces.h"

/* Operators that share their kernels. core/families/traits.h has the properties of each. */
enum family { WILSON_FAMILY, STAGGERED_FAMILY, COARSE_FAMILY };

/* Hop h is along axis h % AXES, of reach 1 for the first four and 3 for the rest. */
enum { REACHES = 2, HOPS = REACHES * AXES, LONG_REACH = 3 };

/* One tile of M = A - kappa (sum of hops). */
struct dirac_tile {
    enum family family;
    struct box box;
    int half_rows; /* components of one chirality on a site */
    unsigned hops; /* bit h is set if the operator has hop h */
    double kappa;
    struct neighbourhood links[REACHES];
    const void *site; /* A is this packed clover term or coarse X, or else `scalar`, */
    double scalar;
    double twist;     /* plus i twist g5, */
    double odd_twist; /* and on odd sites plus i odd_twist g5 */
    /* A doublet has i twist g5 t3 - epsilon t1 + i odd_twist g5 t1 in place of those two. */
    int flavours;
    double epsilon;
    /* The inverse of a clover term is packed like the term. Where it is not Hermitian it has two
     * parts, Hermitian blocks B and C that stand for B + i C. */
    int inverse_parts;
    bool is_divided_in_x; /* among ranks: see core/stencil.h */
};

/* out = hop_weight H in + site_weight A base + base_weight base + extra_weight extra, or the same
 * with adjoints. */
struct hop_terms {
    double hop_weight, site_weight, base_weight, extra_weight;
    bool dagger;
    bool inverts; /* A^-1 H in place of H */
    bool stays;   /* on the stencil only: `base` in place of H in, which leaves A^-1 alone */
    enum parity_set sites;
    /* The spinors have a record for every two sites: `in` for the other parity, and the rest for
     * `sites`. The tile is even in x. */
    bool halved;
};

/* While some faces are on their way from other ranks, one task does the interior, which needs none
 * of them. Another does the exterior once they have arrived. */
struct overlap {
    unsigned late_faces; /* a bit for each; zero if one task does it all */
    bool exterior;
};

struct hop_args {
    struct dirac_tile op;
    struct overlap overlap;
    const void *inverse; /* of a clover term */
    /* op.links[0].tile, op.site and `inverse` are the fields of core/stencil.h, and Wilson spinors
     * are in 16 bits. */
    bool on_stencil;
    struct neighbourhood in;
    unsigned projected_faces; /* a bit for each of those whose sites hold two spins */
    const void *base, *extra;
    void *out;
    int columns;
    struct hop_terms terms;
};

struct stencil_args {
    struct dirac_tile op;
    const void *blocks; /* NULL for the links */
    void *out;
    int words; /* of a site */
};

struct av_form {
    bool kd; /* K rather than A^-1 */
    bool dagger;
    bool wide;             /* give each chirality of the input its own columns of the output */
    enum parity_set sites; /* that the spinors have records for */
    bool rounds; /* input and output are fixed-point null vectors of a Wilson type, on all sites */
};

struct av_args {
    struct dirac_tile op;
    const void *inverse; /* NULL where it is found on the fly */
    const void *in;
    void *out;
    int columns;
    struct av_form form;
};

/* out = B in + the terms on the site, where B is A^-1 or its adjoint if terms.inverts, and else 1.
 */
struct doublet_args {
    struct dirac_tile op;
    const void *inverse;
    const void *in, *base, *extra; /* each optional */
    void *out;
    int columns; /* of one flavour */
    struct hop_terms terms;
};

struct clover_inverse_args {
    struct dirac_tile op;
    void *out; /* NULL to look for singular sites only */
    struct fault_log faults;
};

struct invert_args {
    struct workspace workspace;
    struct dirac_tile op;
    void *out;
    struct fault_log faults;
};

/* The matrix, a pivot row and column, and the swaps. */
SHARED_FN size_t invert_workspace_bytes(int n)
{
    return entry_bytes(DOUBLE) * n * (n + 2) + sizeof(int) * n;
}

struct yhat_args {
    struct dirac_tile op;
    const void *inverse;
    struct neighbourhood inverse_adjoint;
    void *out;
};

SHARED_FN int site_rows(enum family family, int half_rows)
{
    return family == STAGGERED_FAMILY ? half_rows : 2 * half_rows;
}

SHARED_FN double site_twist(const struct dirac_tile *op, int parity)
{
    return op->twist + (parity ? op->odd_twist : 0);
}

SHARED_FN int hop_reach(int hop)
{
    return hop < AXES ? 1 : LONG_REACH;
}

/* The farthest that any of `hops` reaches. */
SHARED_FN int hops_reach(unsigned hops)
{
    return hops >> AXES ? LONG_REACH : 1;
}

/* The sites of a tile from which no hop crosses any of `faces`. An extent may be negative. */
SHARED_FN struct box interior_of(const struct dirac_tile *op, unsigned faces)
{
    struct box interior;
    for (int mu = 0; mu < AXES; mu++) {
        const int before = (int)(faces >> face_number(BACKWARD, mu) & 1) * hops_reach(op->hops),
                  after = (int)(faces >> face_number(FORWARD, mu) & 1) * hops_reach(op->hops);
        interior.origin.x[mu] = before;
        interior.extent.x[mu] = op->box.extent.x[mu] - before - after;
    }
    return interior;
}

#endif
