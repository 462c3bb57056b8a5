/* Coarse operators: see cursor.h.
 *
 * The forward hop is Y[4 + mu](x) and the backward one Y[mu](x - mu)^+; with Yhat for Y they give
 * A^-1 H. A group is COARSE_GROUP_ROWS rows: of the whole site when applying, and of each chirality
 * when coarsening. */
#ifndef CORE_FAMILIES_COARSE_H
#define CORE_FAMILIES_COARSE_H

#include "core/families/cursor.h"

SITE_FN struct matrix coarse_link(const struct dirac_tile *op, const struct site_cursor *s,
                                  enum side side, int mu, int steps)
{
    return link_of(op, s, mu, steps, 2 * AXES, (int)side * AXES + mu, 2 * op->half_rows);
}

SITE_FN struct matrix coarse_site_term(const struct dirac_tile *op, int64_t site)
{
    return stored_matrix(op->site, site, 2 * op->half_rows, 2 * op->half_rows);
}

/* sum += weight m v, for the cursor's rows and `depth` columns of m. */
SITE_FN void coarse_add_product(strip *sum, const struct site_cursor *s, int rows, real weight,
                                struct matrix m, struct matrix v, int depth)
{
    const int row = s->group * COARSE_GROUP_ROWS;
    strip product[COARSE_GROUP_ROWS];
    strips_clear(product, COARSE_GROUP_ROWS);
    matrix_madd(product, COARSE_GROUP_ROWS, rows - row, submatrix(m, row, 0), v, depth,
                s->remaining);
    strips_add(sum, COARSE_GROUP_ROWS, weight, product);
}

SITE_FN void coarse_apply(const struct hop_args *a, const struct site_cursor *s, strip *sum)
{
    const int rows = 2 * a->op.half_rows;
    const real weight = (real)(-a->op.kappa * a->terms.hop_weight);
    const enum side ahead = a->terms.dagger ? BACKWARD : FORWARD;
    const enum side behind = a->terms.dagger ? FORWARD : BACKWARD;
    for (int mu = 0; mu < AXES; mu++) {
        coarse_add_product(sum, s, rows, weight, coarse_link(&a->op, s, ahead, mu, 0),
                           spinor_matrix(hop_input(a, rows, s, mu, 1), 0, s->column), rows);
        coarse_add_product(sum, s, rows, weight,
                           adjoint_if(true, coarse_link(&a->op, s, behind, mu, -1)),
                           spinor_matrix(hop_input(a, rows, s, mu, -1), 0, s->column), rows);
    }
    if (a->terms.site_weight == 0)
        return;
    const struct matrix base = spinor_matrix(spinor_here(a->base, rows, s), 0, s->column);
    coarse_add_product(sum, s, rows, (real)a->terms.site_weight,
                       adjoint_if(a->terms.dagger, coarse_site_term(&a->op, s->site)), base, rows);
    const real twist =
        (real)(a->terms.site_weight * a->op.twist) * (a->terms.dagger ? -1.0F : 1.0F);
    UNROLL
    for (int r = 0; r < COARSE_GROUP_ROWS; r++) {
        const int row = min_int(s->group * COARSE_GROUP_ROWS + r, rows - 1);
        sum[r] = strip_add_rotated(sum[r], row < a->op.half_rows ? twist : -twist, 1,
                                   matrix_strip(base, row, s->remaining));
    }
}

/* `chirality` restricts the input to that half of its rows, or is negative. */
SITE_FN void coarse_av(const struct av_args *a, const struct site_cursor *s, int chirality,
                       strip *sum)
{
    const int half = a->op.half_rows, rows = 2 * half;
    const int first = chirality == 1 ? half : 0;
    const struct matrix inverse = adjoint_if(
        a->form.dagger, plain_matrix((const cplx *)a->inverse + s->site * rows * rows, rows));
    coarse_add_product(sum, s, rows, 1, submatrix(inverse, 0, first),
                       spinor_matrix(spinor_here(a->in, rows, s), first, s->column),
                       chirality < 0 ? rows : half);
}

/* uv = m times the right vectors: first the rows in their chirality, then those in the other. */
SITE_FN void coarse_times_right(const struct contract_args *a, const struct site_cursor *s,
                                struct matrix m, strip *uv)
{
    const int half = a->op.half_rows, row = s->group * COARSE_GROUP_ROWS;
    const bool wide = a->form.wide_right;
    const int first = wide ? 0 : s->chirality * half;
    const struct matrix v = submatrix(right_vectors(s, 2 * half, wide), first, 0);
    strips_clear(uv, 2 * COARSE_GROUP_ROWS);
    UNROLL
    for (int p = 0; p < 2; p++)
        matrix_madd(p ? uv + COARSE_GROUP_ROWS : uv, COARSE_GROUP_ROWS, half - row,
                    submatrix(m, (s->chirality ^ p) * half + row, first), v, wide ? 2 * half : half,
                    s->remaining);
}

SITE_FN void coarse_uv(const struct contract_args *a, const struct site_cursor *s, int mu,
                       strip *uv)
{
    coarse_times_right(a, s, coarse_link(&a->op, s, a->form.side, mu, 0), uv);
}

SITE_FN void coarse_project(real weight, const strip *uv, chiral_rows *applied)
{
    strips_add(applied[0], COARSE_GROUP_ROWS, weight, uv);
    strips_add(applied[1], COARSE_GROUP_ROWS, weight, uv + COARSE_GROUP_ROWS);
}

SITE_FN void coarse_site(const struct contract_args *a, const struct site_cursor *s,
                         chiral_rows *applied)
{
    strip uv[2 * COARSE_GROUP_ROWS];
    coarse_times_right(a, s, coarse_site_term(&a->op, s->site), uv);
    coarse_project((real)a->form.site_weight, uv, applied);
}

#endif
