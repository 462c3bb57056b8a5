/* A staggered-type operator on one spinor, with the terms of core/families/staggered.h. Its links
 * must not be in fixed point.
 *
 * A single spinor has one column, and so cannot fill a strip. Here strips hold the rows of a link.
 * Their products with the real and the imaginary parts of the spinor are summed over all hops to a
 * side, and only then put together: once for a site, and not once for each hop. */
#ifndef CPU_STAGGERED_HOP_H
#define CPU_STAGGERED_HOP_H

#include "core/row_products.h"
#include "cpu/hop_row.h"

/* ---- The hops to one side of a site ---- */

struct hop_end {
    const cplx *psi;
    const char *links;
};

SITE_FN struct hop_end end_of_hop(const struct hop_args *a, const struct site_cursor *s,
                                  enum side side, int hop)
{
    const int steps = side == FORWARD ? hop_reach(hop) : -hop_reach(hop);
    return (struct hop_end){
        spinor_entry(hop_input(a, STAGGERED_ROWS, s, hop % AXES, steps), 0, 0),
        link_record(&a->op, s, hop, min_int(steps, 0), AXES * stored_bytes(LINK_ENTRIES))};
}

enum { ROW_STRIPS = (3 + STRIP_ENTRIES - 1) / STRIP_ENTRIES };

union three_colours {
    strip strips[ROW_STRIPS];
    cplx of[3];
};

/* Each entry of the links, times the real or the imaginary part of the colour that it acts on. That
 * colour is its column forward, and its row backward, where the link acts as its adjoint. */
struct products {
    strip by_re[3][ROW_STRIPS], by_im[3][ROW_STRIPS];
};

SITE_FN void add_products(struct products *sums, enum side side, int mu, struct hop_end end)
{
    const struct matrix link = stored_matrix(end.links, mu, 3, 3);
    UNROLL
    for (int k = 0; k < ROW_STRIPS; k++) {
        const int column = k * STRIP_ENTRIES;
        const strip z = strip_load(end.psi + column, 3 - column);
        UNROLL
        for (int r = 0; r < 3; r++) {
            const strip u = matrix_strip(submatrix(link, 0, column), r, 3 - column);
            strip *by_re = &sums->by_re[r][k], *by_im = &sums->by_im[r][k];
            *by_re = side == FORWARD ? strip_fma_each(*by_re, SHUFFLE(z, z, PAIRS(PAIR_FIRST)), u)
                                     : strip_fma(*by_re, end.psi[r].re, u);
            *by_im = side == FORWARD ? strip_fma_each(*by_im, SHUFFLE(z, z, PAIRS(PAIR_SECOND)), u)
                                     : strip_fma(*by_im, end.psi[r].im, u);
        }
    }
}

/* sum += weight (the sum of U psi) */
SITE_FN void add_forward_sums(cplx *sum, real weight, const struct products *sums)
{
    UNROLL
    for (int r = 0; r < 3; r++) {
        union three_colours row;
        UNROLL
        for (int k = 0; k < ROW_STRIPS; k++)
            row.strips[k] = sums->by_re[r][k] + strip_times_i(sums->by_im[r][k]);
        UNROLL
        for (int c = 0; c < 3; c++)
            sum[r] = SPINOR(fma)(sum[r], weight, row.of[c]);
    }
}

/* sum += weight (the sum of U^+ psi) */
SITE_FN void add_backward_sums(cplx *sum, real weight, const struct products *sums)
{
    union three_colours conjugate;
    UNROLL
    for (int k = 0; k < ROW_STRIPS; k++)
        conjugate.strips[k] =
            sums->by_re[0][k] + sums->by_re[1][k] + sums->by_re[2][k] -
            strip_times_i(sums->by_im[0][k] + sums->by_im[1][k] + sums->by_im[2][k]);
    UNROLL
    for (int r = 0; r < 3; r++)
        sum[r] = SPINOR(fma)(sum[r], weight, c_conj(conjugate.of[r]));
}

/* ---- A row of sites along x, on which the other axes' neighbours lie one after another ---- */

