/* The stencil kernel, which writes the fields of core/stencil.h. An item is a site. */
#ifndef CORE_KERNELS_STENCIL_H
#define CORE_KERNELS_STENCIL_H

#include "core/kernels/convert.h"
#include "core/stencil_links.h"

SITE_FN int32_t stencil_entry(double re, double im)
{
    return (uint16_t)quantised(re) + quantised(im) * 0x10000;
}

/* The f that comes nearest to giving the third row. */
SITE_FN dcomplex third_row_factor(const cplx *u)
{
    cplx cross[LINK_ENTRIES];
    memcpy(cross, u, sizeof cross);
    rebuild_third_row(cross, c_make(1, 0));
    dcomplex overlap = d_make(0, 0);
    double norm2 = 0;
    for (int k = 6; k < LINK_ENTRIES; k++) {
        overlap = d_madd(overlap, d_conj(widened(cross[k])), widened(u[k]));
        norm2 += d_norm2(widened(cross[k]));
    }
    return d_scale(norm2 > 0 ? 1 / norm2 : 0, overlap);
}

SITE_FN bool gives_third_row(const cplx *u, cplx f, double tolerance)
{
    cplx rebuilt[LINK_ENTRIES];
    memcpy(rebuilt, u, sizeof rebuilt);
    rebuild_third_row(rebuilt, f);
    double miss = 0;
    for (int k = 6; k < LINK_ENTRIES; k++)
        miss = larger_size(miss, d_norm2(d_sub(widened(rebuilt[k]), widened(u[k]))));
    return miss <= tolerance * tolerance;
}

#if STORAGE == 2

/* A rebuilt entry may differ from the stored one by so many units. Rounding alone gives half of
 * one, in the root mean square. */
enum { REBUILD_TOLERANCE = 3 };

SITE_FN void write_link(struct stencil_site to, struct matrix link)
{
    const stored *entries = (const stored *)link.entries;
    stencil_word words[STENCIL_LINK_WORDS];
    cplx u[LINK_ENTRIES];
    UNROLL
    for (int k = 0; k < LINK_ENTRIES; k++) {
        u[k] = c_make(entries[k].re, entries[k].im);
        words[(k + k / 6) / 2].entry[(k + k / 6) % 2] = stencil_entry(u[k].re, u[k].im);
    }
    const dcomplex nearest = third_row_factor(u);
    const int32_t f = stencil_entry(nearest.re, nearest.im);
    const bool is_short = gives_third_row(u, unscaled(f), REBUILD_TOLERANCE);
    words[3].scale[0] = is_short ? link.scale : -link.scale;
    if (is_short)
        words[3].entry[1] = f;
    UNROLL
    for (int k = 0; k < STENCIL_LINK_WORDS; k++)
        *stencil_from(to, k).first = words[k];
}

#else

/* A rebuilt entry may differ from the stored one by twice FLT_EPSILON of its row's norm. */
SITE_FN void write_link(struct stencil_site to, struct matrix link)
{
    const cplx *u = (const cplx *)link.entries;
    double norm2 = 0;
    for (int k = FACTOR_WORD; k < LINK_ENTRIES; k++)
        norm2 += d_norm2(widened(u[k]));
    cplx f = rounded(third_row_factor(u));
    if (!gives_third_row(u, f, 2 * FLT_EPSILON * sqrt(norm2)))
        f.re = NAN;
    for (int k = 0; k < STENCIL_LINK_WORDS; k++)
        *(cplx *)stencil_from(to, k).first = k == FACTOR_WORD ? f : u[k - (k > FACTOR_WORD)];
}

#endif

/* Returns its scale. */
SITE_FN float write_block(struct stencil_site to, int part, int chirality, const cplx *block)
{
    double peak = 0;
    for (int k = 0; k < PACKED_BLOCK_ENTRIES; k++)
        peak = larger_size(larger_size(peak, fabsf(block[k].re)), fabsf(block[k].im));
    const float scale = (float)(peak / INT16_MAX);
    const double units = scale > 0 ? 1.0 / scale : 0;
    for (int k = 0; k < STENCIL_BLOCK_WORDS; k++, block += 2) {
        const stencil_word word = {{stencil_entry(units * block[0].re, units * block[0].im),
                                    stencil_entry(units * block[1].re, units * block[1].im)}};
        *stencil_block_word(to, part, chirality, k) = word;
    }
    return scale;
}

SHARED_FN int64_t stencil_items(const struct stencil_args *a)
{
    return volume(a->op.box.extent);
}

SITE_FN void stencil_item(const struct stencil_args *a, int64_t item)
{
    const struct site_cursor s = cursor_of_item(&a->op, ALL_SITES, item, 1, 1);
    const struct stencil_site to = stencil_site_of(a->out, a->words, &a->op, &s);
    if (!a->blocks) {
        for (int k = 0; k < a->words / STENCIL_LINK_WORDS; k++) {
            const int hop = k / 2, steps = k % 2 == FORWARD ? 0 : -hop_reach(hop);
            write_link(stencil_link(to, hop, (enum side)(k % 2)),
                       link_of(&a->op, &s, hop, steps, AXES, hop % AXES, 3));
        }
        return;
    }
    const int parts = a->words / STENCIL_BLOCKS_WORDS;
    for (int part = 0; part < parts; part++) {
        stencil_word scales;
        UNROLL
        for (int chirality = 0; chirality < 2; chirality++)
            scales.scale[chirality] =
                write_block(to, part, chirality,
                            (const cplx *)a->blocks +
                                ((2 * s.site + chirality) * parts + part) * PACKED_BLOCK_ENTRIES);
        *stencil_from(to, (part + 1) * STENCIL_BLOCKS_WORDS - 1).first = scales;
    }
}

#endif
