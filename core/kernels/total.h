/* The total kernel adds exact sums from several tiles or ranks, and rounds them into results. The
 * collect kernel puts results side by side, so that one copy brings them to the host. */
#ifndef CORE_KERNELS_TOTAL_H
#define CORE_KERNELS_TOTAL_H

#include "core/vector_args.h"

SHARED_FN int64_t total_items(const struct total_args *a)
{
    return (int64_t)2 * a->results.rows * a->results.columns;
}

SITE_FN void add_parts(const struct total_args *a, int64_t sum, tally_word *words)
{
    for (int k = 0; k < SUM_WORDS; k++)
        words[k] = 0;
    for (int part = 0; part < a->parts; part++)
        for (int k = 0; k < SUM_WORDS; k++)
            words[k] += a->part[part][sum * SUM_WORDS + k];
    sum_carry(words, all_limbs());
}

/* An item is a real or an imaginary part. */
SITE_FN void total_item(const struct total_args *a, int64_t item)
{
    if (!a->values) {
        add_parts(a, item, a->words + item * SUM_WORDS);
        return;
    }
    const struct results r = a->results;
    const int i = (int)(item / 2 / r.columns), j = (int)(item / 2 % r.columns);
    const bool imaginary = item % 2, swapped = r.adjoint || (r.hermitian && i > j);
    tally_word words[SUM_WORDS];
    add_parts(a, swapped ? 2 * ((int64_t)j * r.rows + i) + imaginary : item, words);
    const double value = imaginary && r.hermitian && i == j
                             ? 0
                             : result_share(r, item, sum_value(words, all_limbs()));
    ((double *)a->values)[item] = imaginary && swapped ? 0 - value : value;
}

SHARED_FN int64_t collect_items(const struct collect_args *a)
{
    return (int64_t)a->count * MAX_RESULTS;
}

SITE_FN void collect_item(const struct collect_args *a, int64_t item)
{
    const int k = (int)item / MAX_RESULTS, i = (int)item % MAX_RESULTS;
    a->out[item] = i < a->results[k] ? a->values[k][i] : d_make(0, 0);
}

#endif
