/* The vector operations on a CPU: a loop over sites, with a window on each sum. */
#include "cpu/vector.h"

#include "core/kernels/total.h"
#include "core/vector_site.h"
#include "core/window.h"

/* The hardware's prefetcher starts afresh on every page, and so never runs far enough ahead. */
enum { PREFETCH_BYTES = 2048, CACHE_LINE = 64 };

SITE_FN void prefetch_site(struct recipe r, bool all_single, const struct vector_args *a,
                           int64_t site)
{
    FOR_OPERANDS(k, r.reads | r.writes) {
        const size_t bytes = part_bytes(all_single ? SINGLE : a->precision[k], a->entries);
        const char *ahead = (const char *)a->field[k] + (size_t)site * bytes + PREFETCH_BYTES;
        for (size_t offset = 0; offset < bytes; offset += CACHE_LINE)
            __builtin_prefetch(ahead + offset);
    }
}

/* `wilson` is a constant: single precision, and 12 entries on a site. */
SITE_FN void run_sites(struct recipe r, bool wilson, struct vector_args a)
{
    const struct weights w = weights_of(r, &a);
    a.entries = wilson ? 12 : a.entries;
    const struct cursor at = {.entries = a.entries, .lanes = 1};
    for (int64_t first = 0; first < a.sites; first += WINDOW_TERMS) {
        struct window windows[MAX_SUMS] = {0};
        for (int64_t site = first; site < first + WINDOW_TERMS && site < a.sites; site++) {
            double shares[MAX_SUMS];
            prefetch_site(r, wilson, &a, site);
            vector_site(r, wilson, &a, w, site, at, shares);
            UNROLL
            for (ptrdiff_t s = 0; s < MAX_SUMS; s++)
                if (recipe_has_sum(r, (int)s))
                    window_add(&windows[s], a.total.words + s * SUM_WORDS, shares[s]);
        }
        UNROLL
        for (ptrdiff_t s = 0; s < MAX_SUMS; s++)
            if (recipe_has_sum(r, (int)s))
                window_flush(windows[s], a.total.words + s * SUM_WORDS);
    }
}

#define DEFINE_LOOP(name, ...)                                                                     \
    static void run_##name(const struct vector_args *a)                                            \
    {                                                                                              \
        const struct recipe r = RECIPE(name, __VA_ARGS__);                                         \
        if (is_all_single(r, a) && a->entries == 12)                                               \
            run_sites(r, true, *a);                                                                \
        else                                                                                       \
            run_sites(r, false, *a);                                                               \
    }
VECTOR_OPS(DEFINE_LOOP)

void VARIANT(vector)(const void *args, void *stream)
{
#define LOOP_ENTRY(name, ...) [STARMG_##name] = run_##name,
    static void (*const loops[])(const struct vector_args *) = {VECTOR_OPS(LOOP_ENTRY)};
    const struct vector_args *a = args;
    (void)stream;
    if (a->total.words)
        memset(a->total.words, 0, (size_t)total_items(&a->total) * SUM_WORDS * sizeof(tally_word));
    loops[a->op](a);
    for (int64_t i = 0; a->total.values && i < total_items(&a->total); i++)
        total_item(&a->total, i);
}
