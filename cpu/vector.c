/* The vector operations on a CPU: a loop over sites, whose contributions are added to the exact
 * sums a batch at a time. */
#include "cpu/vector.h"

#include "core/vector_site.h"
#include "cpu/windows.h"

enum { PREFETCH_BYTES = 2048, BATCH = 32 };

SITE_FN void prefetch_site(struct op_traits r, enum site_format format, const struct vector_args *a,
                           int64_t site)
{
    FOR_OPERANDS(k, r.reads | r.writes) {
        const size_t bytes = part_bytes(operand_precision(r, format, a, k), a->entries);
        prefetch((const char *)a->field[k] + (size_t)site * bytes + PREFETCH_BYTES, bytes);
    }
}

LARGE_FN void start_batches(struct windows *windows, tally_word *words)
{
    for (int k = 0; k < BATCH; k++)
        windows_start(windows, k, words);
}

LARGE_FN void add_batch(struct windows *windows, const double *terms)
{
    windows_add(BATCH, windows, terms);
}

SITE_FN void run_batch(struct op_traits r, enum site_format format, const struct vector_args *a,
                       struct weights w, int64_t first, struct windows *windows)
{
    const struct entry_cursor at = {.entries = a->entries, .lanes = 1};
    _Alignas(64) double terms[MAX_SUMS][BATCH];
    for (int k = 0; k < BATCH; k++) {
        double shares[MAX_SUMS] = {0};
        if (first + k < a->sites) {
            prefetch_site(r, format, a, first + k);
            vector_site(r, format, a, w, first + k, at, shares);
        }
        FOR_SUMS(s, r)
            terms[s][k] = shares[s];
    }
    FOR_SUMS(s, r)
        add_batch(&windows[s], terms[s]);
}

SITE_FN void run_sites(struct op_traits r, enum site_format format, struct vector_args a)
{
    const struct weights w = weights_of(r, &a);
    const int64_t run = (int64_t)BATCH * WINDOW_TERMS;
    tally_word words[MAX_SUMS][SUM_WORDS] = {0};
    struct windows windows[MAX_SUMS];
    a.entries = format_entries(format, &a);
    for (int64_t first = 0; first < a.sites; first += run) {
        FOR_SUMS(s, r)
            start_batches(&windows[s], words[s]);
        for (int64_t site = first; site < first + run && site < a.sites; site += BATCH)
            run_batch(r, format, &a, w, site, windows);
        FOR_SUMS(s, r)
            windows_flush(BATCH, &windows[s]);
    }
    for (int s = 0; s < 2 * r.results; s++)
        finish_sum(&a, s, words[s], all_limbs());
}

#define DEFINE_LOOP(name, ...)                                                                     \
    static void run_##name(const struct vector_args *a)                                            \
    {                                                                                              \
        const struct op_traits r = OP_TRAITS(name, __VA_ARGS__);                                   \
        if (has_format(r, SINGLE_WILSON, a))                                                       \
            run_sites(r, SINGLE_WILSON, *a);                                                       \
        else if (has_format(r, SINGLE_STAGGERED, a))                                               \
            run_sites(r, SINGLE_STAGGERED, *a);                                                    \
        else                                                                                       \
            run_sites(r, ANY_FORMAT, *a);                                                          \
    }
VECTOR_OPS(DEFINE_LOOP)

void VARIANT(vector)(const void *args, void *stream)
{
#define LOOP_ENTRY(name, ...) [STARMG_##name] = run_##name,
    static void (*const loops[])(const struct vector_args *) = {VECTOR_OPS(LOOP_ENTRY)};
    const struct vector_args *a = args;
    (void)stream;
    loops[a->op](a);
}
