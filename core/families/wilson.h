/* Wilson, clover, twisted mass and twisted clover: see cursor.h, and wilson_inverse.h for av.
 *
 * The forward hop is (1 - g_mu) U_mu(x) and the backward one (1 + g_mu) U_mu(x - mu)^+. A site is
 * one group, with rows spin * 3 + colour. */
#ifndef CORE_FAMILIES_WILSON_H
#define CORE_FAMILIES_WILSON_H

#include "core/families/cursor.h"

SITE_FN const cplx *clover_block(const struct dirac_tile *op, int64_t site, int chirality)
{
    return (const cplx *)WIDE((const cplx *)op->site +
                              (2 * site + chirality) * PACKED_BLOCK_ENTRIES);
}

SITE_FN cplx clover_entry(const cplx *block, int r, int c)
{
    return strip_hermitian_entry(2, block, r, c);
}

/* `weight` times the part of A that is a number in each chirality. */
SITE_FN cplx wilson_diagonal(const struct dirac_tile *op, int chirality, real weight, real twist)
{
    return c_make(op->site ? 0 : weight * (real)op->scalar,
                  weight * twist * (real)chiral_sign(chirality));
}

/* sum += weight (C + i twist g5) v, within one chirality, whose block of C is given if the
 * operator has one. */
SITE_FN void wilson_add_site(strip *sum, const struct dirac_tile *op, const cplx *block,
                             int chirality, real weight, real twist, const strip *v)
{
    strip product[WILSON_HALF];
    strip_scale(2, product, wilson_diagonal(op, chirality, 1, twist), v);
    if (op->site)
        strip_hermitian_multiply_add(2, product, block, v);
    strip_add_scaled(2, sum, sum, weight, product);
}

/* sum += weight (1 + sign g_mu) u psi. The projector has rank 2, so u acts on two spins only. */
SITE_FN void wilson_add_hop(strip *sum, int mu, real sign, real weight, struct matrix u,
                            struct spinor psi, int column)
{
    strip half[WILSON_HALF], product[WILSON_HALF];
    if (mu >= 2)
        spinor_prefetch(psi, column);
    spinor_load_projected(half, spinor_aligned(psi), mu, sign, column);
    link_multiply(2, product, u, half);
    strip_reconstruct_add(sum, weight, gamma_matrix(mu), sign, product);
}

/* The number that A^-1 or its adjoint is in one chirality, where there is no clover term. */
SITE_FN cplx wilson_scalar_inverse(const struct dirac_tile *op, int parity, int chirality,
                                   bool dagger)
{
    return rounded(d_inverse(
        d_make(op->scalar, site_twist(op, parity) * chiral_sign(chirality) * (dagger ? -1 : 1))));
}

SITE_FN const cplx *inverse_block(const struct dirac_tile *op, const void *inverse, int64_t site,
                                  int chirality)
{
    const int64_t block = (2 * site + chirality) * op->inverse_parts;
    return (const cplx *)WIDE((const cplx *)inverse + block * PACKED_BLOCK_ENTRIES);
}

/* v = A^-1 v or its adjoint, within one chirality, whose block is given if there is a clover term.
 */
SITE_FN void wilson_invert(const struct dirac_tile *op, int parity, const cplx *block,
                           int chirality, bool dagger, strip *v)
{
    strip product[WILSON_HALF];
    if (block)
        strip_hermitian_multiply(2, product, block, v);
    else
        strip_scale(2, product, wilson_scalar_inverse(op, parity, chirality, dagger), v);
    if (block && op->inverse_parts == 2) {
        strip_scale(2, v, c_make(0, dagger ? -1 : 1), v);
        strip_hermitian_multiply_add(2, product, block + PACKED_BLOCK_ENTRIES, v);
    }
    UNROLL
    for (int r = 0; r < WILSON_HALF; r++)
        v[r] = product[r];
}

SITE_FN const cplx *inverse_if_any(const struct dirac_tile *op, const void *inverse, int64_t site,
                                   int chirality)
{
    return inverse ? inverse_block(op, inverse, site, chirality) : NULL;
}

/* The twist of A, or of its adjoint, on the cursor's site. */
SITE_FN real hop_twist(const struct hop_args *a, const struct site_cursor *s)
{
    const real twist = (real)site_twist(&a->op, s->parity);
    return a->terms.dagger ? -twist : twist;
}

