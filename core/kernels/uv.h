/* The uv kernel: one hop's links times the right vectors. codelets/uv.c has the formula. An item is
 * one lane of one group of rows of a site, for one chirality of the right vectors. */
#ifndef CORE_KERNELS_UV_H
#define CORE_KERNELS_UV_H

#include "core/families/all.h"

SHARED_FN int uv_rows(enum family family)
{
    return family == COARSE_FAMILY ? 2 * COARSE_GROUP_ROWS : chiral_group_rows(family);
}

SITE_FN size_t right_bytes(enum family family, const struct contract_args *a, int vectors)
{
    const int half = family == COARSE_FAMILY ? a->op.half_rows : chiral_group_rows(family);
    const bool wide = family != WILSON_FAMILY && a->form.wide_right;
    return stored_bytes(site_rows(family, half) * vectors * (wide ? 2 : 1));
}

SITE_FN const void *right_beside(enum family family, const struct contract_args *a, struct point p,
                                 int hop)
{
    return neighbour(&a->right, a->tile.box.extent, p, hop % AXES, hop_reach(hop),
                     right_bytes(family, a, a->tile.vectors));
}

SITE_FN void compute_uv(enum family family, const struct contract_args *a,
                        const struct site_cursor *s, int hop, strip *uv)
{
    switch (family) {
    case WILSON_FAMILY:
        wilson_uv(a, s, hop, uv);
        return;
    case STAGGERED_FAMILY:
        staggered_uv(a, s, hop, uv);
        return;
    case COARSE_FAMILY:
        coarse_uv(a, s, hop, uv);
        return;
    }
    __builtin_unreachable();
}

/* Where the uv stage stores the cursor's product. The order is [site][chirality][group][row][N]. */
SITE_FN cplx *stored_uv(enum family family, const struct contract_args *a,
                        const struct site_cursor *s)
{
    const int64_t block =
        (2 * s->site + s->chirality) * chiral_groups(family, a->op.half_rows) + s->group;
    return (cplx *)a->uv + block * uv_rows(family) * s->columns + s->column;
}

#define uv_args contract_args

SHARED_FN int64_t uv_items(const struct uv_args *a)
{
    return volume(a->op.box.extent) * 2 * chiral_groups(a->op.family, a->op.half_rows) *
           lanes_for(a->tile.vectors);
}

SITE_FN void uv_of_family(enum family family, const struct uv_args *a, int64_t item)
{
    const int lanes = lanes_for(a->tile.vectors), groups = chiral_groups(family, a->op.half_rows);
    const int64_t block = item / lanes;
    struct site_cursor s;
    s.site = block / groups / 2;
    s.p = point_at(s.site, a->op.box.extent);
    s.chirality = (int)(block / groups % 2);
    s.group = (int)(block % groups);
    s.columns = a->tile.vectors;
    s.parity = parity_of(&a->op.box, s.p);
    const int hop = lowest_bit(a->form.hops);
    s.right = right_beside(family, a, s.p, hop);
    FOR_STRIPS(column, (int)(item % lanes), s.columns) {
        cursor_move_to(&s, column);
        strip uv[MAX_UV_ROWS] = {0};
        compute_uv(family, a, &s, hop, uv);
        strips_store(stored_uv(family, a, &s), s.columns, uv, uv_rows(family), uv_rows(family),
                     s.remaining);
    }
}

SITE_FN void uv_item(const struct uv_args *a, int64_t item)
{
    FOR_FAMILY(a->op.family, uv_of_family, a, item);
}

#endif
