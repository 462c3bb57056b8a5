/* The kernel between a tile and a host's array, in either direction. Lanes share a site. */
#ifndef CORE_KERNELS_ARRAY_H
#define CORE_KERNELS_ARRAY_H

#include "core/kernels/pack.h"

/* Sites 2k and 2k + 1 of any box differ in parity, so halving counts those of one. */
SITE_FN int64_t array_position(const struct array_args *a, int64_t site, struct point p)
{
    if (a->index)
        return a->index[site];
    const struct point e = a->box.extent;
    const struct point swapped = {{p.x[2], p.x[1], p.x[0], p.x[3]}},
                       within = {{e.x[2], e.x[1], e.x[0], e.x[3]}};
    return (a->sites_before + (a->z_fastest ? index_of(swapped, within) : site)) >> a->halved;
}

/* Where real number k of a column is, if its complex numbers are `step` apart. */
SITE_FN int real_offset(int k, int step)
{
    return (k >> 1) * 2 * step + (k & 1);
}

SITE_FN double blended(const struct array_args *a, const char *column, enum precision precision,
                       int step, int k)
{
    if (!a->blends)
        return any_real(column, precision, 0, real_offset(k, step));
    const struct blend *blend = &a->blends[k];
    double sum = 0;
    for (int j = 0; j < blend->terms; j++)
        sum += blend->weight[j] * any_real(column, precision, 0, real_offset(blend->from[j], step));
    return sum;
}

SHARED_FN int64_t array_items(const struct array_args *a)
{
    return volume(a->box.extent) * lanes_for(a->reals);
}

SITE_FN void array_item(const struct array_args *a, int64_t item)
{
    const int lanes = lanes_for(a->reals);
    const int64_t site = item / lanes;
    const struct point p = point_at(site, a->box.extent);
    if (!is_among(a->sites, &a->box, p))
        return;
    const enum precision precision = a->array_precision == DOUBLE ? DOUBLE : SINGLE;
    char *theirs =
        (char *)a->array + (size_t)(array_position(a, site, p) - a->first) * a->site_bytes;
    real *ours = (real *)a->tile + 2 * (site * a->tile_entries + a->first_entry);
    for (int column = 0; column < a->columns; column++) {
        for (int k = (int)(item % lanes); k < a->reals; k += lanes) {
            if (a->imports)
                ours[real_offset(k, a->entry_step)] =
                    (real)(a->factor * blended(a, theirs, precision, a->columns, k));
            else
                store_host_real(theirs, precision, real_offset(k, a->columns),
                                (real)blended(a, (char *)ours, STORED_PRECISION, a->entry_step, k));
        }
        theirs += entry_bytes(precision);
        ours += 2;
    }
}

#endif
