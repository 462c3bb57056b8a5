/* The reduce kernel: X from the partial sums of the passes. codelets/reduce.c has the formula. */
#ifndef CORE_KERNELS_REDUCE_H
#define CORE_KERNELS_REDUCE_H

#include "core/kernels/reverse.h"

/* An entry of a site's matrix, summed over its parts in order. */
SITE_FN cplx sum_of_parts(const void *matrices, int64_t site, int parts, int entries, int entry)
{
    const cplx *part = (const cplx *)matrices + site * parts * entries + entry;
    cplx sum = c_make(0, 0);
    UNROLL
    for (ptrdiff_t k = 0; k < MAX_SITE_PARTS; k++) {
        const cplx z = k < parts ? part[k * entries] : c_make(0, 0);
        sum = c_make(sum.re + z.re, sum.im + z.im);
    }
    return sum;
}

/* A thread block takes one square of X. It transposes the opposite square of `backward` in the
 * workspace, so that all reads of memory run along rows. */
SITE_FN void reduce_problem(const struct reduce_args *a, int64_t square,
                            struct thread_block threads)
{
    const int n = 2 * a->vectors, across = ceil_div(n, REDUCE_SIDE);
    const int64_t site = square / across / across;
    const int top = (int)(square / across % across) * REDUCE_SIDE,
              left = (int)(square % across) * REDUCE_SIDE;
    cplx(*image)[REDUCE_SIDE + 1] = (cplx(*)[REDUCE_SIDE + 1]) threads.workspace;
    for (int k = threads.lane; k < REDUCE_SIDE * REDUCE_SIDE; k += threads.lanes) {
        const int j = k / REDUCE_SIDE, i = k % REDUCE_SIDE;
        if (left + j < n && top + i < n)
            image[j][i] =
                sum_of_parts(a->backward, site, a->parts, n * n, (left + j) * n + top + i);
    }
    sync_threads();
    const bool is_own_image = a->forward == a->backward && top == left;
    for (int k = threads.lane; k < REDUCE_SIDE * REDUCE_SIDE; k += threads.lanes) {
        const int i = top + k / REDUCE_SIDE, j = left + k % REDUCE_SIDE;
        if (i >= n || j >= n)
            continue;
        const cplx entry = is_own_image ? image[i - top][j - left]
                           : a->forward ? sum_of_parts(a->forward, site, a->parts, n * n, i * n + j)
                                        : c_make(0, 0);
        cplx sum = mirrored(c_conj(image[j - left][i - top]),
                            !a->how.flip || (i < a->vectors) == (j < a->vectors));
        sum = c_make(sum.re + entry.re, sum.im + entry.im);
        if (i == j)
            sum = c_make(sum.re + (real)a->how.identity,
                         sum.im + (real)(i < a->vectors ? a->how.twist : -a->how.twist));
        ((cplx *)a->out)[(site * n + i) * n + j] = sum;
    }
}

#endif
