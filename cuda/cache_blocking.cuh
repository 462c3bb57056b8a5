/* The order in which a hop's thread blocks take the sites of a tile.
 *
 * A site needs its neighbours in time, and three time slices of a large tile do not fit in the L2
 * cache. So the tile is cut into ranges of a few z, and each range goes through all times before
 * the next begins. */
#ifndef CUDA_CACHE_BLOCKING_CUH
#define CUDA_CACHE_BLOCKING_CUH

#include "core/kernels/hop.h"

/* The thread blocks in one time slice of a range of z, and in one of the whole tile; and the number
 * of time slices. */
struct block_order {
    unsigned z_range, time_slice, times;
};

static struct block_order block_order_for(const struct hop_args *a, int threads)
{
    const double room = 12 << 20;
    const int depth = a->op.box.extent.x[2], times = a->op.box.extent.x[3];
    const int64_t items = hop_items(a), plane = items / times / depth;
    const unsigned blocks = (unsigned)((items + threads - 1) / threads);
    if (a->overlap.exterior)
        return {blocks, blocks, 1};
    const int rows = site_rows(a->op.family, a->op.half_rows);
    const double slot_bytes =
        2.0 * rows * a->columns * sizeof(cplx) + 8 * stored_bytes(LINK_ENTRIES);
    const double plane_bytes = slot_bytes * held_slots(&a->op.box, hop_held(a)) / times / depth;
    for (int planes = (int)fmin(depth, room / plane_bytes); planes > 1; planes--)
        if (depth % planes == 0 && plane * planes % threads == 0)
            return {(unsigned)(plane * planes / threads), blocks / times, (unsigned)times};
    return {blocks, blocks, 1};
}

SITE_FN int64_t item_in_order(struct block_order s)
{
    const unsigned turn = blockIdx.x / s.z_range;
    const unsigned block =
        turn % s.times * s.time_slice + turn / s.times * s.z_range + blockIdx.x % s.z_range;
    return (int64_t)block * blockDim.x + threadIdx.x;
}

#endif
