#include "graphs/dirac_memory.h"

#include "codelets/gauge.h"
#include "codelets/pass.h"
#include "codelets/stencil.h"
#include "graphs/gauge.h"

struct dirac dirac_without_fields(const struct dirac *model, struct layout layout,
                                  enum precision precision)
{
    return (struct dirac){
        .family = model->family,
        .half_rows = model->half_rows,
        .hops = model->hops,
        .scalar = model->scalar,
        .twist = model->twist,
        .odd_twist = model->odd_twist,
        .is_doublet = model->is_doublet,
        .epsilon = model->epsilon,
        .links = {{.rt = dirac_runtime(model), .layout = layout, .precision = precision}},
        .site.rt = model->site.rt};
}

/* Whether its links and site term are dense matrices. */
static bool is_dense(const struct dirac *op)
{
    return dirac_traits(op)->has_dense_links;
}

static double sites_of(const struct dirac *op)
{
    return (double)layout_largest_share(&op->links[0].layout);
}

static double field_bytes(const struct dirac *op, enum precision precision, struct shape shape)
{
    return sites_of(op) * (double)record_bytes(precision, shape);
}

/* Of a field in the operator's arithmetic. */
static double matrix_bytes(const struct dirac *op, int rows, int columns)
{
    return field_bytes(op, arithmetic_of(dirac_precision(op)), (struct shape){1, rows, columns});
}

static struct shape link_shape(const struct dirac *op)
{
    return is_dense(op) ? (struct shape){2 * AXES, dirac_rows(op), dirac_rows(op)} : LINKS_SHAPE;
}

static int link_fields(const struct dirac *op)
{
    return hops_reach(op->hops) > 1 ? REACHES : 1;
}

uint64_t dirac_link_elements(const struct dirac *op)
{
    return (uint64_t)link_fields(op) * shape_entries(link_shape(op));
}

static double link_bytes(const struct dirac *op)
{
    return link_fields(op) * field_bytes(op, dirac_precision(op), link_shape(op));
}

double dirac_bytes(const struct dirac *op)
{
    const struct shape x = {1, dirac_rows(op), dirac_rows(op)};
    const double site = is_dense(op) ? field_bytes(op, dirac_precision(op), x)
                                     : matrix_bytes(op, 1, PACKED_SITE_ENTRIES);
    return link_bytes(op) + (op->site.rt ? site : 0);
}

double stored_vectors_bytes(const struct dirac *op, int columns)
{
    return field_bytes(op, dirac_precision(op), (struct shape){1, dirac_rows(op), columns});
}

/* Between ranks a face has a buffer on both ends, and moving a field to other tiles may send all of
 * it. */
double dirac_face_share(const struct dirac *op)
{
    const struct layout layout = dirac_layout(op);
    const int depth = hops_reach(op->hops);
    double share = 0;
    for (int mu = 0; mu < AXES; mu++) {
        const int tile = max_int(layout_least_extent(&layout, mu, layout.tiles.x[mu]), 1);
        if (tile < depth || (layout.tiles.x[mu] > 1 && !dirac_runtime(op)->shared_memory))
            share += 2.0 * depth / tile;
        if (layout_is_divided(&layout, mu))
            share += 4.0 * depth / max_int(layout_least_extent(&layout, mu, 1), 1);
    }
    return share;
}

/* Links have faces on one side. */
static double link_halo_bytes(const struct dirac *op)
{
    return dirac_face_share(op) / 2 * link_bytes(op);
}

/* The sites of a field with margins around its tiles, over those without. */
static double padded_share(const struct layout *layout, int depth)
{
    double share = 1;
    for (int mu = 0; mu < AXES; mu++)
        if (layout_is_divided(layout, mu) || layout->tiles.x[mu] > 1)
            share *=
                1 + 2.0 * depth / max_int(layout_least_extent(layout, mu, layout->tiles.x[mu]), 1);
    return share;
}

/* On the way there are at most two more fields of links, or three in smearing, and one with margins
 * and its messages. */
