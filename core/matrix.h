/* A read-only view of a matrix in memory, stored or plain, and its product with strips.
 *
 * Views exist only inside inlined code, where the compiler folds their constant members away. */
#ifndef CORE_MATRIX_H
#define CORE_MATRIX_H

#include "core/strip.h"

struct matrix {
    const void *entries;
    bool fixed_point;
    real scale;
    int row_stride;
    int column_stride;
    bool conjugate;
};

SITE_FN struct matrix plain_matrix(const cplx *entries, int columns)
{
    struct matrix m = {entries, false, 1, columns, 1, false};
    return m;
}

SHARED_FN size_t stored_bytes(int entries)
{
    return part_bytes(STORED_PRECISION, entries);
}

/* Part number `part`, counted from the start of a record or of a tile. */
SITE_FN struct matrix stored_matrix(const void *parts, int64_t part, int rows, int columns)
{
    const char *start = (const char *)parts + (size_t)part * stored_bytes(rows * columns);
    struct matrix m = {start, is_fixed_point(STORED_PRECISION), 1, columns, 1, false};
    if (m.fixed_point)
        m.scale = *(const float *)(start + scale_offset(STORED_PRECISION, rows * columns));
    return m;
}

SITE_FN struct matrix adjoint_if(bool adjoint, struct matrix m)
{
    const int row_stride = m.row_stride;
    m.row_stride = adjoint ? m.column_stride : row_stride;
    m.column_stride = adjoint ? row_stride : m.column_stride;
    m.conjugate = m.conjugate != adjoint;
    return m;
}

/* The part of m below and right of an entry. */
SITE_FN struct matrix submatrix(struct matrix m, int row, int column)
{
    const int offset = row * m.row_stride + column * m.column_stride;
    if (m.fixed_point)
        m.entries = (const stored *)m.entries + offset;
    else
        m.entries = (const cplx *)m.entries + offset;
    return m;
}

SITE_FN cplx matrix_entry(struct matrix m, int row, int column)
{
    const void *at = submatrix(m, row, column).entries;
    cplx z;
    if (m.fixed_point) {
        const stored integers = *(const stored *)at;
        z = c_make(m.scale * (real)integers.re, m.scale * (real)integers.im);
    } else {
        z = *(const cplx *)at;
    }
    return m.conjugate ? c_conj(z) : z;
}

/* One strip from the start of a row. The view must not be an adjoint. */
SITE_FN strip matrix_strip(struct matrix m, int row, int remaining)
{
    const void *at = submatrix(m, row, 0).entries;
    return m.fixed_point ? strip_load_fixed((const stored *)at, m.scale, remaining)
                         : strip_load((const cplx *)at, remaining);
}

/* sum[r] += m[r][k] v[k] for r < rows and k < depth. `rows` must be a constant. Rows from
 * `valid_rows` on repeat the last valid one, so that the loop needs no branch. */
SITE_FN void matrix_madd(strip *sum, int rows, int valid_rows, struct matrix m, struct matrix v,
                         int depth, int remaining)
{
#ifdef __CUDACC__
#pragma unroll 4
#endif
    for (int k = 0; k < depth; k++) {
        const strip component = matrix_strip(v, k, remaining);
        UNROLL
        for (int r = 0; r < rows; r++)
            sum[r] = strip_madd(sum[r], matrix_entry(m, min_int(r, valid_rows - 1), k), component);
    }
}

/* product = u v, for a 3 x 3 matrix and a constant number of spins. */
SITE_FN void link_multiply(int spins, strip *product, struct matrix u, const strip *v)
{
    cplx entries[LINK_ENTRIES];
    UNROLL
    for (int k = 0; k < LINK_ENTRIES; k++)
        entries[k] = matrix_entry(u, k / 3, k % 3);
    strip_colour_multiply(spins, product, entries, false, v);
}

SITE_FN void strips_load(strip *strips, int count, struct matrix m, int remaining)
{
    UNROLL
    for (int r = 0; r < count; r++)
        strips[r] = matrix_strip(m, r, remaining);
}

/* Stores the first `valid` of `count` strips as successive rows. */
SITE_FN void strips_store(cplx *to, int row_stride, const strip *strips, int count, int valid,
                          int remaining)
{
    UNROLL
    for (int r = 0; r < count; r++)
        if (r < valid)
            strip_store(to + (ptrdiff_t)r * row_stride, remaining, strips[r]);
}

#endif
