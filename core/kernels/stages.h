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

/* A few lanes take one row of a coarse matrix. */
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

/* An entry of a site's matrix, summed over its parts in order. */
SITE_FN cplx sum_of_parts(const void *matrices, int64_t site, int parts, int entries, int entry)
{
    const cplx *part = (const cplx *)matrices + site * parts * entries + entry;
    cplx sum = c_make(0, 0);
    UNROLL
    for (ptrdiff_t k = 0; k < MAX_SITE_PARTS; k++) {
        const cplx z = k < parts ? part[k * entries] : c_make(0, 0);
        sum = c_make(sum.re + z.re, sum.im + z.im);
    }
    return sum;
}

/* A team takes one square of X. Its mirror image passes through the workspace, so that all reads
 * run along rows. */
SITE_FN void reduce_team(const struct reduce_args *a, int64_t square, struct team team)
{
    const int n = 2 * a->vectors, across = ceil_div(n, REDUCE_SIDE);
    const int64_t site = square / across / across;
    const int top = (int)(square / across % across) * REDUCE_SIDE,
              left = (int)(square % across) * REDUCE_SIDE;
    cplx(*image)[REDUCE_SIDE + 1] = (cplx(*)[REDUCE_SIDE + 1]) team.workspace;
    for (int k = team.lane; k < REDUCE_SIDE * REDUCE_SIDE; k += team.lanes) {
        const int j = k / REDUCE_SIDE, i = k % REDUCE_SIDE;
        if (left + j < n && top + i < n)
            image[j][i] =
                sum_of_parts(a->backward, site, a->parts, n * n, (left + j) * n + top + i);
    }
    team_sync();
    const bool is_own_image = a->forward == a->backward && top == left;
    for (int k = team.lane; k < REDUCE_SIDE * REDUCE_SIDE; k += team.lanes) {
        const int i = top + k / REDUCE_SIDE, j = left + k % REDUCE_SIDE;
        if (i >= n || j >= n)
            continue;
        const cplx entry = is_own_image ? image[i - top][j - left]
                           : a->forward ? sum_of_parts(a->forward, site, a->parts, n * n, i * n + j)
                                        : c_make(0, 0);
        cplx sum = mirrored(c_conj(image[j - left][i - top]),
                            !a->how.flip || (i < a->vectors) == (j < a->vectors));
        sum = c_make(sum.re + entry.re, sum.im + entry.im);
        if (i == j)
            sum = c_make(sum.re + (real)a->how.identity,
                         sum.im + (real)(i < a->vectors ? a->how.twist : -a->how.twist));
        ((cplx *)a->out)[(site * n + i) * n + j] = sum;
    }
}

#endif
