/* What the vuv kernels of CPUs and GPUs share: which sites and hops make up each coarse
 * matrix, and the rows that they contribute. `family` is always a constant here.
 *
 * A term is one 2N x 2N result of one aggregate: the link along an axis, or a partial sum of X. Its
 * pieces are the row groups of its sites, and it is the sum over them of (left rows)^+ panels. */
#ifndef CORE_KERNELS_VUV_H
#define CORE_KERNELS_VUV_H

#include "core/kernels/reverse.h"
#include "core/kernels/uv.h"

/* Terms 0..3 are the links, and the partial sums follow. */
enum { SITE_TERM = AXES };

SHARED_FN int term_count(const struct contract_args *a)
{
    return SITE_TERM + a->site_parts;
}

SHARED_FN bool is_last_along(const struct aggregates *tile, int64_t aggregate, int mu)
{
    const struct point aggregates = point_divide(tile->box.extent, tile->block);
    return along(point_at(aggregate, aggregates), mu) == along(aggregates, mu) - 1;
}

/* The rim is the links that leave the tile through a late face. */
SHARED_FN bool term_is_wanted(const struct contract_args *a, int64_t aggregate, int term)
{
    if (term >= SITE_TERM)
        return !a->overlap.rim;
    const bool is_late = a->overlap.late_faces >> face_number(FORWARD, term) & 1 &&
                         is_last_along(&a->tile, aggregate, term);
    return is_late == a->overlap.rim && (a->form.hops >> term | a->form.hops >> (AXES + term)) & 1;
}

struct term {
    int index;
    unsigned hops;
    struct point corner; /* of the aggregate, within the tile */
    struct box sites; /* within the aggregate: all of it, or what lies within reach of one face */
    int first, end;   /* of the pieces of those sites */
    cplx *out;
    cplx *mirror; /* optional */
    bool accumulate;
};

SITE_FN struct term term_of(enum family family, const struct contract_args *a, int64_t aggregate,
                            int index)
{
    const struct point block = a->tile.block;
    const int64_t entries = (int64_t)4 * a->tile.vectors * a->tile.vectors;
    struct term term;
    term.index = index;
    term.hops = a->form.hops;
    term.corner =
        point_multiply(point_at(aggregate, point_divide(a->tile.box.extent, block)), block);
    term.sites.origin = point_all(0);
    term.sites.extent = block;
    term.mirror = NULL;
    if (index >= SITE_TERM) {
        term.out = (cplx *)a->site_sum + (aggregate * a->site_parts + index - SITE_TERM) * entries;
        term.accumulate = a->form.add_to_site;
    } else {
        term.hops &= (1U | 1U << AXES) << index;
        const int skipped = along(block, index) - (term.hops >> AXES ? LONG_REACH : 1);
        term.sites.origin = moved(term.sites.origin, index, skipped);
        term.sites.extent = moved(block, index, -skipped);
        cplx *links = (cplx *)a->links + (aggregate * 2 * AXES + index) * entries;
        term.out = links + (a->form.side == FORWARD ? AXES * entries : 0);
        if (a->form.mirror)
            term.mirror = links + (a->form.side == FORWARD ? 0 : AXES * entries);
        term.accumulate = a->form.add_to_links;
    }
    const int pieces = (int)volume(term.sites.extent) * panel_groups(family, a->op.half_rows);
    const int run = index >= SITE_TERM ? 2 * ceil_div(pieces, 2 * a->site_parts) : pieces;
    term.first = min_int(max_int(index - SITE_TERM, 0) * run, pieces);
    term.end = min_int(term.first + run, pieces);
    return term;
}

struct piece {
    int site, group, parity;
    unsigned hops;               /* those of the term that start here */
    const void *beyond[REACHES]; /* for a link: the right vectors at their ends */
};

SITE_FN struct piece piece_of(enum family family, const struct contract_args *a,
                              const struct term *term, int number)
{
    const int groups = panel_groups(family, a->op.half_rows);
    const struct point inside =
        point_add(term->sites.origin, point_at(number / groups, term->sites.extent));
    const struct point p = point_add(term->corner, inside);
    unsigned staying = 0;
    const int hops = family == STAGGERED_FAMILY ? (int)HOPS : (int)AXES;
    UNROLL
    for (int hop = 0; hop < hops; hop++)
        staying |= (unsigned)(inside.x[hop % AXES] + hop_reach(hop) < a->tile.block.x[hop % AXES])
                   << hop;
    struct piece piece = {(int)index_of(p, a->tile.box.extent),
                          number % groups,
                          parity_of(&a->tile.box, p),
                          term->hops & (term->index >= SITE_TERM ? staying : ~staying),
                          {NULL, NULL}};
    UNROLL
    for (int reach = 0; reach < hops / AXES; reach++)
        if (term->index < SITE_TERM && !a->uv && piece.hops >> (AXES * reach + term->index) & 1)
            piece.beyond[reach] = right_beside(family, a, p, AXES * reach + term->index);
    return piece;
}

