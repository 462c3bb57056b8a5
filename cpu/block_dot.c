/* Block dot products on a CPU.
 *
 * A batch of a site's entries is converted to doubles, with the y side by side, so that a strip
 * runs across them and no sum is split. Each x then meets all y in registers. The windows of a row
 * of results lie side by side too, and take their terms together. */
#include "cpu/vector.h"

#include "core/block_site.h"
#include "core/strip.h"

enum {
    BATCH = 48,
    ROW_STRIPS = BLOCK_SIDE / STRIP_ENTRIES,
    ROW_SUMS = 2 * BLOCK_SIDE,
    PREFETCH_BYTES = 512
};

typedef union {
    strip strips[ROW_STRIPS];
    dcomplex entries[BLOCK_SIDE];
    double sums[ROW_SUMS];
} row;

typedef struct {
    double __attribute__((vector_size(sizeof(dcomplex)))) first, second;
} dcomplex_pair;

struct windows {
    double limit[ROW_SUMS];
    double level[WINDOW_LEVELS][ROW_SUMS];
};

SITE_FN struct window window_at(const struct windows *all, int k)
{
    return (struct window){all->limit[k], {all->level[0][k], all->level[1][k], all->level[2][k]}};
}

SITE_FN void set_levels(struct windows *all, int k, struct window w)
{
    UNROLL
    for (int level = 0; level < WINDOW_LEVELS; level++)
        all->level[level][k] = w.level[level];
}

/* Converts entries first .. end of a site, to places `stride` apart. */
SITE_FN void stage(bool wilson, int entries, const struct block_side *side, int k, int64_t site,
                   int first, int end, dcomplex *to, ptrdiff_t stride)
{
    const struct record r =
        record_of(side->field[k], wilson ? SINGLE : side->precision, site, entries);
    prefetch(r.bytes + PREFETCH_BYTES + first * entry_bytes(r.precision),
             (end - first) * entry_bytes(r.precision));
    for (struct cursor at = {first, end, 0, 1}; at.entry < end; at.entry += CHUNK_ENTRIES) {
        const chunk v = chunk_load(r, at);
        if (stride == 1) {
            memcpy(&to[at.entry - first], &v, sizeof v);
        } else {
            const dcomplex_pair pair = {__builtin_shufflevector(v, v, 0, 1),
                                        __builtin_shufflevector(v, v, 2, 3)};
            memcpy(&to[(at.entry - first) * stride], &pair.first, sizeof *to);
            memcpy(&to[(at.entry - first + 1) * stride], &pair.second, sizeof *to);
        }
    }
}

/* shares += conj(x) y, for the first `strips` strips, a constant. */
SITE_FN void multiply_strips(int strips, row *shares, const dcomplex *x, const row *y, int depth)
{
    strip by_re[ROW_STRIPS] = {0}, by_im[ROW_STRIPS] = {0};

#pragma GCC unroll 2
    for (int k = 0; k < depth; k++) {
        UNROLL
        for (int j = 0; j < strips; j++) {
            by_re[j] = strip_fma(by_re[j], x[k].re, y[k].strips[j]);
            by_im[j] = strip_fma(by_im[j], x[k].im, y[k].strips[j]);
        }
    }
    UNROLL
    for (int j = 0; j < strips; j++)
        shares->strips[j] += strip_add_rotated(by_re[j], -1, 1, by_im[j]);
}

static bool is_wanted(const struct block_args *a, int sum)
{
    return sum < 2 * a->y.count && !(a->real_only && sum % 2);
}

SITE_FN void add_shares(int sums, const struct block_args *a, int i,
                        struct windows *restrict windows, const row *restrict shares)
{
    double rest[ROW_SUMS];
    int64_t missed = 0;
#pragma GCC unroll 1
    for (int k = 0; k < sums; k++) {
        struct window w = window_at(windows, k);
        rest[k] = window_absorb(&w, shares->sums[k]);
        set_levels(windows, k, w);
        missed |= rest[k] != 0;
    }
    for (int k = 0; k < sums && missed; k++) {
        tally_word unwanted[SUM_WORDS];
        if (rest[k] == 0)
            continue;
        const struct window w = window_move(window_at(windows, k),
                                            is_wanted(a, k) ? block_sum(a, i, k / 2, k % 2)
                                                            : memset(unwanted, 0, sizeof unwanted),
                                            shares->sums[k], rest[k]);
        windows->limit[k] = w.limit;
        set_levels(windows, k, w);
    }
}

/* Up to WINDOW_TERMS sites. `wilson` and `strips`, which is enough for all y, are constants. */
SITE_FN void run_sites(bool wilson, int strips, const struct block_args *a, int64_t first_site,
                       int64_t end_site)
{
    const int entries = wilson ? WILSON_ENTRIES : a->entries;
    struct windows windows[BLOCK_SIDE] = {0};
    dcomplex x[BLOCK_SIDE][BATCH];
    row y[BATCH] = {0};
    for (int64_t site = first_site; site < end_site; site++) {
        row shares[BLOCK_SIDE];
        for (int first = 0; first < entries; first += BATCH) {
            const int end = min_int(first + BATCH, entries);
            for (int j = 0; j < a->y.count; j++)
                stage(wilson, entries, &a->y, j, site, first, end, &y[0].entries[j], BLOCK_SIDE);
            for (int i = 0; i < a->x.count; i++)
                stage(wilson, entries, &a->x, i, site, first, end, x[i], 1);
            for (int i = 0; i < a->x.count; i++) {
                if (first == 0)
                    strips_clear(shares[i].strips, strips);
                multiply_strips(strips, &shares[i], x[i], y, end - first);
                if (end == entries)
                    add_shares(strips * STRIP_REALS, a, i, &windows[i], &shares[i]);
            }
        }
        for (int k = 0; k < BLOCK_SIDE && a->copy[k]; k++)
            block_copy(a, k, site, 1, 0, 1);
    }
    for (int i = 0; i < a->x.count; i++)
        for (int k = 0; k < ROW_SUMS; k++)
            if (is_wanted(a, k))
                window_flush(window_at(&windows[i], k), block_sum(a, i, k / 2, k % 2));
}

void VARIANT(block_dot)(const void *args, void *stream)
{
    const struct block_args a = *(const struct block_args *)args;
    (void)stream;
    memset(a.words, 0, block_sums_to_clear(&a));
    for (int64_t first = 0; first < a.sites; first += WINDOW_TERMS) {
        const int64_t end = first + WINDOW_TERMS < a.sites ? first + WINDOW_TERMS : a.sites;
        if (a.y.count <= STRIP_ENTRIES)
            run_sites(false, 1, &a, first, end);
        else if (block_is_single_wilson(&a))
            run_sites(true, ROW_STRIPS, &a, first, end);
        else
            run_sites(false, ROW_STRIPS, &a, first, end);
    }
}
