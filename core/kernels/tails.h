/* Kernels that compare a residual with a solution whose size varies by hundreds of orders of
 * magnitude: peaks, heavy_quark and mask. None squares a number before scaling it. */
#ifndef CORE_KERNELS_TAILS_H
#define CORE_KERNELS_TAILS_H

#include "core/args.h"
#include "core/complex.h"
#include "core/window.h"

/* The entries or sites that one item goes through. */
enum { TAIL_RUN = 64 };

SHARED_FN int64_t sites_per_time_slice(const struct box *box)
{
    return (int64_t)box->extent.x[0] * box->extent.x[1] * box->extent.x[2];
}

SITE_FN double larger_part(dcomplex z)
{
    return fmax(fabs(z.re), fabs(z.im));
}

/* Each time slice is cut into runs of WARP * TAIL_RUN rows. The items of a run take neighbouring
 * entries, and each keeps to one column. */
SHARED_FN int64_t peak_runs_per_slice(const struct peaks_args *a)
{
    const int64_t run = (int64_t)WARP * TAIL_RUN;
    return (sites_per_time_slice(&a->box) * a->rows + run - 1) / run;
}

SHARED_FN int64_t peaks_items(const struct peaks_args *a)
{
    return a->box.extent.x[3] * peak_runs_per_slice(a) * WARP * a->columns;
}

/* Doubles that are not negative have the order of their bits, so an integer maximum serves. */
SITE_FN void peaks_item(const struct peaks_args *a, int64_t item)
{
    const int64_t width = (int64_t)WARP * a->columns, run = item / width;
    const int64_t length = sites_per_time_slice(&a->box) * a->rows * a->columns;
    const int64_t t = run / peak_runs_per_slice(a);
    const int64_t first = run % peak_runs_per_slice(a) * TAIL_RUN * width + item % width;
    const dcomplex *slice = (const dcomplex *)a->in + t * length;
    double peak = 0;
    for (int64_t k = first; k < first + TAIL_RUN * width && k < length; k += width)
        peak = fmax(peak, larger_part(slice[k]));
    tally_word bits;
    memcpy(&bits, &peak, sizeof bits);
    tally_max(&a->peaks[a->first + (a->box.origin.x[3] + t) * a->columns + item % a->columns],
              bits);
}

/* |r|^2 / |x|^2 for one column of one site. Where x is zero it is 1, or 0 if r is zero too. */
SITE_FN double squared_ratio(const dcomplex *r, const dcomplex *x, int rows, ptrdiff_t stride)
{
    double unit = NEGLIGIBLE_SOLUTION, r2 = 0, x2 = 0;
    for (int row = 0; row < rows; row++)
        unit = fmax(unit, larger_part(x[row * stride]));
    for (int row = 0; row < rows; row++) {
        r2 += d_norm2(d_scale(1 / unit, r[row * stride]));
        x2 += d_norm2(d_scale(1 / unit, x[row * stride]));
    }
    return unit > NEGLIGIBLE_SOLUTION ? fmin(r2 / x2, 1 / NEGLIGIBLE_SOLUTION) : fmin(r2, 1.0);
}

SHARED_FN int64_t heavy_quark_items(const struct heavy_quark_args *a)
{
    return (a->sites + TAIL_RUN - 1) / TAIL_RUN * a->columns;
}

SITE_FN void heavy_quark_item(const struct heavy_quark_args *a, int64_t item)
{
    const int64_t column = item % a->columns, first = item / a->columns * TAIL_RUN;
    tally_word *words = a->sums + column * SUM_WORDS;
    struct window sum = window_empty();
    for (int64_t site = first; site < first + TAIL_RUN && site < a->sites; site++) {
        const int64_t at = site * a->rows * a->columns + column;
        window_add(&sum, words,
                   squared_ratio((const dcomplex *)a->r + at, (const dcomplex *)a->x + at, a->rows,
                                 a->columns));
    }
    window_flush(sum, words);
}

SHARED_FN int64_t mask_items(const struct mask_args *a)
{
    return volume(a->box.extent) * a->columns;
}

SITE_FN void mask_item(const struct mask_args *a, int64_t item)
{
    const int64_t site = item / a->columns, column = item % a->columns;
    const int64_t t = a->box.origin.x[3] + site / sites_per_time_slice(&a->box);
    const int64_t at = site * a->rows * a->columns + column;
    const dcomplex *r = (const dcomplex *)a->r + at;
    const bool has_converged = a->x && squared_ratio(r, (const dcomplex *)a->x + at, a->rows,
                                                     a->columns) <= a->ratio * a->ratio;
    const double weight = has_converged ? 0 : a->weights[t * a->columns + column];
    for (ptrdiff_t row = 0; row < a->rows; row++)
        ((dcomplex *)a->out)[at + row * a->columns] = d_scale(weight, r[row * a->columns]);
}

#endif
