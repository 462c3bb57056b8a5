/* Wilson, clover, twisted mass and twisted clover: see slice.h.
 *
 * The forward hop is (1 - g_mu) U_mu(x) and the backward one (1 + g_mu) U_mu(x - mu)^+. A site is
 * one group, with rows spin * 3 + colour. */
#ifndef CORE_FAMILIES_WILSON_H
#define CORE_FAMILIES_WILSON_H

#include "core/families/slice.h"

enum { WILSON_HALF = 6, WILSON_ROWS = 12 };

SITE_FN const cplx *clover_block(const struct dirac_tile *op, int64_t site, int chirality)
{
    return (const cplx *)WIDE((const cplx *)op->site +
                              (2 * site + chirality) * PACKED_BLOCK_ENTRIES);
}

SITE_FN cplx clover_entry(const cplx *block, int r, int c)
{
    return strip_hermitian_entry(2, block, r, c);
}

/* sum += weight (C + i twist g5) v, within one chirality, whose block of C is given if the
 * operator has one. */
SITE_FN void wilson_add_site(strip *sum, const struct dirac_tile *op, const cplx *block,
                             int chirality, real weight, real twist, const strip *v)
{
    strip product[WILSON_HALF];
    strip_scale(2, product,
                c_make(op->site ? 0 : (real)op->scalar, twist * (real)chiral_sign(chirality)), v);
    if (op->site)
        strip_hermitian_multiply_add(2, product, block, v);
    strip_add_scaled(2, sum, sum, weight, product);
}

/* sum += weight (1 + sign g_mu) u psi. The projector has rank 2, so u acts on two spins only. */
SITE_FN void wilson_add_hop(strip *sum, int mu, real sign, real weight, struct matrix u,
                            struct matrix psi, int left)
{
    strip v[WILSON_ROWS], half[WILSON_HALF], product[WILSON_HALF];
    strips_load(v, WILSON_ROWS, psi, left);
    strip_project(half, gamma_matrix(mu), sign, v);
    link_multiply(2, product, u, half);
    strip_reconstruct_add(sum, weight, gamma_matrix(mu), sign, product);
}

/* Of one chirality of A^-1 or its adjoint, where there is no clover term. */
SITE_FN cplx wilson_scalar_inverse(const struct dirac_tile *op, int chirality, bool dagger)
{
    return rounded(
        d_inverse(d_make(op->scalar, op->twist * chiral_sign(chirality) * (dagger ? -1 : 1))));
}

SITE_FN const cplx *inverse_block(const void *inverse, int64_t site, int chirality)
{
    return (const cplx *)WIDE((const cplx *)inverse +
                              (2 * site + chirality) * WILSON_HALF * WILSON_HALF);
}

SITE_FN void inverse_rows_times(strip *product, int count, struct matrix rows, const strip *v)
{
    strips_clear(product, count);
    UNROLL
    for (int r = 0; r < count; r++) {
        UNROLL
        for (int c = 0; c < WILSON_HALF; c++)
            product[r] = strip_madd(product[r], matrix_entry(rows, r, c), v[c]);
    }
}

/* v = A^-1 v, within one chirality. */
SITE_FN void wilson_invert(const struct hop_args *a, int64_t site, int chirality, strip *v)
{
    strip product[WILSON_HALF];
    if (a->inverse)
        inverse_rows_times(product, WILSON_HALF,
                           plain_matrix(inverse_block(a->inverse, site, chirality), WILSON_HALF),
                           v);
    else
        strip_scale(2, product, wilson_scalar_inverse(&a->op, chirality, false), v);
    UNROLL
    for (int r = 0; r < WILSON_HALF; r++)
        v[r] = product[r];
}

/* With `inverts` there is no adjoint: that would need A^-1 on every neighbour. */
SITE_FN void wilson_apply(const struct hop_args *a, const struct slice *s, strip *sum)
{
    const real weight = (real)(-a->op.kappa * a->terms.hop_weight);
    const real sign = a->terms.dagger ? -1 : 1;
    UNROLL
    for (int mu = 0; mu < AXES; mu++) {
        wilson_add_hop(sum, mu, -sign, weight, link_of(&a->op, s, mu, 0, AXES, mu, 3),
                       spinor_in(WIDE(record_beside(a, WILSON_ROWS, s, mu, 1)), s), s->left);
        wilson_add_hop(sum, mu, sign, weight,
                       adjoint_if(true, link_of(&a->op, s, mu, -1, AXES, mu, 3)),
                       spinor_in(WIDE(record_beside(a, WILSON_ROWS, s, mu, -1)), s), s->left);
    }
    UNROLL
    for (int chirality = 0; chirality < 2; chirality++) {
        strip *half = chirality ? sum + WILSON_HALF : sum, v[WILSON_HALF];
        if (a->terms.inverts)
            wilson_invert(a, s->site, chirality, half);
        if (a->terms.site_weight == 0)
            continue;
        const cplx *base = spinor_record(a->base, 2 * s->slot + chirality, WILSON_HALF, s);
        strips_load(v, WILSON_HALF, spinor_in(WIDE(base), s), s->left);
        wilson_add_site(half, &a->op, clover_block(&a->op, s->site, chirality), chirality,
                        (real)a->terms.site_weight, sign * (real)a->op.twist, v);
    }
}

/* The lower triangle of L, where L L^+ = C^2 + m^2, with the diagonal inverted. False if a pivot is
 * lost in the rounding of C or of this square. */
