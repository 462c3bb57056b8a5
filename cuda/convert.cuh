/* The convert kernel on a GPU, convert_kernel. codelets/convert.c has the formula.
 *
 * A warp takes a large matrix, and four threads a small one. Between them they find its scale. */
#ifndef CUDA_CONVERT_CUH
#define CUDA_CONVERT_CUH

#include "core/kernels/convert.h"
#include "cuda/launches.cuh"

ITEM_KERNEL(convert, 1)

enum { MATRIX_THREADS = 256, MOST_HELD_ENTRIES = 9 };

/* Rounds a coarse matrix in single precision to fixed point. A whole block takes it, and so can
 * keep it in registers while it finds the scale. */
static __global__ void __launch_bounds__(MATRIX_THREADS)
    convert_matrix_kernel(const __grid_constant__ struct convert_args args)
{
    __shared__ unsigned block_peak;
    const int entries = args.shape.rows * args.shape.columns;
    const float2 *in = (const float2 *)args.in + (size_t)blockIdx.x * entries;
    char *out = (char *)args.out + (size_t)blockIdx.x * stored_bytes(entries);
    float2 held[MOST_HELD_ENTRIES];
    if (threadIdx.x == 0)
        block_peak = 0;
    unsigned peak = 0; /* as bits, which are ordered as sizes are, with NaN last */
    __syncthreads();
    UNROLL
    for (int k = 0; k < MOST_HELD_ENTRIES; k++) {
        held[k] = in[min_int(k * MATRIX_THREADS + threadIdx.x, entries - 1)];
        peak = max(peak, max(__float_as_uint(fabsf(held[k].x)), __float_as_uint(fabsf(held[k].y))));
    }
    peak = __reduce_max_sync(~0u, peak);
    if (threadIdx.x % WARP == 0)
        atomicMax(&block_peak, peak);
    __syncthreads();
    const double units =
        store_scale_for(out, entries, __uint_as_float(block_peak), threadIdx.x == 0);
    UNROLL
    for (int k = 0; k < MOST_HELD_ENTRIES; k++)
        if (k * MATRIX_THREADS + (int)threadIdx.x < entries)
            ((stored *)out)[k * MATRIX_THREADS + threadIdx.x] = {stored_from(held[k].x, units),
                                                                 stored_from(held[k].y, units)};
}

static void run_convert(const void *shared, void *stream)
{
    const struct convert_args *a = (const struct convert_args *)shared;
    const int entries = a->shape.rows * a->shape.columns;
    const int64_t items = convert_items(a);
    if (is_fixed_point(STORED_PRECISION) && a->in_precision == SINGLE && !a->faults.word &&
        !a->underflows.word && entries > 4 * MATRIX_THREADS &&
        entries <= MOST_HELD_ENTRIES * MATRIX_THREADS)
        convert_matrix_kernel<<<(unsigned)(items / WARP), MATRIX_THREADS, 0,
                                (cudaStream_t)stream>>>(*a);
    else
        convert_kernel<<<(unsigned)((items + ITEM_THREADS - 1) / ITEM_THREADS), ITEM_THREADS, 0,
                         (cudaStream_t)stream>>>(*a, items);
}

#endif
