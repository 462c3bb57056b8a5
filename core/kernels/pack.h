/* Kernels that treat records as bytes: zero, pack and checkerboard. */
#ifndef CORE_KERNELS_PACK_H
#define CORE_KERNELS_PACK_H

#include "core/args.h"

SHARED_FN int64_t zero_items(const struct zero_args *a)
{
    return a->words;
}

SITE_FN void zero_item(const struct zero_args *a, int64_t word)
{
    ((uint32_t *)a->out)[word] = 0;
}

/* One warp copies each run of sites along x, which is contiguous on both sides. */
SHARED_FN int64_t pack_items(const struct pack_args *a)
{
    return volume(a->extent) / a->extent.x[0] * WARP;
}

SITE_FN void pack_item(const struct pack_args *a, int64_t item)
{
    const struct point p = point_at(item / WARP * a->extent.x[0], a->extent);
    const size_t from = (size_t)index_of(point_add(p, a->from.offset), a->from.within);
    const size_t to = (size_t)index_of(point_add(p, a->to.offset), a->to.within);
    const char *in = (const char *)a->in + from * a->record_bytes;
    char *out = (char *)a->out + to * a->record_bytes;
    const size_t bytes = (size_t)a->extent.x[0] * a->record_bytes;
#ifdef __CUDACC__
    if (a->record_bytes % sizeof(uint4) == 0) {
#pragma unroll 4
        for (size_t k = item % WARP; k < bytes / sizeof(uint4); k += WARP)
            ((uint4 *)out)[k] = ((const uint4 *)in)[k];
    } else {
        for (size_t k = item % WARP; k < bytes / sizeof(uint32_t); k += WARP)
            ((uint32_t *)out)[k] = ((const uint32_t *)in)[k];
    }
#else
    memcpy(out, in, bytes);
#endif
}

SHARED_FN int checkerboard_lanes(const struct checkerboard_args *a)
{
    return min_int(WARP, 8 * ceil_div((int)a->record_bytes, 256));
}

SHARED_FN int64_t checkerboard_items(const struct checkerboard_args *a)
{
    return volume(a->box.extent) / 2 * checkerboard_lanes(a);
}

SITE_FN void checkerboard_item(const struct checkerboard_args *a, int64_t item)
{
    const int lanes = checkerboard_lanes(a);
    const int64_t half = item / lanes, words = (int64_t)(a->record_bytes / sizeof(uint32_t));
    const int parity = parity_of(&a->box, point_at(2 * half, a->box.extent));
    const int64_t whole = 2 * half + !((unsigned)a->sites >> parity & 1);
    const uint32_t *in = (const uint32_t *)a->in + (a->selects ? whole : half) * words;
    uint32_t *out = (uint32_t *)a->out + (a->selects ? half : whole) * words;
    for (int64_t k = item % lanes; k < words; k += lanes)
        out[k] = in[k];
}

#endif
