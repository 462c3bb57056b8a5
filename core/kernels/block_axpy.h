/* The block_axpy kernel. An item is one lane of one site of one y; the items of a site are
 * adjacent, so its x are read from memory once. */
#ifndef CORE_KERNELS_BLOCK_AXPY_H
#define CORE_KERNELS_BLOCK_AXPY_H

#include "core/entry_group.h"
#include "core/vector_args.h"

SITE_FN dcomplex block_weight(const struct block_args *a, int i, int j)
{
    return d_scale(a->factor, a->matrix ? a->matrix[(a->x.first + i) * a->y.all + a->y.first + j]
                                        : a->entries_at_hand[i][j]);
}

SHARED_FN int64_t block_axpy_items(const struct block_args *a)
{
    return a->sites * a->y.count * lanes_per_site(a->entries);
}

SITE_FN entry_group block_combination(const struct block_args *a, int64_t site, int j,
                                      struct record y, struct entry_cursor at)
{
    entry_group sum = entries_load(y, at);
    for (int i = 0; i < a->x.count; i++) {
        const struct record x = record_of(a->x.field[i], a->x.precision, site, a->entries);
        sum = entries_madd(sum, block_weight(a, i, j), true, entries_load(x, at));
    }
    return sum;
}

SITE_FN void block_axpy_item(const struct block_args *a, int64_t item)
{
    const int lanes = lanes_per_site(a->entries);
    const uint32_t pair = (uint32_t)(item / lanes);
    const int64_t site = pair / (uint32_t)a->y.count;
    const int j = (int)(pair % (uint32_t)a->y.count);
    struct entry_cursor at = {0, a->entries, (int)(item & (lanes - 1)), lanes};
    const struct record in = record_of(a->y.field[j], a->y.precision, site, a->entries);
    struct record out = in;
    if (is_fixed_point(in.precision)) {
        partial peak = partial_zero();
        FOR_ENTRY_GROUPS(at)
            peak = partial_peak(peak, block_combination(a, site, j, in, at));
        out = record_rescaled(in, partial_largest(peak, at));
    }
    FOR_ENTRY_GROUPS(at)
        entries_store(out, at, block_combination(a, site, j, in, at));
    record_store_scale(out, at);
}

#endif
