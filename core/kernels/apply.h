/* Kernels that apply an operator, or the inverse of its site term, to spinors: hop and av.
 *
 * An item is one lane of one group of rows of a site. */
#ifndef CORE_KERNELS_APPLY_H
#define CORE_KERNELS_APPLY_H

#include "core/contraction.h"

/* The item's site and group, for sites of `groups` groups. */
SITE_FN struct slice slice_of_item(const struct dirac_tile *op, int64_t item, int groups,
                                   int columns)
{
    struct slice s;
    const int64_t block = item / lanes_for(columns);
    s.site = block / groups;
    s.p = point_at(s.site, op->box.extent);
    s.group = (int)(block % groups);
    s.columns = columns;
    s.chirality = 0;
    slice_move_to(&s, 0);
    return s;
}

SITE_FN bool is_among(enum parity_set sites, const struct dirac_tile *op, const struct slice *s)
{
    return (unsigned)sites >> parity_of(&op->box, s->p) & 1;
}

SHARED_FN int hop_group_rows(enum family family)
{
    return family == WILSON_FAMILY ? (int)WILSON_ROWS : panel_rows(family);
}

SHARED_FN int row_groups(const struct dirac_tile *op, int group_rows)
{
    return ceil_div(site_rows(op->family, op->half_rows), group_rows);
}

SHARED_FN int64_t hop_items(const struct hop_args *a)
{
    return volume(a->op.box.extent) * row_groups(&a->op, hop_group_rows(a->op.family)) *
           lanes_for(a->columns);
}

SITE_FN void hop_of_family(enum family family, const struct hop_args *a, int64_t item)
{
    const int count = hop_group_rows(family), rows = site_rows(family, a->op.half_rows);
    struct slice s = slice_of_item(&a->op, item, row_groups(&a->op, count), a->columns);
    const int first = s.group * count, valid = family == COARSE_FAMILY ? rows - first : count;
    FOR_STRIPS(column, (int)(item % lanes_for(a->columns)), a->columns) {
        slice_move_to(&s, column);
        strip sum[WILSON_ROWS];
        strips_clear(sum, count);
        if (is_among(a->terms.sites, &a->op, &s)) {
            if (family == WILSON_FAMILY)
                wilson_apply(a, &s, sum);
            else if (family == STAGGERED_FAMILY)
                staggered_apply(a, &s, sum);
            else
                coarse_apply(a, &s, sum);
            UNROLL
            for (int r = 0; r < count; r++)
                if (a->terms.base_weight != 0 && r < valid)
                    sum[r] = strip_fma(
                        sum[r], (real)a->terms.base_weight,
                        matrix_strip(spinor_at(a->base, s.site, rows, &s), first + r, s.left));
        }
        strips_store((cplx *)a->out + (s.site * rows + first) * a->columns + column, a->columns,
                     sum, count, valid, s.left);
    }
}

SITE_FN void hop_item(const struct hop_args *a, int64_t item)
{
    FOR_FAMILY(a->op.family, hop_of_family, a, item);
}

SHARED_FN int64_t av_items(const struct av_args *a)
{
    return volume(a->op.box.extent) * row_groups(&a->op, panel_rows(a->op.family)) *
           lanes_for(a->columns);
}

/* Gives a group of rows on the parity that av leaves alone. */
SITE_FN void av_pass_over(const struct av_args *a, const struct slice *s, int64_t row, int count,
                          int lane)
{
    for (int k = lane; k < count * s->columns; k += lanes_for(s->columns)) {
        const int64_t entry = row * s->columns + k;
        ((cplx *)a->out)[entry] = a->rest ? ((const cplx *)a->rest)[entry] : c_make(0, 0);
    }
}

SITE_FN void av_of_family(enum family family, const struct av_args *a, int64_t item)
{
    const int count = panel_rows(family), rows = site_rows(family, a->op.half_rows);
    const int lane = (int)(item % lanes_for(a->columns));
    struct slice s = slice_of_item(&a->op, item, row_groups(&a->op, count), a->columns);
    const int first = s.group * count, valid = min_int(count, rows - first);
    const int64_t row = s.site * rows + first;
    if (!is_among(a->form.sites, &a->op, &s)) {
        av_pass_over(a, &s, row, valid, lane);
        return;
    }
    if (family == WILSON_FAMILY) {
        wilson_av(a, &s, lane);
        return;
    }
    const int blocks = a->form.wide ? 2 : 1;
    for (int block = 0; block < blocks; block++) {
        FOR_STRIPS(column, lane, a->columns) {
            slice_move_to(&s, column);
            strip sum[COARSE_PANEL];
            strips_clear(sum, count);
            if (family == STAGGERED_FAMILY)
                staggered_av(a, &s, a->form.wide ? block : -1, sum);
            else
                coarse_av(a, &s, a->form.wide ? block : -1, sum);
            strips_store((cplx *)a->out + (row * blocks + block) * a->columns + column,
                         blocks * a->columns, sum, count, valid, s.left);
        }
    }
}

SITE_FN void av_item(const struct av_args *a, int64_t item)
{
    FOR_FAMILY(a->op.family, av_of_family, a, item);
}

#endif
