/* The arguments of kernels that judge a solution's tail, where it is many orders of magnitude below
 * its largest value. All fields are in double precision. */
#ifndef CORE_ARGS_TAILS_H
#define CORE_ARGS_TAILS_H

#include "core/args/common.h"

/* Parts of a solution that are smaller than this count as zero. Their residuals would underflow. */
#define NEGLIGIBLE_SOLUTION 1e-280

/* A slice is the sites with one coordinate in common. Slices are numbered along x, then y, z and t.
 */
SHARED_FN int first_slice(struct point dims, int mu)
{
    int slices = 0;
    for (int nu = 0; nu < AXES; nu++)
        slices += nu < mu ? dims.x[nu] : 0;
    return slices;
}

SHARED_FN int slice_count(struct point dims)
{
    return first_slice(dims, AXES);
}

struct peaks_args {
    const void *in;
    tally_word *peaks; /* the bits of a double for each [slice][column], from `first` on */
    int first;
    struct box box;
    struct point dims;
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
    const double *weights; /* [slice][column]; a site takes the largest of its four */
    const void *x;         /* optional: sites where |r| <= ratio |x| get zero */
    double ratio;
    struct box box;
    struct point dims;
    int rows, columns;
};

#endif
