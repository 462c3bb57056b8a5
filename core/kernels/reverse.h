/* The reverse kernel: backward links from forward ones. codelets/reverse.c has the formula. */
#ifndef CORE_KERNELS_REVERSE_H
#define CORE_KERNELS_REVERSE_H

#include "core/args.h"
#include "core/real.h"

/* The entry of g5 Y g5, which is the other side's link: blocks between unlike chiralities change
 * sign. */
SITE_FN cplx mirrored(cplx entry, bool same_chirality)
{
    return same_chirality ? entry : c_make(-entry.re, -entry.im);
}

/* A few lanes take one row of a coarse matrix. */
SHARED_FN int64_t reverse_items(const struct reverse_args *a)
{
    return a->sites * AXES * 2 * a->vectors * lanes_for(a->vectors);
}

SITE_FN void reverse_item(const struct reverse_args *a, int64_t item)
{
    const int n = 2 * a->vectors, lanes = lanes_for(a->vectors);
    const int64_t row = item / lanes, side_rows = (int64_t)AXES * n;
    cplx *backward = (cplx *)a->links + (row + row / side_rows * side_rows) * n;
    const cplx *forward = backward + side_rows * n;
    for (int j = (int)(item % lanes); j < n; j += lanes)
        backward[j] = mirrored(forward[j], (row % n < a->vectors) == (j < a->vectors));
}

#endif
