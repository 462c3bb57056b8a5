/* What the vuv kernels of CPUs and GPUs share: which sites and hops make up each coarse matrix, and
 * the rows that they contribute. codelets/vuv.c has the formula. `family` is always a constant
 * here.
 *
 * A term is one 2N x 2N result of one aggregate: the link along an axis, or a partial sum of X. It
 * has a summand L^+ (M R) for each group of rows of each of its sites, where L and R are the left
 * and right vectors. */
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

/* Whether this task computes the term. The exterior is the links that leave the tile through a late
 * face, and the interior is all else. */
SHARED_FN bool term_is_wanted(const struct contract_args *a, int64_t aggregate, int term)
{
    if (term >= SITE_TERM)
        return !a->overlap.exterior;
    const bool is_late = a->overlap.late_faces >> face_number(FORWARD, term) & 1 &&
                         is_last_along(&a->tile, aggregate, term);
    return is_late == a->overlap.exterior &&
           (a->form.hops >> term | a->form.hops >> (AXES + term)) & 1;
}

struct term {
    int index;
    unsigned hops;
    struct point corner; /* of the aggregate, within the tile */
    struct box sites; /* within the aggregate: all of it, or what lies within reach of one face */
    int first, end;   /* the range of the summands of those sites */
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
    const int summands = (int)volume(term.sites.extent) * chiral_groups(family, a->op.half_rows);
    const int run = index >= SITE_TERM ? 2 * ceil_div(summands, 2 * a->site_parts) : summands;
    term.first = min_int(max_int(index - SITE_TERM, 0) * run, summands);
    term.end = min_int(term.first + run, summands);
    return term;
}

/* The bit of a summand's hop along mu, which is one step ahead or back. */
SHARED_FN int hop_bit(int mu, int steps)
{
    return steps > 0 ? mu : HOPS + mu;
}

/* One group of rows of one site, within a term. */
struct summand {
    int site, group, parity;
    unsigned hops;               /* those of the term that start here: see hop_bit */
    const void *beyond[REACHES]; /* for a link: the right vectors at their ends */
};

SITE_FN struct summand summand_of(enum family family, const struct contract_args *a,
                                  const struct term *term, int number)
{
    const int groups = chiral_groups(family, a->op.half_rows);
    const struct point inside =
        point_add(term->sites.origin, point_at(number / groups, term->sites.extent));
    const struct point p = point_add(term->corner, inside);
    unsigned staying = 0;
    const int hops = family == STAGGERED_FAMILY ? (int)HOPS : (int)AXES;
    UNROLL
    for (int hop = 0; hop < hops; hop++)
        staying |= (unsigned)(inside.x[hop % AXES] + hop_reach(hop) < a->tile.block.x[hop % AXES])
                   << hop;
    struct summand summand = {(int)index_of(p, a->tile.box.extent),
                              number % groups,
                              parity_of(&a->tile.box, p),
                              term->hops & (term->index >= SITE_TERM ? staying : ~staying),
                              {NULL, NULL}};
    UNROLL
    for (int mu = 0; mu < AXES; mu++)
        if (family == WILSON_FAMILY && a->form.goes_back && term->index >= SITE_TERM)
            summand.hops |= (term->hops >> mu & (inside.x[mu] > 0)) << hop_bit(mu, -1);
    UNROLL
    for (int reach = 0; reach < hops / AXES; reach++)
        if (term->index < SITE_TERM && !a->uv && summand.hops >> (AXES * reach + term->index) & 1)
            summand.beyond[reach] = right_beside(family, a, p, AXES * reach + term->index);
    return summand;
}

SITE_FN void cursor_move_onto(struct site_cursor *s, const struct summand *summand)
{
    s->site = summand->site;
    s->group = summand->group;
    s->parity = summand->parity;
}

SITE_FN void add_hop(enum family family, const struct contract_args *a, const struct site_cursor *s,
                     int hop, real weight, chiral_rows *applied)
{
    strip uv[MAX_UV_ROWS] = {0};
    if (a->uv)
        strips_load(uv, uv_rows(family), plain_matrix(stored_uv(family, a, s), s->columns),
                    s->remaining);
    else
        compute_uv(family, a, s, hop, uv);
    switch (family) {
    case WILSON_FAMILY:
        wilson_project(a, s, hop, 1, weight, uv, applied);
        break;
    case STAGGERED_FAMILY:
        staggered_project(a, weight, uv, applied);
        break;
    case COARSE_FAMILY:
        coarse_project(weight, uv, applied);
        break;
    }
}

