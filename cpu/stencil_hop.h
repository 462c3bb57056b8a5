/* The hop on the stencil on a CPU, with the terms of core/kernels/stencil_hop.h. A site is decoded,
 * computed in single precision, and then rounded as a whole. */
#ifndef CPU_STENCIL_HOP_H
#define CPU_STENCIL_HOP_H

#include "core/kernels/stencil_hop.h"
#include "cpu/half_rounding.h"
#include "cpu/wilson_hop.h"
#include "starmg/common.h"

struct decoded_site {
    struct decoded_hop hops[2 * HOPS];
    cplx blocks[2 * MOST_INVERSE_ENTRIES];
};

SITE_FN cplx *blocks_of(struct decoded_site *site, const struct hop_args *a, int chirality)
{
    return site->blocks + (ptrdiff_t)chirality * applied_block_parts(a) * PACKED_BLOCK_ENTRIES;
}

/* ---- One Wilson spinor, in the pairs of cpu/wilson_hop.h ---- */

SITE_FN const cplx *decode_spinor(cplx *psi, const void *tile, const struct site_cursor *s)
{
    if (tile) {
        const struct matrix m = spinor_matrix(half_spinor_at(tile, 1, s->slot), 0, 0);
        for (int r = 0; r < WILSON_ROWS; r++)
            psi[r] = matrix_entry(m, r, 0);
    }
    return psi;
}

SITE_FN void add_decoded_pair_hop(complex_pair sum[2][3], const struct hop_args *a,
                                  const struct decoded_hop *hop, int k)
{
    const bool is_projected = (uintptr_t)hop->psi % 2;
    cplx psi[WILSON_ROWS];
    if (is_projected) {
        int32_t pairs[WILSON_ROWS];
        read_pairs(pairs, hop->psi - 1, true, 1, 0);
        for (int r = 0; r < WILSON_HALF; r++)
            psi[r] = projected_entry(pairs, true, 0, 1, r);
    } else {
        for (int r = 0; r < 2 * WILSON_ROWS; r++)
            ((real *)psi)[r] = ((const stored_real *)hop->psi)[r];
    }
    add_pair_hop(sum, k / 2, (real)decoded_sign(a, k), 1,
                 adjoint_if(k % 2 == BACKWARD, plain_matrix(hop->u, 3)), psi, is_projected);
}

/* The site terms are those of a tile of one site, which holds what has been decoded. */
SITE_FN void one_wilson_column(const struct hop_args *a, const struct site_cursor *s,
                               const struct decoded_site *site, cplx *out)
{
    complex_pair spins[2][3] = {0}, sum[WILSON_HALF];
    UNROLL
    for (int k = 0; k < 2 * AXES; k++)
        add_decoded_pair_hop(spins, a, &site->hops[k], k);
    cplx base[WILSON_ROWS], extra[WILSON_ROWS];
    const struct hop_args alone = {.op = {.site = a->op.site ? site->blocks : NULL,
                                          .scalar = a->op.scalar,
                                          .twist = site_twist(&a->op, s->parity),
                                          .inverse_parts = a->op.inverse_parts},
                                   .inverse = a->inverse ? site->blocks : NULL,
                                   .base = decode_spinor(base, a->base, s),
                                   .extra = decode_spinor(extra, a->extra, s),
                                   .terms = a->terms};
    finish_pairs(&alone, &(struct site_cursor){.columns = 1}, spins, sum);
    UNROLL
    for (int r = 0; r < WILSON_HALF; r++)
        pair_store(out + r, WILSON_HALF, sum[r]);
}

/* ---- Any batch, in strips ---- */

SITE_FN void all_columns(enum family family, int links, const struct hop_args *a,
                         struct site_cursor s, struct decoded_site *site, cplx *out)
{
    const int rows = hop_group_rows(family);
    FOR_STRIPS(column, 0, s.columns) {
        cursor_move_to(&s, column);
        strip sum[WILSON_ROWS];
        strips_clear(sum, rows);
        if (a->terms.stays)
            add_own_site(sum, a, &s);
        for (int first = 0; first < links && !a->terms.stays; first += 2 * AXES) {
            UNROLL
            for (int k = 0; k < 2 * AXES; k++)
                add_decoded_hop(sum, family, a, &s, &site->hops[first + k], k);
        }
        if (family == WILSON_FAMILY) {
            apply_wilson_blocks(sum, a, &s, 0, blocks_of(site, a, 0));
            apply_wilson_blocks(sum + WILSON_HALF, a, &s, 1, blocks_of(site, a, 1));
        }
        add_weighted_spinors(sum, family, a, &s);
        strips_store(out + column, s.columns, sum, rows, rows, s.remaining);
    }
}

SITE_FN void stencil_hop_site(enum family family, const struct hop_args *a,
                              const struct site_cursor *s)
{
    const int links = hops_reach(a->op.hops) > 1 ? 2 * HOPS : 2 * AXES;
    struct decoded_site site;
    for (int k = 0; k < links && !a->terms.stays; k++)
        decode_hop(&site.hops[k], family, links, a, s, k, stencil_hop_weight(family, a));
    if (family == STAGGERED_FAMILY) {
        all_columns(family, links, a, *s, &site,
                    spinor_entry(spinor_here(a->out, STAGGERED_ROWS, s), 0, 0));
        return;
    }
    for (int chirality = 0; chirality < 2 && applied_block_parts(a); chirality++)
        decode_blocks(blocks_of(&site, a, chirality), a, s, chirality);
    cplx out[WILSON_ROWS * STARMG_MAX_VECTORS];
    if (s->columns == 1 && !a->terms.stays)
        one_wilson_column(a, s, &site, out);
    else
        all_columns(family, 2 * AXES, a, *s, &site, out);
    half_spinor_round(half_spinor_at(a->out, s->columns, s->slot), out);
}

static void stencil_hop(const struct hop_args *a)
{
    for (int64_t slot = 0; slot < held_slots(&a->op.box, hop_held(a)); slot++) {
        struct site_cursor s = cursor_of_item(&a->op, hop_held(a), slot, 1, a->columns);
        s.projected_faces = a->projected_faces;
        if (!hop_does_site(a, s.p))
            continue;
        if (STORAGE == HALF && a->op.family == WILSON_FAMILY)
            stencil_hop_site(WILSON_FAMILY, a, &s);
        else
            stencil_hop_site(STAGGERED_FAMILY, a, &s);
    }
}

#endif