/* `inverts` and `dagger` cannot be combined, since that would need A^-1 on every neighbour. */
SITE_FN void wilson_apply(const struct hop_args *a, const struct site_cursor *s, strip *sum)
{
    const real weight = (real)(-a->op.kappa * a->terms.hop_weight);
    const real sign = a->terms.dagger ? -1 : 1;
    UNROLL
    for (int mu = 0; mu < AXES; mu++) {
        wilson_add_hop(sum, mu, -sign, weight, link_of(&a->op, s, mu, 0, AXES, mu, 3),
                       hop_input(a, WILSON_ROWS, s, mu, 1), s->column);
        wilson_add_hop(sum, mu, sign, weight,
                       adjoint_if(true, link_of(&a->op, s, mu, -1, AXES, mu, 3)),
                       hop_input(a, WILSON_ROWS, s, mu, -1), s->column);
    }
    UNROLL
    for (int chirality = 0; chirality < 2; chirality++) {
        strip *half = chirality ? sum + WILSON_HALF : sum, v[WILSON_HALF];
        if (a->terms.inverts)
            wilson_invert(&a->op, s->parity, inverse_if_any(&a->op, a->inverse, s->site, chirality),
                          chirality, false, half);
        if (a->terms.site_weight == 0)
            continue;
        spinor_load(v, spinor_aligned(spinor_here(a->base, WILSON_ROWS, s)),
                    chirality * WILSON_HALF, WILSON_HALF, s->column);
        wilson_add_site(half, &a->op, clover_block(&a->op, s->site, chirality), chirality,
                        (real)a->terms.site_weight, hop_twist(a, s), v);
    }
}

SITE_FN void wilson_load_right(strip *v, const struct site_cursor *s)
{
    const struct matrix right = right_vectors(s, WILSON_ROWS, false);
    strips_load(v, WILSON_HALF, submatrix(right, s->chirality * WILSON_HALF, 0), s->remaining);
}

SITE_FN void wilson_uv(const struct contract_args *a, const struct site_cursor *s, int mu,
                       strip *uv)
{
    strip v[WILSON_HALF];
    wilson_load_right(v, s);
    link_multiply(2, uv, link_of(&a->op, s, mu, 0, AXES, mu, 3), v);
}

/* For a hop back. The cursor is on the site that it comes from. */
SITE_FN void wilson_adjoint_uv(const struct contract_args *a, const struct site_cursor *s, int mu,
                               strip *uv)
{
    strip v[WILSON_HALF];
    wilson_load_right(v, s);
    link_multiply(2, uv, adjoint_if(true, link_of(&a->op, s, mu, 0, AXES, mu, 3)), v);
}

/* `steps` is 1, or -1 for a hop back, which has the opposite projector. */
SITE_FN void wilson_project(const struct contract_args *a, const struct site_cursor *s, int mu,
                            int steps, real weight, const strip *uv, chiral_rows *applied)
{
    /* The two chiral blocks of g_t are equal, and those of the others opposite. */
    const int sign =
        (a->form.side == FORWARD ? -steps : steps) * (mu < 3 ? -chiral_sign(s->chirality) : 1);
    strips_add(applied[0], WILSON_HALF, weight, uv);
    strip_gamma_block_add(applied[1], weight * (real)sign, gamma_matrix(mu), 0, uv);
}

/* As wilson_add_site, but C is replaced by its diagonal plus twice its strict lower triangle. That
 * matrix and its adjoint add up to 2 C, and it takes half of the flops. */
SITE_FN void wilson_add_half_site(strip *sum, const struct dirac_tile *op, const cplx *block,
                                  int chirality, real weight, real twist, const strip *v)
{
    if (op->site) {
        UNROLL
        for (int r = 0; r < WILSON_HALF; r++) {
            strip row = strip_fma(strip_zero(), clover_entry(block, r, r).re / 2, v[r]);
            UNROLL
            for (int c = 0; c < r; c++)
                row = strip_madd(row, clover_entry(block, r, c), v[c]);
            sum[r] = strip_fma(sum[r], 2 * weight, row);
        }
    }
    if (!op->site || twist != 0) {
        const cplx diagonal = wilson_diagonal(op, chirality, weight, twist);
        UNROLL
        for (int r = 0; r < WILSON_HALF; r++)
            sum[r] = strip_madd(sum[r], diagonal, v[r]);
    }
}

/* The backward pass enters X as its adjoint, so its twist has the other sign. */
SHARED_FN double wilson_pass_twist(const struct contract_args *a, int parity)
{
    return (a->form.side == FORWARD ? 1 : -1) * site_twist(&a->op, parity);
}

SITE_FN void wilson_site(const struct contract_args *a, const struct site_cursor *s,
                         chiral_rows *applied)
{
    strip v[WILSON_HALF];
    wilson_load_right(v, s);
    wilson_add_half_site(applied[0], &a->op, clover_block(&a->op, s->site, s->chirality),
                         s->chirality, (real)a->form.site_weight,
                         (real)wilson_pass_twist(a, s->parity), v);
}

#endif
