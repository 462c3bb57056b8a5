/* Kernels that compare a residual with a solution whose size varies by hundreds of orders of
 * magnitude: peaks, heavy_quark and mask. None squares a number before scaling it. */
#ifndef CORE_KERNELS_TAILS_H
#define CORE_KERNELS_TAILS_H

#include "core/args.h"
#include "core/complex.h"
#include "core/window.h"

/* The sites that one item of heavy_quark goes through. */
enum { TAIL_RUN = 64 };

SITE_FN double larger_part(dcomplex z)
{
    return fmax(fabs(z.re), fabs(z.im));
}

/* The number of a site's slice across mu. */
SITE_FN int64_t slice_of(const struct box *box, struct point dims, int64_t site, int mu)
{
    return first_slice(dims, mu) + box->origin.x[mu] + point_at(site, box->extent).x[mu];
}

SHARED_FN int64_t peaks_items(const struct peaks_args *a)
{
    return volume(a->box.extent) * a->columns;
}

/* Doubles that are not negative have the order of their bits, so an integer maximum serves. */
SITE_FN void peaks_item(const struct peaks_args *a, int64_t item)
{
    const int64_t site = item / a->columns, column = item % a->columns;
    const dcomplex *in = (const dcomplex *)a->in + site * a->rows * a->columns + column;
    double peak = 0;
    for (ptrdiff_t row = 0; row < a->rows; row++)
        peak = fmax(peak, larger_part(in[row * a->columns]));
    tally_word bits;
    memcpy(&bits, &peak, sizeof bits);
    UNROLL
    for (int mu = 0; mu < AXES; mu++)
        tally_raise(
            &a->peaks[a->first + slice_of(&a->box, a->dims, site, mu) * a->columns + column], bits);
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
    const int64_t at = site * a->rows * a->columns + column;
    const dcomplex *r = (const dcomplex *)a->r + at;
    const bool has_converged = a->x && squared_ratio(r, (const dcomplex *)a->x + at, a->rows,
                                                     a->columns) <= a->ratio * a->ratio;
    double weight = 0;
    UNROLL
    for (int mu = 0; mu < AXES; mu++)
        if (!has_converged)
            weight = fmax(weight,
                          a->weights[slice_of(&a->box, a->dims, site, mu) * a->columns + column]);
    for (ptrdiff_t row = 0; row < a->rows; row++)
        ((dcomplex *)a->out)[at + row * a->columns] = d_scale(weight, r[row * a->columns]);
}

#endif
