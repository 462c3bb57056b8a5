/* The hop kernel on a GPU. Each family is a kernel of its own, so that none pays for another's
 * registers, and a single spinor has others, in which a warp shares its loads. */
#include "cuda/hop.h"

#include "cuda/coarse_hop.cuh"
#include "cuda/staggered_hop.cuh"
#include "cuda/wilson_hop.cuh"

#if STORAGE == 2
#include "cuda/coarse_batch.cuh"
#endif
#if STORAGE == 1 || STORAGE == 2
#include "cuda/stencil_hop.cuh"
#endif

enum { HOP_THREADS = WILSON_THREADS };
static_assert((int)HOP_THREADS == STAGGERED_THREADS);

/* A Wilson batch is bound by the latency of its loads, so it trades registers for a fourth block.
 */
template <enum family family, bool plain>
static __global__ void __launch_bounds__(HOP_THREADS, family == WILSON_FAMILY ? 4 : 0)
    hop_kernel(const __grid_constant__ struct hop_args args, int64_t items,
               struct block_order order)
{
    await_predecessor();
    const int64_t item = item_in_order(order);
    if (item < items)
        hop_item(family, args.columns, plain, &args, item);
}

typedef void items_kernel(struct hop_args, int64_t, struct block_order);

static void launch_items(items_kernel *kernel, const struct hop_args *a, cudaStream_t stream)
{
    const struct block_order order = block_order_for(a, HOP_THREADS);
    launch_early(kernel, {order.time_slice * order.times, HOP_THREADS}, stream, *a, hop_items(a),
                 order);
}

/* These leave the rest of the on-chip memory as L1 cache, which helps more than another block
 * would. */
enum { WILSON_SHARED_PERCENT = 58, STAGGERED_SHARED_PERCENT = 50 };

static void launch_on_one_spinor(items_kernel *kernel, int shared_percent, const struct hop_args *a,
                                 cudaStream_t stream)
{
    cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, shared_percent);
    launch_items(kernel, a, stream);
}

template <bool plain> static void launch(const struct hop_args *a, cudaStream_t stream)
{
#if STORAGE == 1 || STORAGE == 2
    if (a->on_stencil)
        return launch_on_stencil<plain>(a, stream);
#endif
    switch (a->op.family) {
    case WILSON_FAMILY:
        return a->columns == 1
                   ? launch_on_one_spinor(wilson_kernel<plain>, WILSON_SHARED_PERCENT, a, stream)
                   : launch_items(hop_kernel<WILSON_FAMILY, plain>, a, stream);
    case STAGGERED_FAMILY:
        return a->columns == 1 ? launch_on_one_spinor(staggered_kernel<plain>,
                                                      STAGGERED_SHARED_PERCENT, a, stream)
                               : launch_items(hop_kernel<STAGGERED_FAMILY, plain>, a, stream);
    case COARSE_FAMILY:
#if STORAGE == 2
        if (suits_coarse_batch_kernel(a) && a->columns > 1)
            return (a->columns <= PRODUCT_COLUMNS
                        ? launch_coarse_batch<plain, 1>
                        : launch_coarse_batch<plain, MOST_PRODUCTS>)(a, stream);
#endif
        return suits_coarse_kernel(a) ? launch_coarse<plain>(a, stream)
                                      : launch_items(hop_kernel<COARSE_FAMILY, plain>, a, stream);
    }
}

void VARIANT(hop)(const void *shared, void *stream)
{
    const struct hop_args *a = (const struct hop_args *)shared;
    (hop_is_plain(a) ? launch<true> : launch<false>)(a, (cudaStream_t)stream);
}
