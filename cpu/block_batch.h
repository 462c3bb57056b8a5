/* For block dot products: a batch of one site's entries of all fields, converted to doubles. */
#ifndef CPU_BLOCK_BATCH_H
#define CPU_BLOCK_BATCH_H

#include "core/block_site.h"
#include "core/shuffle.h"
#include "core/strip.h"

enum { BATCH = 48, ROW_STRIPS = BLOCK_SIDE / STRIP_ENTRIES, PREFETCH_BYTES = 768 };

typedef union {
    strip strips[ROW_STRIPS];
    dcomplex entries[BLOCK_SIDE];
} row;

/* The y are interleaved, so that a SIMD register holds one entry of several y. The order of each
 * sum then does not depend on the register's width. */
struct batch {
    row y[BATCH];
    dcomplex x[BLOCK_SIDE][BATCH];
};

/* The entries from `first` up to `end` of a site. `wilson` is a constant, and may be true only if
 * block_is_single_wilson is. */
struct span {
    bool wilson;
    int64_t site;
    int entries, first, end;
};

SITE_FN struct record span_record(struct span s, const struct block_side *side, int k)
{
    return record_of(side->field[k], s.wilson ? SINGLE : side->precision, s.site, s.entries);
}

/* Prefetches what a later span will read of field k. */
SITE_FN void look_ahead(struct span s, const struct block_side *side, int k)
{
    const struct record r = span_record(s, side, k);
    prefetch(r.bytes + PREFETCH_BYTES + s.first * entry_bytes(r.precision),
             (s.end - s.first) * entry_bytes(r.precision));
}

typedef double dcomplex_vector __attribute__((vector_size(sizeof(dcomplex))));

typedef struct {
    dcomplex_vector first, second;
} dcomplex_pair;

/* Converts a span of one field to doubles, and writes them `stride` apart. */
SITE_FN void gather_field(struct span s, struct record r, dcomplex *to, ptrdiff_t stride)
{
    for (struct entry_cursor at = {s.first, s.end, 0, 1}; at.entry < s.end;
         at.entry += GROUP_ENTRIES) {
        const entry_group v = entries_load(r, at);
        if (stride == 1) {
            memcpy(&to[at.entry - s.first], &v, sizeof v);
        } else {
            const dcomplex_pair pair = {TWO_OF(dcomplex_vector, v, 0),
                                        TWO_OF(dcomplex_vector, v, 2)};
            memcpy(&to[(at.entry - s.first) * stride], &pair.first, sizeof *to);
            memcpy(&to[(at.entry - s.first + 1) * stride], &pair.second, sizeof *to);
        }
    }
}

#if STRIP_BYTES == 64
/* Four single-precision entries, each as one element. */
typedef int64_t quartet __attribute__((vector_size(32)));

/* Fields beyond the last repeat it. */
SITE_FN quartet quartet_at(const struct block_side *side, int k, int64_t entry)
{
    quartet q;
    memcpy(&q, (const int64_t *)side->field[min_int(k, side->count - 1)] + entry, sizeof q);
    return q;
}

SITE_FN strip quartet_strip(quartet q)
{
    return _mm512_cvtps_pd((__m256)q);
}

/* Transposes four entries of four y in registers, so that whole strips are stored. */
SITE_FN void gather_square(const struct block_side *side, int j, int64_t entry, row *y)
{
    quartet pairs[4];
    UNROLL
    for (int m = 0; m < 4; m += 2) {
        const quartet a = quartet_at(side, 4 * j + m, entry),
                      b = quartet_at(side, 4 * j + m + 1, entry);
        pairs[m] = SHUFFLE(a, b, 0, 4, 2, 6);
        pairs[m + 1] = SHUFFLE(a, b, 1, 5, 3, 7);
    }
    UNROLL
    for (int m = 0; m < 2; m++) {
        y[m].strips[j] = quartet_strip(SHUFFLE(pairs[m], pairs[m + 2], 0, 1, 4, 5));
        y[m + 2].strips[j] = quartet_strip(SHUFFLE(pairs[m], pairs[m + 2], 2, 3, 6, 7));
    }
}

SITE_FN void gather_wilson(const struct block_args *a, int64_t site, struct batch *batch)
{
    UNROLL
    for (int k = 0; k < WILSON_ENTRIES; k += STRIP_ENTRIES) {
        const int64_t entry = site * WILSON_ENTRIES + k;
        UNROLL
        for (int j = 0; j < ROW_STRIPS; j++)
            gather_square(&a->y, j, entry, &batch->y[k]);
        UNROLL
        for (int i = 0; i < BLOCK_SIDE; i++)
            _mm512_store_pd(&batch->x[i][k], quartet_strip(quartet_at(&a->x, i, entry)));
    }
}
#endif

SITE_FN void gather_batch(const struct block_args *a, struct span s, struct batch *batch)
{
#if STRIP_BYTES == 64
    if (s.wilson) {
        gather_wilson(a, s.site, batch);
        return;
    }
#endif
    for (int j = 0; j < a->y.count; j++)
        gather_field(s, span_record(s, &a->y, j), &batch->y[0].entries[j], BLOCK_SIDE);
    for (int i = 0; i < a->x.count; i++)
        gather_field(s, span_record(s, &a->x, i), batch->x[i], 1);
}

#endif
