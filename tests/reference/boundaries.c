/* M is projected on the slices where quarks live, whatever its links are elsewhere. */
#include "boundaries.h"

#include "operators.h"

ref_field ref_on_slices(int first, int last, ref_field f)
{
    ref_field weight = ref_zero(f.dims, 1, 1);
    for (size_t site = 0; site < ref_volume(f.dims); site++) {
        const int t = ref_position(f.dims, site).at[3];
        weight.values[site] = t >= first && t <= last;
    }
    return ref_weighted(weight, f);
}

ref_field ref_opened(ref_field links)
{
    const int last = links.dims.at[3] - 1;
    ref_field opened = ref_copy(links);
    ref_add_layer(opened, 3, -1, ref_on_slices(last, last, ref_layer(links, 3)));
    return opened;
}

ref_field ref_with_boundary_values(ref_field links, int time, const double phi[2])
{
    const double angles[3] = {phi[0], phi[1], -phi[0] - phi[1]};
    ref_field fixed = ref_copy(links);
    for (int axis = 0; axis < 3; axis++) {
        ref_field values = ref_zero(links.dims, 3, 3);
        for (size_t site = 0; site < ref_volume(links.dims); site++)
            for (int j = 0; j < 3; j++)
                *ref_entry(values, site, j, j) = cexp(I * angles[j] / links.dims.at[axis]);
        ref_add_layer(fixed, axis, -1, ref_on_slices(time, time, ref_layer(links, axis)));
        ref_add_layer(fixed, axis, 1, ref_on_slices(time, time, values));
    }
    return fixed;
}

/* The slice beyond the last is slice 0 of the periodic lattice, which only the last one's term may
 * see changed. */
ref_field ref_sf_clover_term(ref_field links, const double phi[2], double spatial, double temporal)
{
    const int last = links.dims.at[3] - 1;
    ref_field closed = ref_with_boundary_values(links, 0, phi);
    return ref_sum(ref_on_slices(0, last - 1, ref_clover_term(links, spatial, temporal)), 1,
                   ref_on_slices(last, last, ref_clover_term(closed, spatial, temporal)));
}

ref_stencil ref_between_boundaries(const ref_stencil *m, int last, double cf, double cf_prime,
                                   double twist)
{
    const ref_field one = ref_identity(m->site.dims, 12), inside = ref_on_slices(1, last, one);
    ref_stencil bounded = *m;
    bounded.site = ref_sum(one, I * twist, ref_gamma5(one.dims, 12));
    ref_add(bounded.site, 1, ref_on_slices(1, last, ref_sum(m->site, -1, bounded.site)));
    ref_add(bounded.site, 2 * m->kappa * (cf - 1), ref_on_slices(1, 1, one));
    ref_add(bounded.site, 2 * m->kappa * (cf_prime - 1), ref_on_slices(last, last, one));
    for (int h = 0; h < m->hops; h++) {
        const ref_hop *hop = &m->hop[h];
        bounded.hop[h].matrix = ref_product(ref_on_slices(1, last, hop->matrix),
                                            ref_shifted(inside, hop->axis, hop->step));
    }
    return bounded;
}
