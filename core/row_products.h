/* A matrix times one vector on a CPU, with SIMD registers along the matrix's rows.
 *
 * Each row is summed as the same number of partial sums on every instruction set, namely the
 * entries of the widest register. So the instruction set changes no bit. */
#ifndef CORE_ROW_PRODUCTS_H
#define CORE_ROW_PRODUCTS_H

#include "core/matrix.h"
#include "core/shuffle.h"

enum { SUM_STRIPS = 64 / STRIP_BYTES, SUM_ENTRIES = SUM_STRIPS * STRIP_ENTRIES, MOST_ROWS = 4 };

#define PAIR_FIRST(k) (k), (k)
#define PAIR_SECOND(k) (k) + 1, (k) + 1

SITE_FN cplx total_of(const strip *by_re, const strip *by_im)
{
    strip strips[SUM_STRIPS];
    real x[2 * SUM_ENTRIES];
    UNROLL
    for (int k = 0; k < SUM_STRIPS; k++)
        strips[k] = by_re[k] + strip_times_i(by_im[k]);
    memcpy(x, strips, sizeof x);
    UNROLL
    for (int half = SUM_ENTRIES; half > 1; half /= 2) {
        UNROLL
        for (int k = 0; k < half; k++)
            x[k] += x[k + half];
    }
    return c_make(x[0], x[1]);
}

/* out = m v, for a constant number of rows. */
SITE_FN void rows_times(cplx *out, int rows, struct matrix m, const cplx *v, int depth)
{
    strip by_re[MOST_ROWS][SUM_STRIPS] = {0}, by_im[MOST_ROWS][SUM_STRIPS] = {0};
    for (int first = 0; first < depth; first += SUM_ENTRIES) {
        UNROLL
        for (int k = 0; k < SUM_STRIPS; k++) {
            const int column = first + k * STRIP_ENTRIES;
            const strip z = strip_load(v + column, depth - column);
            const strip re = SHUFFLE(z, z, PAIRS(PAIR_FIRST)),
                        im = SHUFFLE(z, z, PAIRS(PAIR_SECOND));
            UNROLL
            for (int r = 0; r < rows; r++) {
                const strip entries = matrix_strip(submatrix(m, 0, column), r, depth - column);
                by_re[r][k] = strip_fma_each(by_re[r][k], re, entries);
                by_im[r][k] = strip_fma_each(by_im[r][k], im, entries);
            }
        }
    }
    UNROLL
    for (int r = 0; r < rows; r++)
        out[r] = total_of(by_re[r], by_im[r]);
}

/* sums += conj(m^+ v), where m is `rows`, a constant, by `columns`. */
SITE_FN void add_conjugate_of_adjoint_times(strip *sums, int rows, int columns, struct matrix m,
                                            const cplx *v)
{
    for (int column = 0; column < columns; column += STRIP_ENTRIES, sums++) {
        strip sum = *sums;
        UNROLL
        for (int r = 0; r < rows; r++)
            sum = strip_madd(sum, c_conj(v[r]),
                             matrix_strip(submatrix(m, 0, column), r, columns - column));
        *sums = sum;
    }
}

#endif