SITE_FN bool factor_clover_square(dcomplex lower[WILSON_HALF][WILSON_HALF], const cplx *block,
                                  double m)
{
    double largest = 0, smallest = INFINITY;
    UNROLL
    for (int r = 0; r < WILSON_HALF; r++) {
        UNROLL
        for (int c = 0; c <= r; c++) {
            dcomplex sum = d_make(r == c ? m * m : 0, 0);
            for (int k = 0; k < WILSON_HALF; k++)
                sum = d_madd(sum, widened(clover_entry(block, r, k)),
                             widened(clover_entry(block, k, c)));
            largest = r == c ? fmax(largest, sum.re) : largest;
            for (int k = 0; k < c; k++)
                sum = d_msub(sum, lower[r][k], d_conj(lower[c][k]));
            smallest = r == c ? fmin(smallest, sum.re) : smallest;
            lower[r][c] = r == c ? d_make(1 / sqrt(sum.re), 0) : d_scale(lower[c][c].re, sum);
        }
    }
    return smallest > (REAL_BYTES == 8 ? 1e-14 : 1e-12) * largest;
}

/* One chiral block of A^-1 = (C^2 + m^2)^-1 (C - i m g5), by Cholesky. False if A is singular. */
LARGE_FN bool invert_clover(cplx *inverse, const struct dirac_tile *op, int64_t site, int chirality)
{
    const cplx *block = clover_block(op, site, chirality);
    dcomplex lower[WILSON_HALF][WILSON_HALF];
    const bool regular = factor_clover_square(lower, block, op->twist);
    for (int c = 0; c < WILSON_HALF; c++) {
        dcomplex x[WILSON_HALF];
        UNROLL
        for (int r = 0; r < WILSON_HALF; r++) {
            dcomplex sum = widened(clover_entry(block, r, c));
            sum.im -= r == c ? op->twist * chiral_sign(chirality) : 0;
            for (int k = 0; k < r; k++)
                sum = d_msub(sum, lower[r][k], x[k]);
            x[r] = d_scale(lower[r][r].re, sum);
        }
        UNROLL
        for (int r = WILSON_HALF - 1; r >= 0; r--) {
            for (int k = r + 1; k < WILSON_HALF; k++)
                x[r] = d_msub(x[r], d_conj(lower[k][r]), x[k]);
            x[r] = d_scale(lower[r][r].re, x[r]);
            inverse[r * WILSON_HALF + c] = rounded(x[r]);
        }
    }
    return regular;
}

/* `inverse` is a block, or NULL for the scalar. */
SITE_FN void wilson_av_by(const struct av_args *a, struct slice *s, int lane, const cplx *inverse,
                          bool dagger)
{
    const int64_t half = 2 * s->slot + s->group;
    FOR_STRIPS(column, lane, s->columns) {
        slice_move_to(s, column);
        strip v[WILSON_HALF], product[WILSON_HALF];
        strips_load(v, WILSON_HALF, spinor_at(a->in, half, WILSON_HALF, s), s->left);
        if (inverse)
            inverse_rows_times(product, WILSON_HALF,
                               adjoint_if(dagger, plain_matrix(inverse, WILSON_HALF)), v);
        else
            strip_scale(2, product, wilson_scalar_inverse(&a->op, s->group, a->form.dagger), v);
        strips_store((cplx *)a->out + half * WILSON_HALF * s->columns + column, s->columns, product,
                     WILSON_HALF, WILSON_HALF, s->left);
    }
}

/* All of one lane's strips, for the chirality s->group, so that an inverse is solved for once. */
SITE_FN void wilson_av(const struct av_args *a, struct slice *s, int lane)
{
    if (a->inverse && a->form.dagger) {
        wilson_av_by(a, s, lane, inverse_block(a->inverse, s->site, s->group), true);
    } else if (a->inverse) {
        wilson_av_by(a, s, lane, inverse_block(a->inverse, s->site, s->group), false);
    } else {
        cplx solved[WILSON_HALF * WILSON_HALF];
        if (a->op.site)
            invert_clover(solved, &a->op, s->site, s->group);
        wilson_av_by(a, s, lane, a->op.site ? solved : NULL, a->form.dagger);
    }
}

SITE_FN void wilson_load_right(strip *v, const struct slice *s)
{
    const struct matrix right = right_vectors(s, WILSON_ROWS, false);
    strips_load(v, WILSON_HALF, submatrix(right, s->chirality * WILSON_HALF, 0), s->left);
}

SITE_FN void wilson_uv(const struct contract_args *a, const struct slice *s, int mu, strip *uv)
{
    strip v[WILSON_HALF];
    wilson_load_right(v, s);
    link_multiply(2, uv, link_of(&a->op, s, mu, 0, AXES, mu, 3), v);
}

SITE_FN void wilson_project(const struct contract_args *a, const struct slice *s, int mu,
                            real weight, const strip *uv, panel *panels)
{
    /* The two chiral blocks of g_t are equal, and those of the others opposite. */
    const int sign = (a->form.side == FORWARD ? -1 : 1) * (mu < 3 ? -chiral_sign(s->chirality) : 1);
    strips_add(panels[0], WILSON_HALF, weight, uv);
    strip_gamma_block_add(panels[1], weight * (real)sign, gamma_matrix(mu), 0, uv);
}

SITE_FN void wilson_site(const struct contract_args *a, const struct slice *s, panel *panels)
{
    strip v[WILSON_HALF];
    wilson_load_right(v, s);
    wilson_add_site(panels[0], &a->op, clover_block(&a->op, s->site, s->chirality), s->chirality,
                    (real)a->form.site_weight, (real)a->op.twist, v);
}

#endif
