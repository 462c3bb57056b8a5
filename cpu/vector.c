/* The vector operations on a CPU: a loop over sites, with a window on each sum. */
#include "cpu/vector.h"

#include "core/vector_site.h"
#include "core/window.h"

enum { PREFETCH_BYTES = 2048 };

SITE_FN void prefetch_site(struct recipe r, bool wilson, const struct vector_args *a, int64_t site)
{
    FOR_OPERANDS(k, r.reads | r.writes) {
        const size_t bytes = part_bytes(wilson ? SINGLE : a->precision[k], a->entries);
        prefetch((const char *)a->field[k] + (size_t)site * bytes + PREFETCH_BYTES, bytes);
    }
}

SITE_FN void run_sites(struct recipe r, bool wilson, struct vector_args a)
{
    tally_word words[MAX_SUMS * SUM_WORDS] = {0};
    const struct weights w = weights_of(r, &a);
    a.entries = wilson ? WILSON_ENTRIES : a.entries;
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
                    window_add(&windows[s], words + s * SUM_WORDS, shares[s]);
        }
        UNROLL
        for (ptrdiff_t s = 0; s < MAX_SUMS; s++)
            if (recipe_has_sum(r, (int)s))
                window_flush(windows[s], words + s * SUM_WORDS);
    }
    for (int s = 0; s < 2 * r.results; s++)
        finish_sum(&a, s, &words[s * SUM_WORDS]);
}

#define DEFINE_LOOP(name, ...)                                                                     \
    static void run_##name(const struct vector_args *a)                                            \
    {                                                                                              \
        const struct recipe r = RECIPE(name, __VA_ARGS__);                                         \
        if (is_single_wilson(r, a))                                                                \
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
    loops[a->op](a);
}
