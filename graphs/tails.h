/* Batches of residuals r and solutions x, slice by slice (see core/args/tails.h) or site by site.
 * All fields are in double precision, and have one layout and shape. */
#ifndef GRAPHS_TAILS_H
#define GRAPHS_TAILS_H

#include "runtime/field.h"

/* peaks[field][slice][column]: the largest real or imaginary part in size. Waits. */
void slice_peaks(const struct field *fields, int count, double *peaks);

/* Each column's sum over sites of |r|^2 / |x|^2. Waits, and gives NaN after a failure. */
void heavy_quark_sums(const struct field *x, const struct field *r, double *sums);

/* A new field: r times the largest weights[slice][column] of a site's four slices. If x is not
 * NULL, it is zero on the sites where |r| <= ratio |x|. */
struct field masked_residual(const struct field *r, const double *weights, const struct field *x,
                             double ratio);

#endif
