/* The hop kernel (the dslash): an operator on spinors. An item is one lane of one group of rows of
 * a site.
 *
 * Each processor has its own loop over the items. It passes `family` as a constant, and may pass
 * `columns` as one too. */
#ifndef CORE_KERNELS_HOP_H
#define CORE_KERNELS_HOP_H

#include "core/families/all.h"

SHARED_FN enum parity_set hop_held(const struct hop_args *a)
{
    return a->terms.halved ? a->terms.sites : ALL_SITES;
}

SHARED_FN int hop_group_rows(enum family family)
{
    return family == WILSON_FAMILY ? (int)WILSON_ROWS : chiral_group_rows(family);
}

SHARED_FN int hop_groups(enum family family, const struct hop_args *a)
{
    return family == COARSE_FAMILY ? row_groups(&a->op, COARSE_GROUP_ROWS) : 1;
}

SHARED_FN int hop_site_rows(enum family family, const struct hop_args *a)
{
    return family == COARSE_FAMILY ? 2 * a->op.half_rows : hop_group_rows(family);
}

SHARED_FN int64_t hop_items(const struct hop_args *a)
{
    return held_slots(&a->op.box, hop_held(a)) * hop_groups(a->op.family, a) *
           lanes_for(a->columns);
}

SITE_FN bool hop_does_site(const struct hop_args *a, struct point p)
{
    return !a->overlap.late_faces ||
           box_holds(interior_of(&a->op, a->overlap.late_faces), p) != a->overlap.exterior;
}

/* The cursor's first entry in a tile of spinors. */
SITE_FN cplx *group_in(enum family family, const struct hop_args *a, const struct site_cursor *s,
                       const void *tile)
{
    const cplx *record = spinor_record(tile, s->slot, hop_site_rows(family, a), s);
    return (cplx *)(family == WILSON_FAMILY ? WIDE(record) : record) +
           (ptrdiff_t)s->group * hop_group_rows(family) * s->columns + s->column;
}

SITE_FN int valid_group_rows(enum family family, const struct hop_args *a,
                             const struct site_cursor *s)
{
    return family == COARSE_FAMILY ? hop_site_rows(family, a) - s->group * COARSE_GROUP_ROWS
                                   : hop_group_rows(family);
}

SITE_FN void add_spinor(enum family family, const struct hop_args *a, const struct site_cursor *s,
                        double weight, const void *tile, strip *sum)
{
    if (weight == 0)
        return;
    const struct matrix v = plain_matrix(group_in(family, a, s, tile), s->columns);
    if (family == WILSON_FAMILY)
        prefetch_spinor(v, s->remaining);
    UNROLL
    for (int r = 0; r < hop_group_rows(family); r++)
        if (r < valid_group_rows(family, a, s))
            sum[r] = strip_fma(sum[r], (real)weight, matrix_strip(v, r, s->remaining));
}

SITE_FN void hop_item(enum family family, int columns, const struct hop_args *a, int64_t item)
{
    struct site_cursor s =
        cursor_of_item(&a->op, hop_held(a), item, hop_groups(family, a), columns);
    if (!hop_does_site(a, s.p))
        return;
    FOR_STRIPS(column, (int)(item % lanes_for(columns)), columns) {
        cursor_move_to(&s, column);
        strip sum[WILSON_ROWS];
        strips_clear(sum, hop_group_rows(family));
        if (family == WILSON_FAMILY)
            prefetch_spinor(plain_matrix(group_in(family, a, &s, a->out), columns), s.remaining);
        if (is_among(a->terms.sites, &a->op.box, s.p)) {
            switch (family) {
            case WILSON_FAMILY:
                wilson_apply(a, &s, sum);
                break;
            case STAGGERED_FAMILY:
                staggered_apply(a, &s, sum);
                break;
            case COARSE_FAMILY:
                coarse_apply(a, &s, sum);
                break;
            }
            add_spinor(family, a, &s, a->terms.base_weight, a->base, sum);
            add_spinor(family, a, &s, a->terms.extra_weight, a->extra, sum);
        }
        strips_store(group_in(family, a, &s, a->out), columns, sum, hop_group_rows(family),
                     valid_group_rows(family, a, &s), s.remaining);
    }
}

#endif
