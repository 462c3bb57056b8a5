/* A window: a thread's running part of an exact sum, kept in floating point since that is faster
 * than the integer limbs of tally.h.
 *
 * It has three levels. Each is a double that starts at a large constant, its anchor. Adding a term
 * to it keeps the term's bits down to a fixed place, and what was rounded off is known exactly and
 * is added to the next level. Together they take any term from `limit` down to 2^-70 of it. Any
 * other term flushes them to the limbs, and moves the window to that term's size. Nothing is ever
 * lost, so where the window lies changes no bit of the sum. */
#ifndef CORE_WINDOW_H
#define CORE_WINDOW_H

#include "core/tally.h"

/* A window must be flushed after WINDOW_TERMS terms. */
enum { WINDOW_LEVELS = 3, WINDOW_TERMS = 1024 };

/* A window of zeros accepts no term, so the first one moves it. */
struct window {
    double limit; /* a power of two */
    double level[WINDOW_LEVELS];
};

SITE_FN double window_anchor(double limit, int level)
{
    return limit * (level == 0 ? 0x1.8p12 : level == 1 ? 0x1.8p-29 : 0x1.8p-70);
}

SITE_FN double window_taken(double limit, double term)
{
    return fabs(term) < limit ? term : 0;
}

/* These two return the part of the term that did not fit. */
SITE_FN double window_level_absorb(double *level, double term)
{
    const double before = *level;
    *level = before + term;
    return term - (*level - before);
}

SITE_FN double window_absorb(struct window *w, double term)
{
    const double taken = window_taken(w->limit, term);
    double rest = taken;
    UNROLL
    for (int k = 0; k < WINDOW_LEVELS; k++)
        rest = window_level_absorb(&w->level[k], rest);
    return rest + (term - taken);
}

LARGE_FN void window_flush(struct window w, tally_word *words)
{
    for (int k = 0; k < WINDOW_LEVELS; k++)
        sum_add(words, w.level[k] - window_anchor(w.limit, k));
}

/* Flushes a window in which `rest` of `term` did not fit, and returns a new one that suits that
 * term and holds the rest. */
LARGE_FN struct window window_move(struct window w, tally_word *words, double term, double rest)
{
    window_flush(w, words);
    w.limit = fabs(term) > 0x1p-800 && fabs(term) < 0x1p800 ? ldexp(1.0, ilogb(term) + 24) : 0;
    for (int k = 0; k < WINDOW_LEVELS; k++)
        w.level[k] = window_anchor(w.limit, k);
    sum_add(words, window_absorb(&w, rest));
    return w;
}

SITE_FN void window_add(struct window *w, tally_word *words, double term)
{
    const double rest = window_absorb(w, term);
    if (__builtin_expect(rest != 0, 0))
        *w = window_move(*w, words, term, rest);
}

SITE_FN struct window window_empty(void)
{
    const struct window w = {0, {0, 0, 0}};
    return w;
}

#endif
