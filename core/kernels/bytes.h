/* Kernels that treat records as bytes: zero, retile, checkerboard, regroup and cut. */
#ifndef CORE_KERNELS_BYTES_H
#define CORE_KERNELS_BYTES_H

#include "core/args.h"

/* A GPU's threads take eight words each, in turn, and a CPU all at once. */
SHARED_FN int64_t zero_items(const struct zero_args *a)
{
    return WARP == 1 ? 1 : (a->words + 7) / 8;
}

SITE_FN void zero_item(const struct zero_args *a, int64_t item)
{
    for (int64_t word = item; word < a->words; word += zero_items(a))
        ((uint32_t *)a->out)[word] = 0;
}

/* The sites that are contiguous on both sides: along x, and on through every axis that is whole. */
SHARED_FN int64_t retile_run(const struct retile_args *a)
{
    int64_t sites = a->extent.x[0];
    for (int mu = 0; mu < AXES - 1 && a->extent.x[mu] == a->from.within.x[mu] &&
                     a->extent.x[mu] == a->to.within.x[mu];
         mu++)
        sites *= a->extent.x[mu + 1];
    return sites;
}

/* A CPU copies a run at once. On a GPU each warp takes a segment of it. */
SHARED_FN size_t segment_bytes(void)
{
    return WARP == 1 ? SIZE_MAX / 2 : 6 * 16 * WARP;
}

SHARED_FN int64_t retile_segments(const struct retile_args *a)
{
    return (int64_t)((retile_run(a) * a->record_bytes + segment_bytes() - 1) / segment_bytes());
}

SHARED_FN int64_t retile_items(const struct retile_args *a)
{
    return volume(a->extent) / retile_run(a) * retile_segments(a) * WARP;
}

SITE_FN void retile_item(const struct retile_args *a, int64_t item)
{
    const uint32_t warp = (uint32_t)(item / WARP), segments = (uint32_t)retile_segments(a);
    const struct point p = point_at(warp / segments * retile_run(a), a->extent);
    const size_t from = (size_t)index_of(point_add(p, a->from.offset), a->from.within);
    const size_t to = (size_t)index_of(point_add(p, a->to.offset), a->to.within);
    const size_t offset = warp % segments * segment_bytes(),
                 remaining = retile_run(a) * a->record_bytes - offset;
    copy_bytes((char *)a->out + to * a->record_bytes + offset,
               (const char *)a->in + from * a->record_bytes + offset,
               remaining < segment_bytes() ? remaining : segment_bytes(), (int)(item % WARP), WARP);
}

SHARED_FN int64_t checkerboard_items(const struct checkerboard_args *a)
{
    return volume(a->box.extent) / 2 * copy_lanes(a->record_bytes);
}

SITE_FN void checkerboard_item(const struct checkerboard_args *a, int64_t item)
{
    const int lanes = copy_lanes(a->record_bytes);
    const int64_t half = item / lanes;
    const int64_t whole = index_of(held_point(&a->box, a->sites, half), a->box.extent);
    copy_bytes((char *)a->out + (a->selects ? half : whole) * a->record_bytes,
               (const char *)a->in + (a->selects ? whole : half) * a->record_bytes, a->record_bytes,
               (int)(item % lanes), lanes);
}

SHARED_FN int regroup_links(const struct regroup_args *a)
{
    return a->pairs ? 2 * AXES : AXES;
}

SHARED_FN int64_t regroup_items(const struct regroup_args *a)
{
    return volume(a->box.extent) * regroup_links(a);
}

SITE_FN void regroup_item(const struct regroup_args *a, int64_t item)
{
    const int links = regroup_links(a), link = (int)(item % links), mu = a->pairs ? link / 2 : link;
    const struct point p = point_at(item / links, a->box.extent);
    const int steps = a->pairs ? -(link % 2) : !parity_of(&a->box, p);
    const char *site = (const char *)neighbour(&a->in, a->box.extent, p, mu, steps,
                                               (3 * AXES - links) * a->link_bytes);
    copy_bytes((char *)a->out + item * a->link_bytes,
               site + (a->pairs ? mu : 2 * mu + steps) * a->link_bytes, a->link_bytes, 0, 1);
}

SHARED_FN int64_t cut_items(const struct cut_args *a)
{
    return volume(a->box.extent) * a->links * copy_lanes(a->link_bytes);
}

SITE_FN void cut_item(const struct cut_args *a, int64_t item)
{
    const int lanes = copy_lanes(a->link_bytes), lane = (int)(item % lanes);
    const int64_t link = item / lanes;
    const int mu = (int)(link % a->links) % AXES, length = along(a->block, mu);
    const struct point p = point_add(point_at(link / a->links, a->box.extent), a->box.origin);
    char *out = (char *)a->out + link * a->link_bytes;
    if (along(p, mu) % length + a->reach < length) {
        copy_bytes(out, (const char *)a->in + link * a->link_bytes, a->link_bytes, lane, lanes);
        return;
    }
    for (size_t word = lane; word < a->link_bytes / sizeof(uint32_t); word += lanes)
        ((uint32_t *)out)[word] = 0;
}

#endif
