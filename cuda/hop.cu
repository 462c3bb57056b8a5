/* The hop kernel on a GPU. Each family is a kernel of its own, so that none pays for another's
 * registers, and so is a single spinor, whose loads are then known to be contiguous. */
#include "cuda/hop.h"

#include "cuda/coarse_hop.cuh"
#include "cuda/wilson_hop.cuh"

enum { HOP_THREADS = WILSON_THREADS };

template <enum family family, bool single>
static __global__ void __launch_bounds__(HOP_THREADS)
    hop_kernel(const __grid_constant__ struct hop_args args, int64_t items,
               struct block_order order)
{
    const int64_t item = item_in_order(order);
    if (item < items)
        hop_item(family, single ? 1 : args.columns, &args, item);
}

static void launch_items(void (*kernel)(struct hop_args, int64_t, struct block_order),
                         const struct hop_args *a, cudaStream_t stream)
{
    const struct block_order order = block_order_for(a, HOP_THREADS);
    kernel<<<order.time_slice * order.times, HOP_THREADS, 0, stream>>>(*a, hop_items(a), order);
}

template <enum family family> static void launch(const struct hop_args *a, cudaStream_t stream)
{
    launch_items(a->columns == 1 ? hop_kernel<family, true> : hop_kernel<family, false>, a, stream);
}

static void launch_wilson(const struct hop_args *a, cudaStream_t stream)
{
    if (a->columns > 1)
        return launch_items(hop_kernel<WILSON_FAMILY, false>, a, stream);
    /* The rest of the on-chip memory is L1 cache, which helps more than another block would. */
    cudaFuncSetAttribute(wilson_kernel, cudaFuncAttributePreferredSharedMemoryCarveout, 58);
    launch_items(wilson_kernel, a, stream);
}

void VARIANT(hop)(const void *shared, void *stream)
{
    const struct hop_args *a = (const struct hop_args *)shared;
    switch (a->op.family) {
    case WILSON_FAMILY:
        launch_wilson(a, (cudaStream_t)stream);
        break;
    case STAGGERED_FAMILY:
        launch<STAGGERED_FAMILY>(a, (cudaStream_t)stream);
        break;
    case COARSE_FAMILY:
        if (suits_coarse_kernel(a))
            launch_coarse(a, (cudaStream_t)stream);
        else
            launch_items(hop_kernel<COARSE_FAMILY, false>, a, (cudaStream_t)stream);
        break;
    }
}
