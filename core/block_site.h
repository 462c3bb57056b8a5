/* What the block dot products of CPUs and GPUs share. */
#ifndef CORE_BLOCK_SITE_H
#define CORE_BLOCK_SITE_H

#include "core/entry_group.h"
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

/* Copies some sites of field k on the side that the task also copies. Each of `lanes` lanes calls
 * this and does a part. */
SITE_FN void block_copy(const struct block_args *a, int k, int64_t first, int sites, int lane,
                        int lanes)
{
    const struct block_side *side = a->copies_x ? &a->x : &a->y;
    const size_t bytes = part_bytes(side->precision, a->entries);
    copy_bytes((char *)a->copy[k] + first * bytes, (const char *)side->field[k] + first * bytes,
               sites * bytes, lane, lanes);
}

#endif
