/* Block dot products of Wilson spinors in 16 bits, two x at a time, which is what GCR asks for.
 *
 * The terms of the exact sums are the products of a dozen entries. Three lanes of a quad read a
 * word of the dozen each, and the fourth reads the site's scale. The quad then shares out the four
 * sums of each y, so a lane has one window (core/window.h) for each y. */
#ifndef CUDA_HALF_DOT_CUH
#define CUDA_HALF_DOT_CUH

#include "core/block_site.h"
#include "cuda/half_words.cuh"

enum { HALF_DOT_THREADS = 128, HALF_DOT_BLOCKS = 3, QUAD_LANES = 4, DOZEN_WORDS = 3 };

/* A window takes this many terms from other lanes at the end. */
enum { GATHERED_TERMS = 3 * WINDOW_LEVELS };

/* Lanes that do not count get zeros. */
SITE_FN void decode_word(dcomplex *entries, uint4 word, bool counts)
{
    const float scale = __uint_as_float(__shfl_sync(~0u, word.x, threadIdx.x % WARP | DOZEN_WORDS));
    UNROLL
    for (int k = 0; k < WORD_ENTRIES; k++)
        entries[k] = word_entry(word, k, counts ? scale : 0);
}

/* Lanes whose number has the bit get the pair's sum of `upper`, and the others that of `lower`. */
SITE_FN double shared_out(double lower, double upper, int bit)
{
    const bool is_upper = threadIdx.x & bit;
    return (is_upper ? upper : lower) + __shfl_xor_sync(~0u, is_upper ? lower : upper, bit);
}

/* Lane 2 i of the quad gets Re (x_i, y), and the next the imaginary part. */
SITE_FN double quad_products(const dcomplex (*x)[WORD_ENTRIES], const dcomplex *y)
{
    dcomplex sums[2] = {};
    UNROLL
    for (int k = 0; k < 2 * WORD_ENTRIES; k++)
        sums[k % 2] = d_madd(sums[k % 2], d_conj(x[k % 2][k / 2]), y[k / 2]);
    return shared_out(shared_out(sums[0].re, sums[1].re, 2), shared_out(sums[0].im, sums[1].im, 2),
                      1);
}

/* Every warp adds to the same few words, so only its first quad does. */
SITE_FN void flush_warp(struct window w, tally_word *words, bool is_wanted)
{
    const int lane = threadIdx.x % WARP;
    for (int distance = WARP / 2; distance >= QUAD_LANES; distance /= 2) {
        double theirs[WINDOW_LEVELS];
        UNROLL
        for (int k = 0; k < WINDOW_LEVELS; k++)
            theirs[k] = __shfl_xor_sync(~0u, w.level[k] - window_anchor(w.limit, k), distance);
        for (int k = 0; k < WINDOW_LEVELS && lane < distance; k++)
            window_add(&w, words, theirs[k]);
    }
    if (lane < QUAD_LANES && is_wanted)
        window_flush(w, words);
}

/* A block takes `run` dozens. */
static __global__ void __launch_bounds__(HALF_DOT_THREADS, HALF_DOT_BLOCKS)
    half_dot_kernel(const __grid_constant__ struct block_args args, int dozens, int run)
{
    const struct block_args *a = &args;
    const int q = threadIdx.x % QUAD_LANES, i = 2 * blockIdx.x + q / 2;
    const unsigned site_dozens = a->entries / WILSON_ENTRIES, words = site_dozens * DOZEN_WORDS;
    const bool is_wanted = i < a->x.count && !(a->real_only && q % 2);
    const int end = min_int((blockIdx.y + 1) * run, dozens);
    struct window windows[BLOCK_SIDE] = {};
    for (int first = blockIdx.y * run; first < end; first += HALF_DOT_THREADS / QUAD_LANES) {
        const int mine = first + threadIdx.x / QUAD_LANES;
        const unsigned dozen = min_int(mine, end - 1);
        const unsigned word = q < DOZEN_WORDS ? dozen % site_dozens * DOZEN_WORDS + q : words;
        const auto load = [&](const void *tile) {
            return __ldg(half_words_of(tile, dozen / site_dozens, words) + word);
        };
        uint4 x_words[2], y_words[BLOCK_SIDE];
        UNROLL
        for (int k = 0; k < 2; k++)
            x_words[k] = load(a->x.field[min_int(2 * blockIdx.x + k, a->x.count - 1)]);
        UNROLL
        for (int j = 0; j < BLOCK_SIDE; j++)
            y_words[j] = load(a->y.field[min_int(j, a->y.count - 1)]);
        dcomplex x[2][WORD_ENTRIES], y[WORD_ENTRIES];
        UNROLL
        for (int k = 0; k < 2; k++)
            decode_word(x[k], x_words[k], q < DOZEN_WORDS);
        UNROLL
        for (int j = 0; j < BLOCK_SIDE && j < a->y.count; j++) {
            decode_word(y, y_words[j], q < DOZEN_WORDS);
            const double term = quad_products(x, y);
            window_add(&windows[j], block_sum(a, i, j, q % 2), is_wanted && mine < end ? term : 0);
        }
    }
    UNROLL
    for (int j = 0; j < BLOCK_SIDE && j < a->y.count; j++)
        flush_warp(windows[j], block_sum(a, i, j, q % 2), is_wanted);
}

static bool suits_half_dot(const struct block_args *a)
{
    return has_half_words(&a->x, a->entries) && has_half_words(&a->y, a->entries) && !a->copy[0];
}

static void launch_half_dot(const struct block_args *a, cudaStream_t stream)
{
    const int dozens = (int)(a->sites * a->entries / WILSON_ENTRIES),
              pairs = ceil_div(a->x.count, 2);
    const int step = HALF_DOT_THREADS / QUAD_LANES, wanted = HALF_DOT_BLOCKS * 132 / pairs;
    const int waves = ceil_div(dozens, wanted * step * (WINDOW_TERMS - GATHERED_TERMS));
    const int run = step * ceil_div(dozens, waves * wanted * step);
    half_dot_kernel<<<dim3(pairs, ceil_div(dozens, run)), HALF_DOT_THREADS, 0, stream>>>(*a, dozens,
                                                                                         run);
}

#endif
