/* sums += left^+ right on tensor cores, from operands in shared memory.
 *
 * An operand is a table of 16-byte words, each of which holds WORD_ROWS rows of a column. A step
 * takes four lines of the table. Lane 4 g + q reads from line q the word of left column g, and a
 * pair of words for two right columns. The words are laid out as the mma instruction wants its
 * registers, so nothing is shuffled. Of the result, the lane holds its own two right columns with
 * the left columns 2 q and 2 q + 1. */
#ifndef CUDA_TENSOR_CUH
#define CUDA_TENSOR_CUH

#include "core/matrix8x8.h"
#include "core/strip.h"

#include <cuda_fp16.h>

enum { STEP_LINES = 4, WORD_ROWS = 8 / REAL_BYTES };

/* Whether an operand in single precision needs its low parts. */
enum { SPLITS_LEFT = STORAGE <= HALF, SPLITS_RIGHT = STORAGE <= SINGLE };

/* Entry 2 * right column + left column. */
struct mma_sums {
    real re[4], im[4];
};

/* Powers of two that an operand is multiplied by, and that undo it. */
struct scaling {
    real up, down;
};

#if REAL_BYTES == 8

typedef dcomplex word;

SITE_FN struct scaling scaling_for(unsigned)
{
    return {1, 1};
}

SITE_FN word left_word(const strip *rows, int)
{
    return rows->entry[0];
}

/* A strip has one column, so the two words of a pair come from different threads. */
SITE_FN void right_words(const strip *rows, word *words)
{
    words[0] = rows->entry[0];
}

SITE_FN void add_step(struct mma_sums *product, word left, const word *right)
{
    UNROLL
    for (int j = 0; j < 2; j++) {
        fp64_mma(product->re + 2 * j, right[j].re, left.re);
        fp64_mma(product->im + 2 * j, right[j].im, left.re);
        fp64_mma(product->re + 2 * j, right[j].im, left.im);
        fp64_mma(product->im + 2 * j, -right[j].re, left.im);
    }
}

#else

/* Each number is split into a high and a low fp16 part, and three of the four products of parts
 * give 22 bits. Fixed-point operands have fewer bits, and need fewer products. A register holds one
 * part of two rows. Real and imaginary parts are separate terms of the sum, so one product with the
 * right operand gives the real part of the result, and one with -i times it the imaginary part. */
typedef uint4 word;

/* Brings the largest size, given by its bits, to [2^6, 2^7). Numbers 2^9 times smaller still keep
 * all 22 bits, and those 2^9 times larger are still finite. */
SITE_FN struct scaling scaling_for(unsigned peak)
{
    const int exponent = max((int)(peak >> 23) - 6, 1);
    return {__int_as_float((254 - exponent) << 23), __int_as_float(exponent << 23)};
}

struct split {
    uint32_t high, low;
};

SITE_FN struct split split_of(float first, float second)
{
    const __half2 high = __floats2half2_rn(first, second);
    const __half2 low = __floats2half2_rn(first - __low2float(high), second - __high2float(high));
    return {reinterpret_cast<const uint32_t &>(high), reinterpret_cast<const uint32_t &>(low)};
}

/* The high real and imaginary parts of a column, then the low ones. */
SITE_FN word left_word(const strip *rows, int entry)
{
    const cplx a = rows[0].entry[entry], b = rows[1].entry[entry];
    const struct split re = split_of(a.re, b.re), im = split_of(a.im, b.im);
    return {re.high, im.high, re.low, im.low};
}

/* The real parts of both columns, then the imaginary ones: high in one word, and low in the other.
 */
SITE_FN void right_words(const strip *rows, word *words)
{
    const word first = left_word(rows, 0), second = left_word(rows, 1);
    words[0] = {first.x, second.x, first.y, second.y};
    words[1] = {first.z, second.z, first.w, second.w};
}

SITE_FN void mma(float *sums, word a, uint32_t b0, uint32_t b1)
{
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
        "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

SITE_FN uint32_t scaled(uint32_t pair, float factor)
{
    const __half2 product =
        __hmul2(reinterpret_cast<const __half2 &>(pair), __float2half2_rn(factor));
    return reinterpret_cast<const uint32_t &>(product);
}

/* The imaginary sums come out doubled, and add_product halves them. With a factor of 1, two of the
 * four registers would be plain copies, which the compiler makes anew for every product. */
SITE_FN void add_part(struct mma_sums *sums, uint32_t left_re, uint32_t left_im, word right)
{
    mma(sums->re, right, left_re, left_im);
    mma(sums->im,
        {scaled(right.z, 2), scaled(right.w, 2), scaled(right.x, -2), scaled(right.y, -2)}, left_re,
        left_im);
}

SITE_FN void add_step(struct mma_sums *product, word left, const word *right)
{
    if (SPLITS_LEFT)
        add_part(product, left.z, left.w, right[0]);
    if (SPLITS_RIGHT)
        add_part(product, left.x, left.y, right[1]);
    add_part(product, left.x, left.y, right[0]);
}

#endif

/* Tensor cores truncate as they add, and that bias grows with the length of a sum. So they sum only
 * a few steps, and this adds the result to the total with ordinary rounding. */
SITE_FN void add_product(struct mma_sums *sums, real scale, const struct mma_sums *product)
{
    UNROLL
    for (int e = 0; e < 4; e++) {
        sums->re[e] = real_fma(scale, product->re[e], sums->re[e]);
        sums->im[e] = real_fma(REAL_BYTES == 4 ? scale / 2 : scale, product->im[e], sums->im[e]);
    }
}

SITE_FN strip strip_times(real factor, strip v)
{
    FOR_ENTRIES(k)
        v.entry[k] = c_make(factor * v.entry[k].re, factor * v.entry[k].im);
    return v;
}

/* The bits of the largest size in a warp's strips. */
template <int room> SITE_FN unsigned peak_in_warp(const strip (*strips)[room], int count, int rows)
{
    float sizes[2] = {0, 0};
    UNROLL
    for (int r = 0; r < count * rows; r++) {
        const strip v = strips[r / rows][r % rows];
        FOR_ENTRIES(k) {
            sizes[0] = fmaxf(sizes[0], fabsf((float)v.entry[k].re));
            sizes[1] = fmaxf(sizes[1], fabsf((float)v.entry[k].im));
        }
    }
    return __reduce_max_sync(~0u, __float_as_uint(fmaxf(sizes[0], sizes[1])));
}

#endif
