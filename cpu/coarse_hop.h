/* A coarse operator on one spinor, with the terms of core/families/coarse.h. Each matrix is read
 * once, in the order of memory, whether or not it acts as its adjoint. */
#ifndef CPU_COARSE_HOP_H
#define CPU_COARSE_HOP_H

#include "core/kernels/hop.h"
#include "core/row_products.h"
#include "starmg/common.h"

enum { MAX_COARSE_ROWS = 2 * STARMG_MAX_VECTORS, ROWS_AHEAD = 8 };

SITE_FN void add_scaled_entries(cplx *sum, real weight, const cplx *v, int count)
{
    for (int r = 0; r < count; r++)
        sum[r] = SPINOR(fma)(sum[r], weight, v[r]);
}

/* sum += weight m v, or with the adjoint of m. Rows come in pairs, being 2N. */
LARGE_FN void add_matrix_times(cplx *sum, real weight, const void *part, bool adjoint,
                               const cplx *v, int n)
{
    const struct matrix m = stored_matrix(part, 0, n, n);
    union {
        strip strips[MAX_COARSE_ROWS / STRIP_ENTRIES];
        cplx entries[MAX_COARSE_ROWS];
    } product;
    strips_clear(product.strips, ceil_div(n, STRIP_ENTRIES));
    for (int r = 0; r < n; r += 2) {
        prefetch(submatrix(m, r + ROWS_AHEAD, 0).entries, 2 * sizeof(stored) * n);
        if (adjoint)
            add_conjugate_of_adjoint_times(product.strips, 2, n, submatrix(m, r, 0), v + r);
        else
            rows_times(product.entries + r, 2, submatrix(m, r, 0), v, n);
    }
    for (int r = 0; r < n && adjoint; r++)
        product.entries[r] = c_conj(product.entries[r]);
    add_scaled_entries(sum, weight, product.entries, n);
}

SITE_FN void coarse_sum_of_terms(const struct hop_args *a, const struct site_cursor *s, cplx *sum)
{
    const int n = 2 * a->op.half_rows;
    const struct hop_terms terms = a->terms;
    for (int hop = 0; hop < 2 * AXES; hop++) {
        const bool back = hop >= AXES;
        const enum side side = back == terms.dagger ? FORWARD : BACKWARD;
        add_matrix_times(sum, (real)(-a->op.kappa * terms.hop_weight),
                         coarse_link(&a->op, s, side, hop % AXES, -back).entries, back,
                         spinor_entry(hop_input(a, n, s, hop % AXES, back ? -1 : 1), 0, 0), n);
    }
    if (terms.site_weight != 0) {
        const cplx *base = spinor_entry(spinor_here(a->base, n, s), 0, 0);
        const real twist = (real)(terms.site_weight * a->op.twist * (terms.dagger ? -1 : 1));
        add_matrix_times(sum, (real)terms.site_weight, coarse_site_term(&a->op, s->site).entries,
                         terms.dagger, base, n);
        for (int r = 0; r < n; r++)
            sum[r] = SPINOR(add_rotated)(sum[r], 2 * r < n ? twist : -twist, 1, base[r]);
    }
    if (terms.base_weight != 0)
        add_scaled_entries(sum, (real)terms.base_weight,
                           spinor_entry(spinor_here(a->base, n, s), 0, 0), n);
    if (terms.extra_weight != 0)
        add_scaled_entries(sum, (real)terms.extra_weight,
                           spinor_entry(spinor_here(a->extra, n, s), 0, 0), n);
}

static void coarse_hop_one(const struct hop_args *a)
{
    const int n = 2 * a->op.half_rows;
    for (int64_t slot = 0; slot < held_slots(&a->op.box, hop_held(a)); slot++) {
        const struct site_cursor s = cursor_of_item(&a->op, hop_held(a), slot, 1, 1);
        if (!hop_does_site(a, s.p))
            continue;
        cplx sum[MAX_COARSE_ROWS];
        memset(sum, 0, n * sizeof *sum);
        if (is_among(a->terms.sites, &a->op.box, s.p))
            coarse_sum_of_terms(a, &s, sum);
        memcpy(spinor_entry(spinor_here(a->out, n, &s), 0, 0), sum, n * sizeof *sum);
    }
}

#endif
