/* Strips on a GPU: see strip.h. A file may define STRIP_ENTRIES before including this. */
#ifndef CORE_STRIP_THREAD_H
#define CORE_STRIP_THREAD_H

#include "core/real.h"

#ifndef STRIP_ENTRIES
#define STRIP_ENTRIES 1
#endif

/* The width of a tensor-core tile. */
enum { STRIP_GAP = 8 };

typedef struct {
    cplx entry[STRIP_ENTRIES];
} strip;

#define FOR_ENTRIES(k) UNROLL for (int k = 0; k < STRIP_ENTRIES; k++)

SITE_FN strip strip_zero(void)
{
    strip v = {};
    return v;
}

/* sum + w v */
SITE_FN strip strip_fma(strip sum, real w, strip v)
{
    FOR_ENTRIES(k)
        sum.entry[k] = c_make(real_fma(w, v.entry[k].re, sum.entry[k].re),
                              real_fma(w, v.entry[k].im, sum.entry[k].im));
    return sum;
}

SITE_FN strip strip_times_i(strip v)
{
    FOR_ENTRIES(k)
        v.entry[k] = c_make(-v.entry[k].im, v.entry[k].re);
    return v;
}

SITE_FN strip strip_load(const cplx *from, int left)
{
    strip v = strip_zero();
    FOR_ENTRIES(k)
        if (k * STRIP_GAP < left)
            v.entry[k] = from[k * STRIP_GAP];
    return v;
}

SITE_FN strip strip_load_fixed(const stored *from, real scale, int left)
{
    strip v;
    FOR_ENTRIES(k) {
        stored integers = {};
        if (k * STRIP_GAP < left)
            integers = from[k * STRIP_GAP];
        v.entry[k] = c_make(scale * integers.re, scale * integers.im);
    }
    return v;
}

SITE_FN void strip_store(cplx *to, int left, strip v)
{
    FOR_ENTRIES(k)
        if (k * STRIP_GAP < left)
            to[k * STRIP_GAP] = v.entry[k];
}

#endif