SITE_FN void slice_move_onto(struct slice *s, const struct piece *piece)
{
    s->site = piece->site;
    s->group = piece->group;
    s->parity = piece->parity;
}

SITE_FN void add_hop(enum family family, const struct contract_args *a, const struct slice *s,
                     int hop, real weight, panel *panels)
{
    strip uv[MAX_UV_ROWS];
    if (a->uv)
        strips_load(uv, uv_rows(family), plain_matrix(stored_uv(family, a, s), s->columns),
                    s->left);
    else
        compute_uv(family, a, s, hop, uv);
    switch (family) {
    case WILSON_FAMILY:
        wilson_project(a, s, hop, weight, uv, panels);
        break;
    case STAGGERED_FAMILY:
        staggered_project(a, weight, uv, panels);
        break;
    case COARSE_FAMILY:
        coarse_project(weight, uv, panels);
        break;
    }
}

/* The right vectors of the site `steps` along mu, within the tile. */
SITE_FN const void *right_inside(enum family family, const struct contract_args *a,
                                 const struct slice *s, int mu, int steps)
{
    const int64_t stride = index_of(moved(point_all(0), mu, 1), a->tile.box.extent);
    return (const char *)a->right.tile +
           (size_t)((int)s->site + steps * (int)stride) * right_bytes(family, a, s->columns);
}

SITE_FN void add_hop_of(enum family family, const struct contract_args *a, bool is_link,
                        const struct piece *piece, struct slice s, int hop, panel *panels)
{
    if (!(piece->hops >> hop & 1))
        return;
    s.right = !is_link     ? right_inside(family, a, &s, hop % AXES, hop_reach(hop))
              : hop < AXES ? piece->beyond[0]
                           : piece->beyond[1];
    add_hop(family, a, &s, hop, is_link ? 1 : (real)-a->op.kappa, panels);
}

/* Everything that acts on the right vectors is summed here, so that it is contracted only once. */
SITE_FN void fill_panels(enum family family, const struct contract_args *a, bool is_link,
                         const struct piece *piece, struct slice s, panel *panels)
{
    strips_clear(panels[0], MAX_PANEL_ROWS);
    strips_clear(panels[1], MAX_PANEL_ROWS);
    if (!is_link && a->form.site_weight != 0) {
        s.right = right_inside(family, a, &s, 0, 0);
        switch (family) {
        case WILSON_FAMILY:
            wilson_site(a, &s, panels);
            break;
        case STAGGERED_FAMILY:
            staggered_site(a, &s, panels);
            break;
        case COARSE_FAMILY:
            coarse_site(a, &s, panels);
            break;
        }
    }
    if (family == WILSON_FAMILY) {
        /* Unrolled, since the spin projector permutes registers. */
        UNROLL
        for (int mu = 0; mu < AXES; mu++)
            add_hop_of(family, a, is_link, piece, s, mu, panels);
    } else {
        for (unsigned hops = piece->hops; hops; hops &= hops - 1)
            add_hop_of(family, a, is_link, piece, s, lowest_bit(hops), panels);
    }
}

SITE_FN int panel_chirality(enum family family, const struct slice *s, int p)
{
    return family == STAGGERED_FAMILY ? s->parity : s->chirality ^ p;
}

/* The rows of a panel that exist: the last group of a coarse site may be short. */
SITE_FN int valid_panel_rows(enum family family, const struct contract_args *a,
                             const struct slice *s)
{
    return family == COARSE_FAMILY
               ? min_int(COARSE_PANEL, a->op.half_rows - s->group * COARSE_PANEL)
               : panel_rows(family);
}

SITE_FN bool left_is_wide(enum family family, const struct contract_args *a)
{
    return family != WILSON_FAMILY && a->form.wide_left;
}

/* The left vectors of one chirality, in the rows of panel p. Unless they are wide, they are zero
 * where that chirality is not the panel's, and the caller must leave them out. */
SITE_FN struct matrix left_vectors(enum family family, const struct contract_args *a,
                                   const struct slice *s, int p, int chirality)
{
    const bool wide = left_is_wide(family, a);
    const int half = family == COARSE_FAMILY ? a->op.half_rows : panel_rows(family);
    const int row =
        family == STAGGERED_FAMILY ? 0 : (s->chirality ^ p) * half + s->group * COARSE_PANEL;
    const struct matrix m = stored_matrix(a->left, s->site, site_rows(family, half),
                                          wide ? 2 * s->columns : s->columns);
    return submatrix(m, row, wide ? chirality * s->columns : 0);
}

#endif
