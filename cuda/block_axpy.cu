/* Block updates on a GPU: a thread for each item. */
#include "cuda/vector.h"

#include "core/kernels/block_axpy.h"

enum { AXPY_THREADS = 128 };

static __global__ void __launch_bounds__(AXPY_THREADS)
    block_axpy_kernel(const __grid_constant__ struct block_args args, int64_t items)
{
    const int64_t item = (int64_t)blockIdx.x * AXPY_THREADS + threadIdx.x;
    if (item < items)
        block_axpy_item(&args, item);
}

void VARIANT(block_axpy)(const void *shared, void *stream)
{
    const struct block_args *args = (const struct block_args *)shared;
    const int64_t items = block_axpy_items(args);
    const unsigned blocks = (unsigned)((items + AXPY_THREADS - 1) / AXPY_THREADS);
    block_axpy_kernel<<<blocks, AXPY_THREADS, 0, (cudaStream_t)stream>>>(*args, items);
}
