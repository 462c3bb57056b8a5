/* The hop kernel (the dslash): an operator on spinors. An item is one lane of one group of rows of
 * a site.
 *
 * Each processor has its own loop over the items. It passes `family` as a constant, and may pass
 * `columns` and `is_plain` as constants too. */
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

/* ---- The slots that a task visits ---- */

/* The extents of the tile, counted in slots. */
SHARED_FN struct point slot_extent(const struct hop_args *a)
{
    struct point extent = a->op.box.extent;
    extent.x[0] >>= (int)a->terms.halved;
    return extent;
}

/* The box of the slots that have no site in the exterior. */
SHARED_FN struct box interior_slots(const struct hop_args *a)
{
    struct box box = interior_of(&a->op, a->overlap.late_faces);
    if (a->terms.halved) {
        const int end = (box.origin.x[0] + box.extent.x[0]) / 2;
        box.origin.x[0] = (box.origin.x[0] + 1) / 2;
        box.extent.x[0] = max_int(end - box.origin.x[0], 0);
    }
    return box;
}

/* The exterior is a thin shell, so its task visits no other slots. */
SHARED_FN int64_t hop_slots(const struct hop_args *a)
{
    return volume(slot_extent(a)) - (a->overlap.exterior ? volume(interior_slots(a).extent) : 0);
}

/* Numbers the shell by axes, from t down: the slots that lie outside the interior along that axis,
 * and inside it along the higher ones. */
SITE_FN int64_t exterior_slot(const struct hop_args *a, int64_t number)
{
    const struct box inner = interior_slots(a);
    struct point layer = slot_extent(a), origin = point_all(0);
    int axis = -1; /* of the layer, once it is found */
    UNROLL
    for (int k = 0; k < AXES; k++) {
        const int mu = AXES - 1 - k;
        layer.x[mu] -= axis < 0 ? inner.extent.x[mu] : 0;
        if (axis < 0 && (number < volume(layer) || mu == 0))
            axis = mu;
        if (axis < 0) {
            number -= volume(layer);
            layer.x[mu] = inner.extent.x[mu];
            origin.x[mu] = inner.origin.x[mu];
        }
    }
    const struct point p = point_add(point_at(number, layer), origin);
    const bool is_above = along(p, axis) >= along(inner.origin, axis);
    return index_of(moved(p, axis, is_above ? along(inner.extent, axis) : 0), slot_extent(a));
}

SHARED_FN int64_t hop_items(const struct hop_args *a)
{
    return hop_slots(a) * hop_groups(a->op.family, a) * lanes_for(a->columns);
}

/* Whether a task neither does an exterior nor reads a projected face. Such tasks are most of the
 * work, and get kernels that spend nothing on either. */
SHARED_FN bool hop_is_plain(const struct hop_args *a)
{
    return !a->overlap.exterior && !a->projected_faces;
}

SITE_FN struct site_cursor hop_cursor(enum family family, int columns, bool is_plain,
                                      const struct hop_args *a, int64_t item, int groups)
{
    if (!is_plain && a->overlap.exterior) {
        const int per_slot = groups * lanes_for(columns);
        item = exterior_slot(a, item / per_slot) * per_slot + item % per_slot;
    }
    struct site_cursor s = cursor_of_item(&a->op, hop_held(a), item, groups, columns);
    s.projected_faces = !is_plain && family == WILSON_FAMILY ? a->projected_faces : 0;
    return s;
}

SITE_FN bool hop_does_site(const struct hop_args *a, struct point p)
{
    return !a->overlap.late_faces ||
           box_holds(interior_of(&a->op, a->overlap.late_faces), p) != a->overlap.exterior;
}

/* ---- One item ---- */

SITE_FN struct spinor hop_spinor(enum family family, const struct hop_args *a,
                                 const struct site_cursor *s, const void *tile)
{
    const struct spinor psi = spinor_here(tile, hop_site_rows(family, a), s);
    return family == WILSON_FAMILY ? spinor_aligned(psi) : psi;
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
    const struct spinor psi = hop_spinor(family, a, s, tile);
    const struct matrix v = spinor_matrix(psi, s->group * hop_group_rows(family), s->column);
    if (family == WILSON_FAMILY)
        spinor_prefetch(psi, s->column);
    UNROLL
    for (int r = 0; r < hop_group_rows(family); r++)
        if (r < valid_group_rows(family, a, s))
            sum[r] = strip_fma(sum[r], (real)weight, matrix_strip(v, r, s->remaining));
}

SITE_FN void hop_item(enum family family, int columns, bool is_plain, const struct hop_args *a,
                      int64_t item)
{
    struct site_cursor s = hop_cursor(family, columns, is_plain, a, item, hop_groups(family, a));
    if (!hop_does_site(a, s.p))
        return;
    FOR_STRIPS(column, (int)(item % lanes_for(columns)), columns) {
        cursor_move_to(&s, column);
        strip sum[WILSON_ROWS];
        strips_clear(sum, hop_group_rows(family));
        if (family == WILSON_FAMILY)
            spinor_prefetch(hop_spinor(family, a, &s, a->out), column);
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
        spinor_store(hop_spinor(family, a, &s, a->out), s.group * hop_group_rows(family),
                     hop_group_rows(family), valid_group_rows(family, a, &s), column, sum);
    }
}

#endif
