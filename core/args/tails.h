/* The arguments of kernels that judge a solution's tail, where it is many orders of magnitude below
 * its largest value. All fields are in double precision. */
#ifndef CORE_ARGS_TAILS_H
#define CORE_ARGS_TAILS_H

#include "core/args/common.h"

/* Parts of a solution that are smaller than this count as zero. Their residuals would underflow. */
#define NEGLIGIBLE_SOLUTION 1e-280

struct peaks_args {
    const void *in;
    tally_word *peaks; /* the bits of a double for each [time slice][column], from `first` on */
    int first;
    struct box box;
    int rows, columns;
};

struct heavy_quark_args {
    const void *x, *r;
    tally_word *sums; /* an exact sum for each column */
    int64_t sites;
    int rows, columns;
};

struct mask_args {
    const void *r;
    void *out;
    const double *weights; /* [time slice][column] */
    const void *x;         /* optional: sites where |r| <= ratio |x| get zero */
    double ratio;
    struct box box;
    int rows, columns;
};

#endif
