/* Batches of residuals r and solutions x, time slice by time slice or site by site. All fields are
 * in double precision, and have one layout and shape. */
#ifndef GRAPHS_TAILS_H
#define GRAPHS_TAILS_H

#include "runtime/field.h"

/* peaks[field][time slice][column]: the largest real or imaginary part in size. Waits. */
void time_slice_peaks(const struct field *fields, int count, double *peaks);

/* Each column's sum over sites of |r|^2 / |x|^2. Waits, and gives NaN after a failure. */
void heavy_quark_sums(const struct field *x, const struct field *r, double *sums);

/* A new field: r times weights[time slice][column]. If x is not NULL, it is zero on the sites where
 * |r| <= ratio |x|. */
struct field masked_residual(const struct field *r, const double *weights, const struct field *x,
                             double ratio);

#endif
