/* Stages that compare a batch of residuals r with its solutions x, all in double precision. */
#ifndef CODELETS_TAILS_H
#define CODELETS_TAILS_H

#include "codelets/task.h"

/* Raises the words [slice][column] of a tally, from `first` on, to the largest real or
 * imaginary part in size. */
void insert_peaks(const struct field *in, const struct tally *peaks, int first, int t);

/* Adds each site's |r|^2 / |x|^2 to the exact sum of its column. */
void insert_heavy_quark(const struct field *x, const struct field *r, starpu_data_handle_t sums,
                        int t);

/* out = r times the largest weights[slice][column] of a site's four slices. If x is not NULL, out
 * is zero on the sites where |r| <= ratio |x|. */
void insert_mask(const struct field *r, starpu_data_handle_t weights, const struct field *x,
                 double ratio, const struct field *out, int t);

#endif
