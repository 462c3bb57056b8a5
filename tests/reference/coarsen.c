/* W^+ M P term by term: both directions of every link are computed, and no symmetry is used. */
#include "coarsen.h"

/* 1 on the sites from which the hop goes through a face of their aggregate, else 0. */
static ref_field leaves_aggregate(const ref_hop *hop, ref_coords block)
{
    ref_field mask = ref_zero(hop->matrix.dims, 1, 1);
    int length = block.at[hop->axis];
    for (size_t site = 0; site < ref_volume(mask.dims); site++) {
        int target = ref_position(mask.dims, site).at[hop->axis] % length + hop->step;
        mask.values[site] = target < 0 || target >= length;
    }
    return mask;
}

/* `coupling` multiplies the neighbour along the hop. It is -kappa Y[4 + mu](x) going forward, and
 * -kappa Y[mu](x - mu)^+ going backward. */
static void add_link(ref_field y, double kappa, const ref_hop *hop, ref_field coupling)
{
    if (hop->step > 0)
        ref_add_layer(y, 4 + hop->axis, -1 / kappa, coupling);
    else
        ref_add_layer(y, hop->axis, -1 / kappa, ref_adjoint(ref_shifted(coupling, hop->axis, 1)));
}

ref_coarse ref_coarsen(const ref_stencil *m, ref_transfer w, ref_transfer p)
{
    int order = p.columns.columns;
    ref_field y = ref_zero(ref_coarse_dims(m->site.dims, p.block), 8 * order, order);
    ref_field staying = ref_product(m->site, p.columns);
    for (const ref_hop *hop = m->hop; hop < m->hop + m->hops; hop++) {
        size_t mark = ref_mark();
        ref_field hopped = ref_apply_hop(hop, p.columns);
        ref_field leaving = ref_weighted(leaves_aggregate(hop, p.block), hopped);
        ref_add(staying, 1, ref_sum(hopped, -1, leaving));
        add_link(y, m->kappa, hop, ref_restrict(w, leaving));
        ref_release(mark);
    }
    return (ref_coarse){ref_restrict(w, staying), y};
}

ref_field ref_yhat(ref_coarse coarse)
{
    ref_field inverse = ref_inverse(coarse.x);
    ref_field yhat = ref_zero(coarse.y.dims, coarse.y.rows, coarse.y.columns);
    for (int mu = 0; mu < 4; mu++) {
        ref_field ahead = ref_adjoint(ref_shifted(inverse, mu, 1));
        ref_add_layer(yhat, mu, 1, ref_product(ref_layer(coarse.y, mu), ahead));
        ref_add_layer(yhat, 4 + mu, 1, ref_product(inverse, ref_layer(coarse.y, 4 + mu)));
    }
    return yhat;
}

/* The transfer that only renumbers: the 16 sites of a cube become 48 components of one. */
static ref_transfer cube_components(ref_coords dims)
{
    ref_transfer cubes = {XYZT(2, 2, 2, 2), ref_zero(dims, 3, 48)};
    for (size_t site = 0; site < ref_volume(dims); site++) {
        int corner = (int)ref_site(cubes.block, ref_position(dims, site));
        for (int colour = 0; colour < 3; colour++)
            *ref_entry(cubes.columns, site, colour, 3 * corner + colour) = 1;
    }
    return cubes;
}

/* The mass and the one-link hops inside a cube are the X of that transfer. */
ref_field ref_kahler_dirac(const ref_stencil *m, ref_field psi)
{
    ref_transfer cubes = cube_components(psi.dims);
    ref_stencil one_link = ref_truncated(m, cubes.block);
    ref_field k = ref_inverse(ref_coarsen(&one_link, cubes, cubes).x);
    return ref_prolong(cubes, ref_product(k, ref_restrict(cubes, psi)));
}
