/* The av kernel on a GPU. codelets/av.c has the formula.
 *
 * A thread takes one group of rows of a site and every 32nd column. Where the result is rounded to
 * fixed point, a warp takes a site. */
#ifndef CUDA_AV_CUH
#define CUDA_AV_CUH

#include "core/kernels/av.h"
#include "cuda/half_rounding.cuh"
#include "cuda/launches.cuh"

/* Without a limit av would get the registers of the clover inversion, which it seldom runs. */
ITEM_KERNEL(av, 5)

enum { KD_COLUMNS = 4 };

/* K on a wide batch. A thread takes four columns, which share its loads of K. */
static __global__ void __launch_bounds__(ITEM_THREADS)
    kd_batch_kernel(const __grid_constant__ struct av_args args, int64_t items, int lanes)
{
    const struct av_args *a = &args;
    const int64_t item = (int64_t)blockIdx.x * ITEM_THREADS + threadIdx.x;
    if (item >= items)
        return;
    const int site = (int)(item / lanes), lane = (int)(item % lanes), n = a->columns;
    const struct point p = point_at(site, a->op.box.extent);
    strip sums[KD_COLUMNS][STAGGERED_ROWS] = {};
    for (int corner = 0; corner < CUBE_SITES; corner++) {
        const int64_t other = index_of(in_same_cube(p, corner), a->op.box.extent);
        const struct matrix k = kd_block(a, site, p, other, corner);
        UNROLL
        for (int j = 0; j < KD_COLUMNS; j++)
            staggered_add_hop(sums[j], 1, k,
                              spinor_at(a->in, plain_format(STAGGERED_ROWS, n, false), other),
                              min_int(lane + j * lanes, n - 1));
    }
    const struct spinor out = spinor_at(a->out, plain_format(STAGGERED_ROWS, n, false), site);
    UNROLL
    for (int j = 0; j < KD_COLUMNS; j++)
        if (lane + j * lanes < n)
            strips_store(spinor_entry(out, 0, lane + j * lanes), n, sums[j], STAGGERED_ROWS,
                         STAGGERED_ROWS, 1);
}

#if STORAGE == 2
/* As av_round, where a lane has one column and can keep it while the warp finds the scale. */
static __global__ void __launch_bounds__(ITEM_THREADS, 6)
    av_round_kernel(const __grid_constant__ struct av_args args, int64_t items)
{
    const struct av_args *a = &args;
    const int64_t item = (int64_t)blockIdx.x * ITEM_THREADS + threadIdx.x, site = item / WARP;
    if (item >= items)
        return;
    const int n = a->columns, column = min_int(item % WARP, n - 1);
    const void *in = half_spinor_at(a->in, n, site).record;
    strip v[WILSON_ROWS];
    half_spinor_integers(v, in, n, column);
    UNROLL
    for (int chirality = 0; chirality < 2; chirality++) {
        const cplx *block = (const cplx *)WIDE(inverse_block(&a->op, a->inverse, site, chirality));
        __builtin_assume(block != NULL);
        wilson_invert(&a->op, 0, block, chirality, a->form.dagger, v + chirality * WILSON_HALF);
    }
    const struct half_rounding rounding =
        half_rounding_for(__reduce_max_sync(~0u, peak_of(v, WILSON_ROWS)));
    uint32_t *out = (uint32_t *)half_spinor_at(a->out, n, site).record;
    UNROLL
    for (int r = 0; r < WILSON_ROWS && item % WARP < n; r++)
        out[r * n + column] = rounded_pair(v[r], rounding.units);
    if (item % WARP == 0)
        half_store_scale(out, WILSON_ROWS * n, rounding.scale * half_spinor_scale(in, false, n));
}
#endif

static void run_av(const void *shared, void *stream)
{
    const struct av_args *a = (const struct av_args *)shared;
    const bool is_kd_batch = a->form.kd && !a->form.wide && !a->form.rounds &&
                             a->form.sites == ALL_SITES && a->columns >= 2 * KD_COLUMNS;
    const int lanes = ceil_div(a->columns, KD_COLUMNS);
    const int64_t items = is_kd_batch ? volume(a->op.box.extent) * lanes : av_items(a);
    const unsigned blocks = (unsigned)((items + ITEM_THREADS - 1) / ITEM_THREADS);
#if STORAGE == 2
    if (a->form.rounds && a->inverse && a->columns <= WARP) {
        av_round_kernel<<<blocks, ITEM_THREADS, 0, (cudaStream_t)stream>>>(*a, items);
        return;
    }
#endif
    if (is_kd_batch)
        kd_batch_kernel<<<blocks, ITEM_THREADS, 0, (cudaStream_t)stream>>>(*a, items, lanes);
    else
        av_kernel<<<blocks, ITEM_THREADS, 0, (cudaStream_t)stream>>>(*a, items);
}

#endif
