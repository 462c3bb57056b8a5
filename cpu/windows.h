/* Many windows (see core/window.h) side by side.
 *
 * A term passes through nine dependent additions. Taking all windows through one level at a time
 * turns that chain into independent vector operations. `lanes` is always a constant. */
#ifndef CPU_WINDOWS_H
#define CPU_WINDOWS_H

#include "core/window.h"

enum { MAX_LANES = 128 };

struct windows {
    _Alignas(64) double limit[MAX_LANES];
    double level[WINDOW_LEVELS][MAX_LANES];
    tally_word *words[MAX_LANES]; /* of each lane's sum */
};

SITE_FN struct window window_at(const struct windows *all, int k)
{
    return (struct window){all->limit[k], {all->level[0][k], all->level[1][k], all->level[2][k]}};
}

SITE_FN void window_put(struct windows *all, int k, struct window w)
{
    all->limit[k] = w.limit;
    for (int level = 0; level < WINDOW_LEVELS; level++)
        all->level[level][k] = w.level[level];
}

SITE_FN void windows_start(struct windows *all, int k, tally_word *words)
{
    window_put(all, k, window_empty());
    all->words[k] = words;
}

SITE_FN void windows_add(int lanes, struct windows *restrict all, const double *restrict terms)
{
    _Alignas(64) double rest[MAX_LANES];
    int64_t missed = 0;
    for (int k = 0; k < lanes; k++) {
        const double taken = window_taken(all->limit[k], terms[k]);
        missed |= taken != terms[k];
        rest[k] = window_level_absorb(&all->level[0][k], taken);
    }
    for (int k = 0; k < lanes; k++)
        rest[k] = window_level_absorb(&all->level[1][k], rest[k]);
    for (int k = 0; k < lanes; k++) {
        rest[k] = window_level_absorb(&all->level[2][k], rest[k]);
        missed |= rest[k] != 0;
    }
    for (int k = 0; k < lanes && missed; k++) {
        rest[k] += terms[k] - window_taken(all->limit[k], terms[k]);
        if (rest[k] != 0)
            window_put(all, k, window_move(window_at(all, k), all->words[k], terms[k], rest[k]));
    }
}

SITE_FN void windows_flush(int lanes, const struct windows *all)
{
    for (int k = 0; k < lanes; k++)
        if (all->limit[k] != 0)
            window_flush(window_at(all, k), all->words[k]);
}

#endif
