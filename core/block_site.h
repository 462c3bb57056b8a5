/* What the block dot products of CPUs and GPUs share. */
#ifndef CORE_BLOCK_SITE_H
#define CORE_BLOCK_SITE_H

#include "core/chunk.h"
#include "core/vector_args.h"
#include "core/window.h"

SHARED_FN size_t block_sums_to_clear(const struct block_args *a)
{
    const size_t results = a->x.first || a->y.first ? 0 : (size_t)a->x.all * a->y.all;
    return results * RESULT_WORDS * sizeof(tally_word);
}

/* The exact sum of one part of (x_i, y_j). */
SITE_FN tally_word *block_sum(const struct block_args *a, int i, int j, int imaginary)
{
    const ptrdiff_t result = (ptrdiff_t)(a->x.first + i) * a->y.all + a->y.first + j;
    return a->words + (2 * result + imaginary) * SUM_WORDS;
}

/* One lane's share of copying a site of field k of the side that is copied. */
SITE_FN void block_copy(const struct block_args *a, int k, int64_t site, int lane, int lanes)
{
    const struct block_side *side = a->copies_x ? &a->x : &a->y;
    const int64_t words = (int64_t)(part_bytes(side->precision, a->entries) / sizeof(uint32_t));
    for (int64_t word = site * words + lane; word < (site + 1) * words; word += lanes)
        ((uint32_t *)a->copy[k])[word] = ((const uint32_t *)side->field[k])[word];
}

#endif
