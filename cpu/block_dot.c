/* Block dot products on a CPU. Each x of a batch is multiplied by all y in registers. What the site
 * adds to each result then goes into that result's window (core/window.h), all at once. */
#include "cpu/vector.h"

#include "cpu/block_batch.h"
#include "cpu/windows.h"

/* shares += conj(x) y, for the first `strips` strips, a constant. */
SITE_FN void multiply_strips(int strips, strip *shares, bool is_first, const dcomplex *x,
                             const row *y, int depth)
{
    strip by_re[ROW_STRIPS] = {0}, by_im[ROW_STRIPS] = {0};
    UNROLL
    for (int k = 0; k < depth; k++) {
        UNROLL
        for (int j = 0; j < strips; j++) {
            by_re[j] = strip_fma(by_re[j], x[k].re, y[k].strips[j]);
            by_im[j] = strip_fma(by_im[j], x[k].im, y[k].strips[j]);
        }
    }
    UNROLL
    for (int j = 0; j < strips; j++) {
        const strip product = strip_add_rotated(by_re[j], -1, 1, by_im[j]);
        shares[j] = is_first ? product : shares[j] + product;
    }
}

/* Lane i * row_sums + 2 j is for Re (x_i, y_j), and the next for its imaginary part. */
static void start_windows(const struct block_args *a, int row_sums, struct windows *windows,
                          tally_word *unwanted)
{
    for (int k = 0; k < BLOCK_SIDE * row_sums; k++) {
        const int i = k / row_sums, j = k % row_sums / 2;
        const bool wanted = i < a->x.count && j < a->y.count && !(a->real_only && k % 2);
        windows_start(windows, k, wanted ? block_sum(a, i, j, k % 2) : unwanted);
    }
}

/* Adds up at most WINDOW_TERMS sites. `strips` is how many strips it takes to hold all y. It and
 * `wilson` are constants. */
SITE_FN void run_sites(bool wilson, int strips, const struct block_args *a, int64_t first_site,
                       int64_t end_site)
{
    const int entries = wilson ? WILSON_ENTRIES : a->entries;
    const int lanes = BLOCK_SIDE * strips * STRIP_REALS;
    tally_word unwanted[SUM_WORDS] = {0};
    struct windows windows;
    start_windows(a, strips * STRIP_REALS, &windows, unwanted);
    struct batch batch = {0};
    union {
        strip strips[BLOCK_SIDE * ROW_STRIPS];
        double terms[MAX_LANES];
    } shares = {0};
    for (int64_t site = first_site; site < end_site; site++) {
        for (int first = 0; first < entries; first += BATCH) {
            const struct span s = {wilson, site, entries, first, min_int(first + BATCH, entries)};
            gather_batch(a, s, &batch);
            /* The prefetches are spread between the products, so that the two overlap. */
            for (int j = a->x.count; j < a->y.count; j++)
                look_ahead(s, &a->y, j);
            for (int i = 0; i < a->x.count; i++) {
                look_ahead(s, &a->x, i);
                look_ahead(s, &a->y, min_int(i, a->y.count - 1));
                multiply_strips(strips, &shares.strips[i * strips], first == 0, batch.x[i], batch.y,
                                s.end - first);
            }
        }
        if (a->x.count == 1)
            windows_add(lanes / BLOCK_SIDE, &windows, shares.terms);
        else
            windows_add(lanes, &windows, shares.terms);
        for (int k = 0; k < BLOCK_SIDE && a->copy[k]; k++)
            block_copy(a, k, site, 1, 0, 1);
    }
    windows_flush(lanes, &windows);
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
