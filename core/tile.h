/* An 8 x 8 tile of a matrix product in double precision, by one warp or one CPU thread. */
#ifndef CORE_TILE_H
#define CORE_TILE_H

#include "core/complex.h"

/* Lane l holds entries l * TILE_SHARE and on, counted by rows. */
enum { TILE = 8, TILE_SHARE = TILE * TILE / WARP };

struct tile {
    double re[TILE_SHARE], im[TILE_SHARE];
};

/* Lines of a factor: the rows of the left one, or the columns of the right one. Those from `lines`
 * on repeat the last. */
struct tile_factor {
    const dcomplex *first;
    int line_stride, step, lines;
    bool conjugate;
};

SITE_FN dcomplex factor_entry(struct tile_factor f, int line, int k)
{
    const dcomplex z = f.first[min_int(line, f.lines - 1) * f.line_stride + k * f.step];
    return f.conjugate ? d_conj(z) : z;
}

#ifdef __CUDACC__
/* Lane 4 g + q gives term q of row g and of column g. */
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

SITE_FN struct tile tile_product(struct tile_factor a, struct tile_factor b, int depth)
{
    const int g = threadIdx.x % WARP / 4, q = threadIdx.x % 4;
    struct tile sums = {};
#pragma unroll 2
    for (int first = 0; first < depth; first += 4) {
        const int k = min_int(first + q, depth - 1);
        complex_mma(sums.re, sums.im, first + q < depth ? factor_entry(a, g, k) : d_make(0, 0),
                    factor_entry(b, g, k));
    }
    return sums;
}
#else
LARGE_FN struct tile tile_product(struct tile_factor a, struct tile_factor b, int depth)
{
    struct tile sums = {{0}, {0}};
    for (int k = 0; k < depth; k++) {
        double re[TILE], im[TILE];
        for (int j = 0; j < TILE; j++) {
            re[j] = factor_entry(b, j, k).re;
            im[j] = factor_entry(b, j, k).im;
        }
        for (int i = 0; i < TILE; i++) {
            const dcomplex z = factor_entry(a, i, k);
#pragma GCC unroll 1
            for (int j = 0; j < TILE; j++) {
                sums.re[i * TILE + j] = fma(-z.im, im[j], fma(z.re, re[j], sums.re[i * TILE + j]));
                sums.im[i * TILE + j] = fma(z.im, re[j], fma(z.re, im[j], sums.im[i * TILE + j]));
            }
        }
    }
    return sums;
}
#endif

#endif
