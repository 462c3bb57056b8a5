/* The hop kernel that reads the stencil of core/stencil.h. Wilson types are in half precision here,
 * with spinors in 16 bits. Staggered ones are in half or single, with spinors in single.
 *
 * A hop is first decoded, and then applied to each strip of columns. Each processor decides who
 * does which, so that a batch decodes its links once. */
#ifndef CORE_KERNELS_STENCIL_HOP_H
#define CORE_KERNELS_STENCIL_HOP_H

#include "core/half_spinors.h"
#include "core/kernels/hop.h"
#include "core/stencil_links.h"

/* Of hop k / 2 to side k % 2. */
struct ALIGNED(16) decoded_hop {
    cplx u[LINK_ENTRIES]; /* the link, times every factor, with the scale of a 16-bit spinor */
    const char *psi;      /* the neighbour's record, plus 1 if that is projected */
};

/* The factor of a forward hop. */
SITE_FN real stencil_hop_weight(enum family family, const struct hop_args *a)
{
    return family == WILSON_FAMILY ? (real)(-a->op.kappa * a->terms.hop_weight)
                                   : staggered_hop_weight(a);
}

/* The record that hop k of a Wilson type reads. */
SITE_FN const char *half_neighbour(const struct hop_args *a, const struct site_cursor *s, int k,
                                   bool *is_projected)
{
    const enum side side = (enum side)(k % 2);
    const struct location at =
        location_beside(&a->in, a->op.box.extent, s->p, k / 2, side == FORWARD ? 1 : -1);
    *is_projected = at.is_in_face && s->projected_faces >> face_number(side, k / 2) & 1;
    return (const char *)at.box + ((uint32_t)at.site >> (int)a->terms.halved) *
                                      half_spinor_bytes(*is_projected, s->columns);
}

/* `links` is the number of a site's links, which is 16 with long ones and otherwise 8. */
SITE_FN void decode_hop(struct decoded_hop *hop, enum family family, int links,
                        const struct hop_args *a, const struct site_cursor *s, int k, real weight)
{
    const enum side side = (enum side)(k % 2);
    const int mu = k / 2 % AXES, steps = side == FORWARD ? hop_reach(k / 2) : -hop_reach(k / 2);
    const struct stencil_site site =
        stencil_site_of(a->op.links[0].tile, links * STENCIL_LINK_WORDS, &a->op, s);
    if (family == WILSON_FAMILY) {
        bool is_projected;
        const char *record = half_neighbour(a, s, k, &is_projected);
        hop->psi = record + is_projected;
        weight *= half_spinor_scale(record, is_projected, s->columns);
    } else {
        hop->psi = (const char *)hop_input(a, STAGGERED_ROWS, s, mu, steps).record;
        weight = side == FORWARD ? weight : -weight;
    }
    stencil_read_link(hop->u, stencil_link(site, k / 2, side), weight,
                      links > 2 * AXES && k < 2 * AXES);
}

/* The sign of g_mu in the projector of a Wilson hop. */
SITE_FN int decoded_sign(const struct hop_args *a, int k)
{
    return (k % 2 == FORWARD) == a->terms.dagger ? 1 : -1;
}

/* k is a constant. */
SITE_FN void add_decoded_hop(strip *sum, enum family family, const struct hop_args *a,
                             const struct site_cursor *s, const struct decoded_hop *hop, int k)
{
    strip v[WILSON_HALF], product[WILSON_HALF];
    if (family == STAGGERED_FAMILY) {
        const struct spinor psi = {hop->psi, plain_format(STAGGERED_ROWS, s->columns, false)};
        spinor_load(v, psi, 0, STAGGERED_ROWS, s->column);
        strip_colour_multiply_add(1, sum, hop->u, k % 2 == BACKWARD, v);
        return;
    }
    const bool is_projected = s->projected_faces && (uintptr_t)hop->psi % 2;
    half_spinor_project(v, hop->psi - is_projected, is_projected, s->columns, s->column, k / 2,
                        decoded_sign(a, k));
    strip_colour_multiply(2, product, hop->u, k % 2 == BACKWARD, v);
    strip_reconstruct_add(sum, 1, gamma_matrix(k / 2), (real)decoded_sign(a, k), product);
}

/* ---- The terms on the site ---- */

/* The blocks that a Wilson hop applies are those of A^-1, or of A, or there are none. */
SHARED_FN int applied_block_parts(const struct hop_args *a)
{
    return a->inverse ? a->op.inverse_parts : a->op.site != NULL;
}

/* Decodes one chirality's, in the layout of core/families/wilson.h. */
SITE_FN void decode_blocks(cplx *block, const struct hop_args *a, const struct site_cursor *s,
                           int chirality)
{
    const int parts = applied_block_parts(a);
    const struct stencil_site site = stencil_site_of(a->inverse ? a->inverse : a->op.site,
                                                     parts * STENCIL_BLOCKS_WORDS, &a->op, s);
    stencil_read_block(block, site, 0, chirality);
    if (a->inverse && a->op.inverse_parts == 2)
        stencil_read_block(block + PACKED_BLOCK_ENTRIES, site, 1, chirality);
}

/* sum += weight psi, for so many rows of a 16-bit spinor from `row` on. */
SITE_FN void add_half_rows(strip *sum, const struct site_cursor *s, double weight, const void *tile,
                           int row, int count)
{
    const void *record = half_spinor_at(tile, s->columns, s->slot).record;
    strip v[WILSON_ROWS];
    half_spinor_integers(v, record, s->columns, s->column);
    strips_add(sum, count, (real)weight * half_spinor_scale(record, false, s->columns), v + row);
}

/* Applies A^-1 to one chirality of the sum, or adds that of A base. */
SITE_FN void apply_wilson_blocks(strip *sum, const struct hop_args *a, const struct site_cursor *s,
                                 int chirality, const cplx *block)
{
    if (a->inverse) {
        wilson_invert(&a->op, s->parity, block, chirality, a->terms.dagger, sum);
    } else if (a->terms.inverts) {
        wilson_invert(&a->op, s->parity, NULL, chirality, a->terms.dagger, sum);
    } else if (a->terms.site_weight != 0) {
        strip v[WILSON_HALF];
        strips_clear(v, WILSON_HALF);
        add_half_rows(v, s, 1, a->base, chirality * WILSON_HALF, WILSON_HALF);
        wilson_add_site(sum, &a->op, block, chirality, (real)a->terms.site_weight, hop_twist(a, s),
                        v);
    }
}

/* What stands in place of the hops, if they are left out. */
SITE_FN void add_own_site(strip *sum, const struct hop_args *a, const struct site_cursor *s)
{
    add_half_rows(sum, s, a->terms.hop_weight, a->base, 0, WILSON_ROWS);
}

/* The terms that need no matrix. */
SITE_FN void add_weighted_spinors(strip *sum, enum family family, const struct hop_args *a,
                                  const struct site_cursor *s)
{
    if (family == STAGGERED_FAMILY) {
        add_spinor(family, a, s, a->terms.site_weight * a->op.scalar + a->terms.base_weight,
                   a->base, sum);
        add_spinor(family, a, s, a->terms.extra_weight, a->extra, sum);
        return;
    }
    if (a->terms.base_weight != 0)
        add_half_rows(sum, s, a->terms.base_weight, a->base, 0, WILSON_ROWS);
    if (a->terms.extra_weight != 0)
        add_half_rows(sum, s, a->terms.extra_weight, a->extra, 0, WILSON_ROWS);
}

#endif
