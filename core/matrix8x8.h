/* An 8 x 8 block of a matrix product in double precision. A warp computes it with the tensor cores'
 * matrix multiply-add (MMA), and a CPU thread with plain loops. */
#ifndef CORE_MATRIX8X8_H
#define CORE_MATRIX8X8_H

#include "core/complex.h"

/* Lane l holds entries l * ENTRIES_PER_LANE and on, counted by rows. */
enum { MMA_SIDE = 8, ENTRIES_PER_LANE = MMA_SIDE * MMA_SIDE / WARP };

struct matrix8x8 {
    double re[ENTRIES_PER_LANE], im[ENTRIES_PER_LANE];
};

/* A factor of the product, as lines: the rows of the left factor, or the columns of the right one.
 * Lines from `lines` on repeat the last, so that no load needs a branch. */
struct mma_factor {
    const dcomplex *first;
    int line_stride, step, lines;
    bool conjugate;
};

SITE_FN dcomplex factor_entry(struct mma_factor f, int line, int k)
{
    const dcomplex z = f.first[min_int(line, f.lines - 1) * f.line_stride + k * f.step];
    return f.conjugate ? d_conj(z) : z;
}

#ifdef __CUDACC__
/* Lane 4 g + q supplies element q of row g of the left factor, and of column g of the right one. */
SITE_FN void fp64_mma(double *sums, double a, double b)
{
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums[0]), "+d"(sums[1])
        : "d"(a), "d"(b));
}

SITE_FN void complex_mma(double *re, double *im, dcomplex a, dcomplex b)
{
    fp64_mma(re, a.re, b.re);
    fp64_mma(im, a.re, b.im);
    fp64_mma(re, -a.im, b.im);
    fp64_mma(im, a.im, b.re);
}

SITE_FN struct matrix8x8 product8x8(struct mma_factor a, struct mma_factor b, int depth)
{
    const int g = threadIdx.x % WARP / 4, q = threadIdx.x % 4;
    struct matrix8x8 sums = {};
#pragma unroll 2
    for (int first = 0; first < depth; first += 4) {
        const int k = min_int(first + q, depth - 1);
        complex_mma(sums.re, sums.im, first + q < depth ? factor_entry(a, g, k) : d_make(0, 0),
                    factor_entry(b, g, k));
    }
    return sums;
}
#else
LARGE_FN struct matrix8x8 product8x8(struct mma_factor a, struct mma_factor b, int depth)
{
    struct matrix8x8 sums = {{0}, {0}};
    for (int k = 0; k < depth; k++) {
        double re[MMA_SIDE], im[MMA_SIDE];
        for (int j = 0; j < MMA_SIDE; j++) {
            re[j] = factor_entry(b, j, k).re;
            im[j] = factor_entry(b, j, k).im;
        }
        for (int i = 0; i < MMA_SIDE; i++) {
            const dcomplex z = factor_entry(a, i, k);
#pragma GCC unroll 1
            for (int j = 0; j < MMA_SIDE; j++) {
                sums.re[i * MMA_SIDE + j] =
                    fma(-z.im, im[j], fma(z.re, re[j], sums.re[i * MMA_SIDE + j]));
                sums.im[i * MMA_SIDE + j] =
                    fma(z.im, re[j], fma(z.re, im[j], sums.im[i * MMA_SIDE + j]));
            }
        }
    }
    return sums;
}
#endif

#endif