struct usage dirac_creation_usage(const struct dirac *op)
{
    if (is_dense(op))
        return (struct usage){.held = 2 * dirac_bytes(op)};
    const struct layout layout = dirac_layout(op);
    const bool smears = link_fields(op) > 1;
    const double thin = field_bytes(op, DOUBLE, LINKS_SHAPE), held = thin + dirac_bytes(op);
    const double padded =
        padded_share(&layout, smears ? SMEARING_REACH : PLAQUETTE_REACH) * (layout.divided ? 5 : 1);
    return (struct usage){held, held + thin * (smears ? 2 + padded : op->site.rt ? padded : 1)};
}

double dense_workspace_bytes(const struct dirac *op, size_t bytes, double problems)
{
    const double most = MAX_THREAD_BLOCKS * (double)volume(dirac_layout(op).tiles);
    return bytes > MAX_SHARED_WORKSPACE ? (double)(bytes + 16) * fmin(problems, most) : 0;
}

static double stencil_links_bytes(const struct dirac *op)
{
    return dirac_has_stencil(op) ? field_bytes(op, SINGLE, stencil_links_shape(op)) : 0;
}

/* Of a clover term, in the stencil too. */
static double inverse_bytes(const struct dirac *op)
{
    const int parts = dirac_inverse_parts(op);
    return matrix_bytes(op, parts, PACKED_SITE_ENTRIES) +
           (dirac_has_stencil(op) ? field_bytes(op, SINGLE, stencil_blocks_shape(parts)) : 0);
}

struct usage dirac_ready_usage(const struct dirac *op, bool with_kd)
{
    const int rows = dirac_rows(op);
    const double halos = link_halo_bytes(op) + stencil_links_bytes(op);
    if (with_kd)
        return (struct usage){.held = halos + matrix_bytes(op, rows, CUBE_ROWS)};
    if (!is_dense(op))
        return (struct usage){.held = halos + (op->site.rt ? inverse_bytes(op) : 0)};

    /* Yhat is made from Xinv and its adjoint, and may then be rounded. */
    const double inverse = matrix_bytes(op, rows, rows), held = halos + inverse + link_bytes(op);
    return (struct usage){
        held, held + inverse * (is_fixed_point(dirac_precision(op)) ? 1 + 2 * AXES : 1) +
                  dense_workspace_bytes(op, invert_workspace_bytes(rows), sites_of(op))};
}

/* It has links and halos of its own, and Yhat where that is needed. */
struct usage dirac_within_blocks_usage(const struct dirac *op)
{
    const double stencil = dirac_stencil_pays(op, false) ? stencil_links_bytes(op) : 0;
    const double links = link_bytes(op) + stencil, halos = link_halo_bytes(op);
    const struct usage ready =
        is_dense(op) ? dirac_ready_usage(op, false) : (struct usage){halos, halos};
    const double shared = is_dense(op) ? matrix_bytes(op, dirac_rows(op), dirac_rows(op)) : 0;
    return (struct usage){links + ready.held - shared, links + ready.peak - shared};
}

/* Where A^-1 or K mixes chiralities, W has twice the columns of V, and is made in the arithmetic
 * before it is rounded. X, Y and the two passes' partial sums of X are in the arithmetic too. */
struct usage coarsening_usage(const struct dirac *op, const struct transfer *p,
                              const struct dirac *coarse)
{
    const enum precision precision = dirac_precision(op);
    const bool is_wide = dirac_traits(op)->has_wide_left_vectors,
               rounds = is_fixed_point(precision);
    const int rows = dirac_rows(op), columns = (is_wide ? 2 : 1) * p->vectors;
    const double w = stored_vectors_bytes(op, columns);
    const double unrounded = matrix_bytes(op, rows, p->vectors);
    const double making_w =
        w + (rounds && (is_wide || op->is_doublet) ? (2 + is_wide) * unrounded : 0);
    /* One flavour of V and of W, and on the way there the whole of either in the arithmetic. */
    const double flavours = op->is_doublet ? w + (rounds ? 1.5 * unrounded : 0) : 0;
    const double sums = (1 + 2 * AXES + 2 * site_sum_parts(p)) *
                        matrix_bytes(coarse, dirac_rows(coarse), dirac_rows(coarse));
    const double held = dirac_bytes(coarse);
    return (struct usage){held, fmax(making_w, w + flavours + sums + (rounds ? held : 0))};
}