/* The right vectors of the site `steps` along mu, within the tile. */
SITE_FN const void *right_inside(enum family family, const struct contract_args *a,
                                 const struct site_cursor *s, int mu, int steps)
{
    const int64_t stride = index_of(moved(point_all(0), mu, 1), a->tile.box.extent);
    return (const char *)a->right.tile +
           (size_t)((int)s->site + steps * (int)stride) * right_bytes(family, a, s->columns);
}

SITE_FN void add_hop_of(enum family family, const struct contract_args *a, bool is_link,
                        const struct summand *summand, struct site_cursor s, int hop,
                        chiral_rows *applied)
{
    if (!(summand->hops >> hop & 1))
        return;
    s.right = !is_link     ? right_inside(family, a, &s, hop % AXES, hop_reach(hop))
              : hop < AXES ? summand->beyond[0]
                           : summand->beyond[1];
    add_hop(family, a, &s, hop, is_link ? 1 : (real)-a->op.kappa, applied);
}

SITE_FN void add_hop_back(const struct contract_args *a, const struct summand *summand,
                          struct site_cursor s, int mu, chiral_rows *applied)
{
    if (!(summand->hops >> hop_bit(mu, -1) & 1))
        return;
    s.site -= index_of(moved(point_all(0), mu, 1), a->tile.box.extent);
    s.right = right_inside(WILSON_FAMILY, a, &s, mu, 0);
    strip uv[WILSON_HALF];
    wilson_adjoint_uv(a, &s, mu, uv);
    wilson_project(a, &s, mu, -1, (real)-a->op.kappa, uv, applied);
}

/* Computes one summand's rows of M R. The site term and all hops are added up here, so that the
 * product with the left vectors is done only once. */
SITE_FN void apply_to_right(enum family family, const struct contract_args *a, bool is_link,
                            const struct summand *summand, struct site_cursor s,
                            chiral_rows *applied)
{
    strips_clear(applied[0], MAX_GROUP_ROWS);
    strips_clear(applied[1], MAX_GROUP_ROWS);
    if (!is_link && a->form.site_weight != 0) {
        s.right = right_inside(family, a, &s, 0, 0);
        switch (family) {
        case WILSON_FAMILY:
            wilson_site(a, &s, applied);
            break;
        case STAGGERED_FAMILY:
            staggered_site(a, &s, applied);
            break;
        case COARSE_FAMILY:
            coarse_site(a, &s, applied);
            break;
        }
    }
    if (family == WILSON_FAMILY) {
        /* Unrolled, since the spin projector permutes registers. */
        UNROLL
        for (int mu = 0; mu < AXES; mu++) {
            add_hop_of(family, a, is_link, summand, s, mu, applied);
            if (!is_link)
                add_hop_back(a, summand, s, mu, applied);
        }
    } else {
        for (unsigned hops = summand->hops; hops; hops &= hops - 1)
            add_hop_of(family, a, is_link, summand, s, lowest_bit(hops), applied);
    }
}

SITE_FN int applied_chirality(enum family family, const struct site_cursor *s, int p)
{
    return family == STAGGERED_FAMILY ? s->parity : s->chirality ^ p;
}

/* How many of a group's rows exist: the last group of a coarse site may be short. */
SITE_FN int valid_chiral_rows(enum family family, const struct contract_args *a,
                              const struct site_cursor *s)
{
    return family == COARSE_FAMILY
               ? min_int(COARSE_GROUP_ROWS, a->op.half_rows - s->group * COARSE_GROUP_ROWS)
               : chiral_group_rows(family);
}

SITE_FN bool left_is_wide(enum family family, const struct contract_args *a)
{
    return family != WILSON_FAMILY && a->form.wide_left;
}

/* The left vectors of one chirality, in the rows of applied[p]. Unless they are wide, they are zero
 * in rows of the other chirality, and the caller must leave those out. */
SITE_FN struct matrix left_vectors(enum family family, const struct contract_args *a,
                                   const struct site_cursor *s, int p, int chirality)
{
    const bool wide = left_is_wide(family, a);
    const int half = family == COARSE_FAMILY ? a->op.half_rows : chiral_group_rows(family);
    const int row =
        family == STAGGERED_FAMILY ? 0 : (s->chirality ^ p) * half + s->group * COARSE_GROUP_ROWS;
    const struct matrix m = stored_matrix(a->left, s->site, site_rows(family, half),
                                          wide ? 2 * s->columns : s->columns);
    return submatrix(m, row, wide ? chirality * s->columns : 0);
}

#endif
