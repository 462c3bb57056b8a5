/* The av kernel: A^-1 or K on spinors. An item is one lane of one group of rows of a site. */
#ifndef CORE_KERNELS_AV_H
#define CORE_KERNELS_AV_H

#include "core/contraction.h"

SHARED_FN enum parity_set av_held(const struct av_args *a)
{
    return a->form.halved ? a->form.sites : ALL_SITES;
}

SHARED_FN int64_t av_items(const struct av_args *a)
{
    return held_slots(&a->op.box, av_held(a)) * row_groups(&a->op, panel_rows(a->op.family)) *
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
    struct slice s = slice_of_item(&a->op, av_held(a), item, row_groups(&a->op, count), a->columns);
    const int first = s.group * count, valid = min_int(count, rows - first);
    const int64_t row = s.slot * rows + first;
    if (!is_among(a->form.sites, &a->op.box, s.p)) {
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
