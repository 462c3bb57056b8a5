/* An operator M = A - kappa (sum of hops), and the stages that apply it or invert its site term. */
#ifndef CODELETS_DIRAC_H
#define CODELETS_DIRAC_H

#include "codelets/task.h"
#include "core/families/traits.h"

/* All fields share one layout. Links and X are in the operator's precision, and clover terms and
 * inverses in that of its arithmetic. The first members are those of struct dirac_tile. */
struct dirac {
    enum family family;
    int half_rows;
    unsigned hops;
    double kappa, scalar, twist, odd_twist;
    bool is_doublet; /* then half_rows counts both flavours */
    double epsilon;
    struct field links[REACHES];
    struct field site;

    int level; /* how often it has been coarsened, for traces */

    /* Whether M is g5-Hermitian but for i twist g5, and i inner_twist g5 within `site`. */
    bool symmetric;
    double inner_twist;
    bool inverse_on_the_fly;
    unsigned closed_axes; /* a bit for each along which every link between two ranks is zero */

    /* Made when first needed. */
    struct halo link_halo[REACHES]; /* backward faces */
    bool is_regular;                /* A is known to have an inverse */
    struct field inverse, kd, yhat;
    struct halo yhat_halo;
    struct {
        struct field links, site, inverse;
    } stencil;
};

static inline const struct family_traits *dirac_traits(const struct dirac *op)
{
    return op->is_doublet ? &doublet_traits : family_traits(op->family);
}

static inline struct runtime *dirac_runtime(const struct dirac *op)
{
    return op->links[0].rt;
}

static inline struct layout dirac_layout(const struct dirac *op)
{
    return op->links[0].layout;
}

static inline enum precision dirac_precision(const struct dirac *op)
{
    return op->links[0].precision;
}

static inline int dirac_rows(const struct dirac *op)
{
    return site_rows(op->family, op->half_rows);
}

static inline int dirac_inverse_parts(const struct dirac *op)
{
    return 1 + (op->is_doublet ? op->epsilon * op->odd_twist != 0
                               : op->twist != 0 || op->odd_twist != 0);
}

/* In single precision only GPUs gain from a stencil. */
static inline bool dirac_has_stencil(const struct dirac *op)
{
    const struct family_traits *traits = dirac_traits(op);
    return traits->has_stencil &&
           (dirac_precision(op) == HALF ||
            (dirac_precision(op) == SINGLE && traits->stencil_spinors == SINGLE &&
             runtime_has_gpus(dirac_runtime(op))));
}

/* A stencil holds each link twice. In single precision that pays only in hops to one parity. */
static inline bool dirac_stencil_pays(const struct dirac *op, bool to_one_parity)
{
    return to_one_parity || dirac_precision(op) == HALF;
}

/* The precision of the spinors that its hops are fastest on. */
static inline enum precision dirac_spinor_precision(const struct dirac *op)
{
    return dirac_has_stencil(op) ? dirac_traits(op)->stencil_spinors
                                 : arithmetic_of(dirac_precision(op));
}

/* The operator on a tile, with its pointers unbound. */
struct dirac_tile dirac_on_tile(const struct dirac *op, int t);

/* The flops of one hop, and of the site term, for each site and column. */
double dirac_hop_flops(const struct dirac *op);
double dirac_site_flops(const struct dirac *op);

/* Spinors are in the precision of the operator's arithmetic, or in that of its stencil. `base` and
 * `extra` may be NULL if unused. Where the interior is worth doing while faces travel, this inserts
 * it and the exterior as two tasks. */
void insert_hop(const struct dirac *op, struct hop_terms terms, const struct halo *in,
                const struct field *base, const struct field *extra, const struct field *out,
                int t);

/* Both report singular sites. The first is for a clover term, and without `out` only checks. The
 * second inverts a coarse X, or the Kahler-Dirac cubes of a staggered operator. */
void insert_clover_inverse(const struct dirac *op, const struct field *out,
                           const struct tally *faults, int t);
void insert_invert(const struct dirac *op, const struct field *out, const struct tally *faults,
                   int t);

/* `adjoint` is Xinv^+ with its forward faces. */
void insert_yhat(const struct dirac *op, const struct halo *adjoint, const struct field *out,
                 int t);

#endif
