/* Sums over whole fields in long double, with the size of their terms to measure errors against. */
#ifndef TESTS_REFERENCE_SUMS_H
#define TESTS_REFERENCE_SUMS_H

#include "field.h"

typedef struct {
    long double complex value;
    long double size; /* the sum of the terms' magnitudes */
} ref_total;

/* The sum of conj(x) y, and its real part. */
ref_total ref_dot(ref_field x, ref_field y);
ref_total ref_real_dot(ref_field x, ref_field y);

/* The sum of |re| + |im|. */
ref_total ref_norm1(ref_field x);

/* The mean of |r|^2 / |x|^2, or of 1 where x is zero, over one parity, or all sites if that is -1.
 */
ref_total ref_mean_ratio(ref_field x, ref_field r, int parity);

#endif
