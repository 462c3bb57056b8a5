/* The av kernel: A^-1 or K on spinors. An item is one lane of one group of rows of a site. */
#ifndef CORE_KERNELS_AV_H
#define CORE_KERNELS_AV_H

#include "core/families/all.h"
#include "core/kernels/convert.h"

SHARED_FN enum parity_set av_held(const struct av_args *a)
{
    return a->form.halved ? a->form.sites : ALL_SITES;
}

SHARED_FN int64_t av_items(const struct av_args *a)
{
    if (a->form.rounds)
        return volume(a->op.box.extent) * WARP;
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
            else if (family == COARSE_FAMILY)
                coarse_av(a, &s, a->form.wide ? block : -1, sum);
            strips_store((cplx *)a->out + (row * blocks + block) * a->columns + column,
                         blocks * a->columns, sum, count, valid, s.left);
        }
    }
}

/* One lane's share of a chirality. Returns its largest size, and if asked stores it in `units`. */
SITE_FN float av_round_half(const struct av_args *a, int64_t site, int chirality, int lane,
                            bool stores, float units)
{
    const int n = a->columns;
    ALIGNED(16) cplx solved[MOST_INVERSE_ENTRIES];
    const cplx *block = (const cplx *)WIDE(wilson_av_block(a, site, chirality, solved));
    const struct matrix in = stored_matrix(a->in, site, WILSON_ROWS, n);
    stored *out = (stored *)((char *)a->out + (size_t)site * stored_bytes(WILSON_ROWS * n));
    float peak = 0;
    FOR_STRIPS(column, lane, n) {
        strip v[WILSON_HALF];
        cplx z[WILSON_HALF][STRIP_ENTRIES];
        strips_load(v, WILSON_HALF, submatrix(in, chirality * WILSON_HALF, column), n - column);
        wilson_invert(&a->op, block, chirality, a->form.dagger, v);
        memcpy(z, v, sizeof z);
        UNROLL
        for (int r = 0; r < WILSON_HALF; r++) {
            for (int k = 0; k < STRIP_ENTRIES && column + k < n; k++) {
                const float re = (float)z[r][k].re, im = (float)z[r][k].im;
                const stored value = {(stored_real)nearest_int(re * units),
                                      (stored_real)nearest_int(im * units)};
                peak = fmaxf(peak, fmaxf(fabsf(re), fabsf(im)));
                if (stores)
                    out[(chirality * WILSON_HALF + r) * n + column + k] = value;
            }
        }
    }
    return peak;
}

/* A warp takes a site. Computing it twice costs less than a copy in floating point would. */
SITE_FN void av_round(const struct av_args *a, int64_t site, int lane)
{
    const int entries = WILSON_ROWS * a->columns;
    float peak = 0;
    for (int chirality = 0; chirality < 2; chirality++)
        peak = fmaxf(peak, av_round_half(a, site, chirality, lane, false, 0));
    const double units = store_scale_for((char *)a->out + (size_t)site * stored_bytes(entries),
                                         entries, lanes_max(peak, WARP), lane == 0);
    for (int chirality = 0; chirality < 2; chirality++)
        av_round_half(a, site, chirality, lane, true, (float)units);
}

SITE_FN void av_item(const struct av_args *a, int64_t item)
{
    if (is_fixed_point(STORED_PRECISION) && a->form.rounds)
        av_round(a, item / WARP, (int)(item % WARP));
    else
        FOR_FAMILY(a->op.family, av_of_family, a, item);
}

#endif
