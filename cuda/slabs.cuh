/* The order in which a hop's blocks take the sites of a tile.
 *
 * Three time slices of a large tile outgrow the L2 cache. So a slab of a few planes of z goes
 * through all times before the next begins. */
#ifndef CUDA_SLABS_CUH
#define CUDA_SLABS_CUH

#include "core/kernels/hop.h"

/* Blocks for one time of a slab, and of the whole tile. */
struct slabs {
    unsigned slab, slice, times;
};

static struct slabs slabs_for(const struct hop_args *a, int threads)
{
    const double room = 8 << 20;
    const int depth = a->op.box.extent.x[2], times = a->op.box.extent.x[3];
    const int64_t items = hop_items(a), plane = items / times / depth;
    const unsigned blocks = (unsigned)((items + threads - 1) / threads);
    const int rows = site_rows(a->op.family, a->op.half_rows);
    const double slot_bytes =
        2.0 * rows * a->columns * sizeof(cplx) + 8 * stored_bytes(LINK_ENTRIES);
    const double plane_bytes = slot_bytes * held_slots(&a->op.box, hop_held(a)) / times / depth;
    for (int planes = (int)fmin(depth, room / plane_bytes); planes > 1; planes--)
        if (depth % planes == 0 && plane * planes % threads == 0)
            return {(unsigned)(plane * planes / threads), blocks / times, (unsigned)times};
    return {blocks, blocks, 1};
}

SITE_FN int64_t item_in_slabs(struct slabs s)
{
    const unsigned turn = blockIdx.x / s.slab;
    const unsigned block = turn % s.times * s.slice + turn / s.times * s.slab + blockIdx.x % s.slab;
    return (int64_t)block * blockDim.x + threadIdx.x;
}

#endif
