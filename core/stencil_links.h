/* A link in the stencil.
 *
 * If a link is a multiple of a unitary matrix, its third row is f conj(row 0 x row 1). Such a link
 * is short: f stands in for that row, and its last words are never read. Each link decides for
 * itself, so boundary phases, anisotropy, cut links and fat links need no case of their own.
 *
 *     half     words 0-2   the first two rows
 *              word 3      the scale and f; or minus the scale, and the start of the third row
 *              word 4      the rest of the third row
 *     single   words 0-5   the first two rows
 *              word 6      f, or NaN
 *              words 7-9   the third row */
#ifndef CORE_STENCIL_LINKS_H
#define CORE_STENCIL_LINKS_H

#include "core/stencil.h"

enum { STENCIL_LINK_WORDS = STORAGE == HALF ? HALF_LINK_WORDS : SINGLE_LINK_WORDS };

/* Link 2 hop + side of a site is that of the hop to that side. */
SITE_FN struct stencil_site stencil_link(struct stencil_site links, int hop, enum side side)
{
    return stencil_from(links, (2 * hop + (int)side) * STENCIL_LINK_WORDS);
}

/* Overwrites the third row of u. In half precision, the rows and f count in units of 1 / INT16_MAX.
 */
SITE_FN void rebuild_third_row(cplx *u, cplx f)
{
    const real unit = STORAGE == SINGLE ? 1 : (real)1 / ((real)INT16_MAX * INT16_MAX);
    UNROLL
    for (int i = 0; i < 3; i++) {
        const cplx a = u[(i + 1) % 3], b = u[3 + (i + 2) % 3];
        const cplx c = u[(i + 2) % 3], d = u[3 + (i + 1) % 3];
        const real re = real_fma(c.im, d.im,
                                 real_fma(-c.re, d.re, real_fma(-a.im, b.im, a.re * b.re))),
                   im = real_fma(-c.im, d.re,
                                 real_fma(-c.re, d.im, real_fma(a.im, b.re, a.re * b.im)));
        u[6 + i] = c_make(real_fma(unit * f.im, im, unit * f.re * re),
                          real_fma(-unit * f.re, im, unit * f.im * re));
    }
}

/* The first four words in half precision as a multiple of a unitary matrix, without the scale. */
SITE_FN void decode_short_link(cplx *u, const stencil_word *words)
{
    UNROLL
    for (int k = 0; k < 6; k++)
        u[k] = unscaled(words[k / 2].entry[k % 2]);
    rebuild_third_row(u, unscaled(words[3].entry[1]));
}

#if STORAGE == 2

/* u = weight times the link. `is_fat` is a constant that says not to wait for the scale before
 * reading the last word. */
SITE_FN void stencil_read_link(cplx *u, struct stencil_site link, real weight, bool is_fat)
{
    stencil_word words[STENCIL_LINK_WORDS] = {0};
    UNROLL
    for (int k = 0; k < STENCIL_LINK_WORDS; k++)
        if (k < 4 || is_fat || words[3].scale[0] < 0)
            words[k] = stencil_read(stencil_from(link, k).first);
    decode_short_link(u, words);
    const bool is_whole = words[3].scale[0] < 0;
    const real factor = weight * fabsf(words[3].scale[0]);
    UNROLL
    for (int k = 0; k < LINK_ENTRIES; k++) {
        const cplx z = k >= 6 && is_whole ? unscaled(words[(k + 1) / 2].entry[(k + 1) % 2]) : u[k];
        u[k] = c_make(factor * z.re, factor * z.im);
    }
}

#else

enum { FACTOR_WORD = 6 };

SITE_FN cplx stencil_read_entry(struct stencil_site link, int word)
{
    const stencil_word z = stencil_read(stencil_from(link, word).first);
    return c_make(z.scale[0], z.scale[1]);
}

/* The same, where a fat link is never taken for short. */
SITE_FN void stencil_read_link(cplx *u, struct stencil_site link, real weight, bool is_fat)
{
    UNROLL
    for (int k = 0; k < FACTOR_WORD; k++)
        u[k] = stencil_read_entry(link, k);
    const cplx f = is_fat ? c_make(NAN, 0) : stencil_read_entry(link, FACTOR_WORD);
    rebuild_third_row(u, f);
    UNROLL
    for (int k = 0; k < LINK_ENTRIES; k++) {
        const cplx z = k >= FACTOR_WORD && isnan(f.re) ? stencil_read_entry(link, k + 1) : u[k];
        u[k] = c_make(weight * z.re, weight * z.im);
    }
}

#endif

#endif
