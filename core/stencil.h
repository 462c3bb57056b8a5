/* The stencil: what a hop reads of its operator, laid out for that alone.
 *
 * A site holds the links of all its hops, the backward ones too, as core/stencil_links.h codes
 * them. Another field has the packed blocks of its clover term or of the inverse, in 16 bits: words
 * 0-17 are the block of each chirality, and word 18 their scales. A word has 8 bytes.
 *
 * The even sites of a tile come before the odd ones, and groups of up to 32 sites are interleaved
 * word by word. So a warp reads whole cache lines, and a hop to one parity nothing of the other.
 * Where ranks divide x, the sites next to the faces in x come first in each parity. The exterior
 * would otherwise read one word from each line. */
#ifndef CORE_STENCIL_H
#define CORE_STENCIL_H

#include "core/families/cursor.h"
#include "core/half_spinors.h"

/* Each half is a float, or a complex number in 16 bits whose real part is in the lower ones. */
typedef union ALIGNED(8) {
    int32_t entry[2];
    float scale[2];
} stencil_word;

/* The words of one site, which lie `stride` apart. */
struct stencil_site {
    stencil_word *first;
    int stride;
};

/* For a tile that is even in x. Each line along x has `reach` sites of a parity next to a face. */
SITE_FN int place_in_parity(const struct dirac_tile *op, const struct site_cursor *s)
{
    const struct point extent = op->box.extent;
    const int reach = op->is_divided_in_x ? min_int(hops_reach(op->hops), extent.x[0] / 2) : 0;
    const int inner = extent.x[0] / 2 - reach;
    const int lines = extent.x[1] * extent.x[2] * extent.x[3];
    const int line = s->p.x[1] + extent.x[1] * (s->p.x[2] + extent.x[2] * s->p.x[3]);
    const int x = s->p.x[0] + reach, k = (x < extent.x[0] ? x : x - extent.x[0]) >> 1;
    return k < reach ? line * reach + k : lines * reach + line * inner + k - reach;
}

SITE_FN struct stencil_site stencil_site_of(const void *tile, int words,
                                            const struct dirac_tile *op,
                                            const struct site_cursor *s)
{
    const int sites = (int)volume(op->box.extent), group = min_int(32, sites & -sites);
    const int by_parity = parity_of(&op->box, s->p) * (sites >> 1) + place_in_parity(op, s);
    const int place = op->box.extent.x[0] % 2 ? (int)s->site : by_parity;
    const struct stencil_site site = {
        (stencil_word *)tile + (ptrdiff_t)(place & -group) * words + (place & (group - 1)), group};
    return site;
}

/* The site's words from this one on. */
SITE_FN struct stencil_site stencil_from(struct stencil_site site, int word)
{
    site.first += (unsigned)(word * site.stride);
    return site;
}

SITE_FN stencil_word stencil_read(const stencil_word *word)
{
#ifdef __CUDACC__
    const int2 halves =
        __ldcs((const int2 *)word); /* read once, so not worth a place in the cache */
    return {{halves.x, halves.y}};
#else
    return *word;
#endif
}

/* ---- Blocks ---- */

/* A twisted inverse has two parts, each of which is a block for either chirality. */
SITE_FN float stencil_block_scale(struct stencil_site blocks, int part, int chirality)
{
    return stencil_from(blocks, (part + 1) * STENCIL_BLOCKS_WORDS - 1).first->scale[chirality];
}

SITE_FN stencil_word *stencil_block_word(struct stencil_site blocks, int part, int chirality, int k)
{
    return stencil_from(blocks, part * STENCIL_BLOCKS_WORDS + chirality * STENCIL_BLOCK_WORDS + k)
        .first;
}

SITE_FN void stencil_read_block(cplx *block, struct stencil_site blocks, int part, int chirality)
{
    const real scale = stencil_block_scale(blocks, part, chirality);
    stencil_word words[STENCIL_BLOCK_WORDS];
    UNROLL
    for (int k = 0; k < STENCIL_BLOCK_WORDS; k++)
        words[k] = stencil_read(stencil_block_word(blocks, part, chirality, k));
    UNROLL
    for (int k = 0; k < 2 * STENCIL_BLOCK_WORDS; k++) {
        const cplx z = unscaled(words[k / 2].entry[k % 2]);
        block[k] = c_make(scale * z.re, scale * z.im);
    }
}

#endif
