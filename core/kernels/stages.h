/* The coarsening stages around the contraction: uv, reverse and reduce. */
#ifndef CORE_KERNELS_STAGES_H
#define CORE_KERNELS_STAGES_H

#include "core/contraction.h"

#define uv_args contract_args

SHARED_FN int64_t uv_items(const struct uv_args *a)
{
    return volume(a->op.box.extent) * 2 * panel_groups(a->op.family, a->op.half_rows) *
           lanes_for(a->tile.vectors);
}

SITE_FN void uv_of_family(enum family family, const struct uv_args *a, int64_t item)
{
    const int lanes = lanes_for(a->tile.vectors), groups = panel_groups(family, a->op.half_rows);
    const int64_t block = item / lanes;
    struct slice s;
    s.site = block / groups / 2;
    s.p = point_at(s.site, a->op.box.extent);
    s.chirality = (int)(block / groups % 2);
    s.group = (int)(block % groups);
    s.columns = a->tile.vectors;
    s.parity = parity_of(&a->op.box, s.p);
    const int hop = lowest_bit(a->form.hops);
    s.right = right_beside(family, a, s.p, hop);
    FOR_STRIPS(column, (int)(item % lanes), s.columns) {
        slice_move_to(&s, column);
        strip uv[MAX_UV_ROWS];
        compute_uv(family, a, &s, hop, uv);
        strips_store(stored_uv(family, a, &s), s.columns, uv, uv_rows(family), uv_rows(family),
                     s.left);
    }
}

SITE_FN void uv_item(const struct uv_args *a, int64_t item)
{
    FOR_FAMILY(a->op.family, uv_of_family, a, item);
}

/* Here and in reduce, a few lanes take one row of a coarse matrix. */
SHARED_FN int64_t reverse_items(const struct reverse_args *a)
{
    return a->sites * AXES * 2 * a->vectors * lanes_for(a->vectors);
}

SITE_FN void reverse_item(const struct reverse_args *a, int64_t item)
{
    const int n = 2 * a->vectors, lanes = lanes_for(a->vectors);
    const int64_t row = item / lanes, side_rows = (int64_t)AXES * n;
    cplx *backward = (cplx *)a->links + (row + row / side_rows * side_rows) * n;
    const cplx *forward = backward + side_rows * n;
    for (int j = (int)(item % lanes); j < n; j += lanes)
        backward[j] = mirrored(forward[j], (row % n < a->vectors) == (j < a->vectors));
}

SHARED_FN int64_t reduce_items(const struct reduce_args *a)
{
    return a->sites * 2 * a->vectors * lanes_for(a->vectors);
}

/* An entry of a site's matrix, summed over its parts in order. */
SITE_FN cplx sum_of_parts(const void *matrices, int64_t site, int parts, int entries, int entry)
{
    const cplx *part = (const cplx *)matrices + site * parts * entries + entry;
    cplx sum = *part;
    for (ptrdiff_t k = 1; k < parts; k++)
        sum = c_make(sum.re + part[k * entries].re, sum.im + part[k * entries].im);
    return sum;
}

SITE_FN void reduce_item(const struct reduce_args *a, int64_t item)
{
    const int n = 2 * a->vectors, lanes = lanes_for(a->vectors);
    const int64_t row = item / lanes;
    const int i = (int)(row % n);
    for (int j = (int)(item % lanes); j < n; j += lanes) {
        cplx sum = mirrored(c_conj(sum_of_parts(a->backward, row / n, a->parts, n * n, j * n + i)),
                            !a->flip || (i < a->vectors) == (j < a->vectors));
        if (a->forward) {
            const cplx entry = sum_of_parts(a->forward, row / n, a->parts, n * n, i * n + j);
            sum = c_make(sum.re + entry.re, sum.im + entry.im);
        }
        if (i == j)
            sum.im += (real)(i < a->vectors ? a->twist : -a->twist);
        ((cplx *)a->out)[row * n + j] = sum;
    }
}

#endif