/* The ends of the hops from a row's first site, and how far beyond those the present site's lie.
 * Along x a hop may leave the tile, so its end is found anew. */
struct row_ends {
    struct hop_end first[2][HOPS];
    size_t psi_offset, links_offset;
};

SITE_FN void add_side(const struct hop_args *a, unsigned hops, const struct site_cursor *s,
                      enum side side, const struct row_ends *row, cplx *sum)
{
    struct products sums = {0};
    UNROLL
    for (int hop = 0; hop < HOPS; hop++) {
        if (!(hops >> hop & 1))
            continue;
        const struct hop_end *first = &row->first[side][hop];
        const struct hop_end end =
            hop % AXES == 0
                ? end_of_hop(a, s, side, hop)
                : (struct hop_end){first->psi + row->psi_offset, first->links + row->links_offset};
        /* The hops read so many runs of links that the processor does not foresee them all. */
        prefetch(end.links + (4 * AXES + hop % AXES) * stored_bytes(LINK_ENTRIES),
                 stored_bytes(LINK_ENTRIES));
        add_products(&sums, side, hop % AXES, end);
    }
    if (side == FORWARD)
        add_forward_sums(sum, staggered_hop_weight(a), &sums);
    else
        add_backward_sums(sum, -staggered_hop_weight(a), &sums);
}

SITE_FN void add_colours(cplx *sum, double weight, const void *tile, const struct site_cursor *s)
{
    if (weight == 0)
        return;
    const cplx *psi = spinor_entry(spinor_here(tile, STAGGERED_ROWS, s), 0, 0);
    SPINOR(add_scaled)(1, sum, sum, (real)weight, psi);
}

/* `hops` are those of the operator, as a constant if they are the usual ones. */
SITE_FN void staggered_hop_row(const struct hop_args *a, unsigned hops, struct site_cursor s)
{
    if (!move_to_first_site(a, &s))
        return;
    const size_t links_step = (size_t)(1 + a->terms.halved) * AXES * stored_bytes(LINK_ENTRIES);
    struct row_ends row;
    row.psi_offset = row.links_offset = 0;
    UNROLL
    for (int hop = 0; hop < HOPS; hop++) {
        const bool is_used = hop % AXES && hops >> hop & 1;
        row.first[FORWARD][hop] = is_used ? end_of_hop(a, &s, FORWARD, hop) : (struct hop_end){0};
        row.first[BACKWARD][hop] = is_used ? end_of_hop(a, &s, BACKWARD, hop) : (struct hop_end){0};
    }
    for (; is_in_row(a, &s);
         move_along_row(a, &s), row.psi_offset += STAGGERED_ROWS, row.links_offset += links_step) {
        if (!hop_does_site(a, s.p))
            continue;
        cplx sum[STAGGERED_ROWS] = {0};
        if (is_among(a->terms.sites, &a->op.box, s.p)) {
            add_side(a, hops, &s, FORWARD, &row, sum);
            add_side(a, hops, &s, BACKWARD, &row, sum);
            add_colours(sum, a->terms.site_weight * a->op.scalar, a->base, &s);
            add_colours(sum, a->terms.base_weight, a->base, &s);
            add_colours(sum, a->terms.extra_weight, a->extra, &s);
        }
        UNROLL
        for (int r = 0; r < STAGGERED_ROWS; r++)
            *spinor_entry(spinor_here(a->out, STAGGERED_ROWS, &s), r, 0) = sum[r];
    }
}

static void staggered_hop_one(const struct hop_args *a)
{
    const int64_t slots = held_slots(&a->op.box, hop_held(a));
    for (int64_t slot = 0; slot < slots; slot += slot_extent(a).x[0]) {
        const struct site_cursor s = cursor_of_item(&a->op, hop_held(a), slot, 1, 1);
        if (a->op.hops == (1U << HOPS) - 1)
            staggered_hop_row(a, (1U << HOPS) - 1, s);
        else
            staggered_hop_row(a, a->op.hops, s);
    }
}

#endif
