/* sums += left^+ right on tensor cores, for operands that are already in a warp's registers.
 *
 * Lane 4 g + q holds, for its own piece q, columns g, g + 8, ... of a few rows: a strip per row.
 * The order of a sum is free, so that is a valid fragment of both operands as it stands, and
 * nothing passes through shared memory. Of each 8 x 8 tile of the result, the lane holds row g and
 * columns 2 q and 2 q + 1: their real parts, then their imaginary parts. */
#ifndef CUDA_TENSOR_CUH
#define CUDA_TENSOR_CUH

#include "core/strip.h"

#include <cuda_fp16.h>

enum { PIECES_PER_WARP = 4 };

typedef real tile_sums[STRIP_ENTRIES][STRIP_ENTRIES][4];

#if REAL_BYTES == 8

template <int rows> struct right_operand {
    strip row[rows];
};

template <int rows> SITE_FN right_operand<rows> prepare_right(const strip *right)
{
    right_operand<rows> prepared;
    UNROLL
    for (int r = 0; r < rows; r++)
        prepared.row[r] = right[r];
    return prepared;
}

SITE_FN void mma(double *sums, double a, double b)
{
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(sums[0]), "+d"(sums[1])
                 : "d"(a), "d"(b));
}

SITE_FN void add_conjugate_product(double sums[4], dcomplex left, dcomplex right)
{
    mma(sums, left.re, right.re);
    mma(sums + 2, left.re, right.im);
    mma(sums, left.im, right.im);
    mma(sums + 2, -left.im, right.re);
}

template <int rows>
SITE_FN void add_product(tile_sums sums, const strip *left, const right_operand<rows> &right)
{
    UNROLL
    for (int r = 0; r < rows; r++) {
        FOR_ENTRIES(i) {
            FOR_ENTRIES(j) {
                add_conjugate_product(sums[i][j], left[r].entry[i], right.row[r].entry[j]);
            }
        }
    }
}

#else

/* In single precision each number is split into a high and a low fp16 part, and three of the four
 * products give 22 bits. A register holds one complex number, so real and imaginary parts lie along
 * the sum: (re, im) rows of the left operand give the real part, and (-im, re) rows the imaginary.
 */

struct split {
    uint32_t high, low;
};

SITE_FN struct split split_of(cplx z, float scale)
{
    const __half2 high = __floats2half2_rn(z.re * scale, z.im * scale);
    const __half2 low = __floats2half2_rn(fmaf(z.re, scale, -__low2float(high)),
                                          fmaf(z.im, scale, -__high2float(high)));
    return {reinterpret_cast<const uint32_t &>(high), reinterpret_cast<const uint32_t &>(low)};
}

SITE_FN uint32_t times_i(uint32_t z)
{
    return __byte_perm(z, 0, 0x1032) ^ 0x8000;
}

/* Powers of two that bring the warp's largest value to [2^14, 2^15), and back. Without them the low
 * parts would underflow. */
struct scaling {
    float up, down;
};

template <int rows> SITE_FN struct scaling scaling_of(const strip *strips)
{
    float peak = 0;
    UNROLL
    for (int r = 0; r < rows; r++) {
        FOR_ENTRIES(k)
            peak = fmaxf(fmaxf(peak, fabsf(strips[r].entry[k].re)), fabsf(strips[r].entry[k].im));
    }
    const int exponent = max((int)(__reduce_max_sync(~0u, __float_as_uint(peak)) >> 23) - 14, 1);
    return {__int_as_float((254 - exponent) << 23), __int_as_float(exponent << 23)};
}

/* An instruction takes two rows from each lane, so an odd count is padded with zeros. */
template <int rows> struct right_operand {
    struct split entry[STRIP_ENTRIES][rows + rows % 2];
    float down;
};

template <int rows> SITE_FN right_operand<rows> prepare_right(const strip *right)
{
    const struct scaling scaling = scaling_of<rows>(right);
    right_operand<rows> prepared = {};
    prepared.down = scaling.down;
    FOR_ENTRIES(j) {
        UNROLL
        for (int r = 0; r < rows; r++)
            prepared.entry[j][r] = split_of(right[r].entry[j], scaling.up);
    }
    return prepared;
}

SITE_FN void mma(float *sums, uint32_t a0, uint32_t a1, uint32_t b0, uint32_t b1)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                 "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a0), "r"(times_i(a0)), "r"(a1), "r"(times_i(a1)), "r"(b0), "r"(b1));
}

/* Tensor cores truncate as they add, and the bias would grow with the length of the sum. So each
 * call starts from zero, adds the small products first, and joins the running sums by a rounded
 * addition. */
template <int rows>
SITE_FN void add_product(tile_sums sums, const strip *left, const right_operand<rows> &right)
{
    const struct scaling scaling = scaling_of<rows>(left);
    const float down = scaling.down * right.down;
    FOR_ENTRIES(i) {
        struct split l[rows + rows % 2] = {};
        UNROLL
        for (int r = 0; r < rows; r++)
            l[r] = split_of(left[r].entry[i], scaling.up);
        float step[STRIP_ENTRIES][4] = {};
        UNROLL
        for (int r = 0; r < rows; r += 2) {
            FOR_ENTRIES(j)
                mma(step[j], l[r].low, l[r + 1].low, right.entry[j][r].high,
                    right.entry[j][r + 1].high);
            FOR_ENTRIES(j)
                mma(step[j], l[r].high, l[r + 1].high, right.entry[j][r].low,
                    right.entry[j][r + 1].low);
        }
        UNROLL
        for (int r = 0; r < rows; r += 2) {
            FOR_ENTRIES(j)
                mma(step[j], l[r].high, l[r + 1].high, right.entry[j][r].high,
                    right.entry[j][r + 1].high);
        }
        FOR_ENTRIES(j) {
            UNROLL
            for (int k = 0; k < 4; k++)
                sums[i][j][k] = fmaf(down, step[j][k], sums[i][j][k]);
        }
    }
}

#endif

#endif
