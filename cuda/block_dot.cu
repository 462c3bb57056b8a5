/* Block dot products on a GPU.
 *
 * One site's 8 x 8 results are a matrix product, which the fp64 tensor cores do. Lane 4 g + q loads
 * its chunks of x_g and y_g straight into their operand layout, and ends up with the site's share
 * of (x_g, y_2q) and (x_g, y_2q+1), which it adds to its four windows. A warp takes a run of
 * neighbouring sites, so that its windows seldom move. */
#include "cuda/vector.h"

#include "core/block_site.h"
#include "cuda/tensor.cuh"

enum { THREADS = 128, SITE_LANES = 4, WANTED_WARPS = 132 * 24, LEAST_RUN = 8 };

SITE_FN chunk load_side(const struct block_args *a, const struct block_side *side, bool all_single,
                        int k, int64_t site, struct cursor at)
{
    at.entries = k < side->count ? at.entries : 0;
    const void *tile = side->field[min_int(k, side->count - 1)];
    return chunk_load(record_of(tile, all_single ? SINGLE : side->precision, site, a->entries), at);
}

template <bool all_single>
static __global__ void __launch_bounds__(THREADS, 6)
    block_dot_kernel(const __grid_constant__ struct block_args args, int run)
{
    const struct block_args *a = &args;
    const int g = threadIdx.x % WARP / SITE_LANES, q = threadIdx.x % SITE_LANES;
    const int64_t first = (int64_t)(blockIdx.x * THREADS + threadIdx.x) / WARP * run;
    const auto is_wanted = [&](int k) {
        return g < a->x.count && 2 * q + k % 2 < a->y.count && !(a->real_only && k / 2);
    };
    struct window windows[4] = {};
    for (int64_t site = first; site < first + run && site < a->sites; site++) {
        double shares[4] = {}; /* two real parts, then two imaginary ones */
        for (int entry = 0; entry < a->entries; entry += CHUNK_ENTRIES * SITE_LANES) {
            const struct cursor at = {entry + q, a->entries, q, SITE_LANES};
            const chunk x = load_side(a, &a->x, all_single, g, site, at);
            const chunk y = load_side(a, &a->y, all_single, g, site, at);
            FOR_CHUNK_ENTRIES(k)
                add_conjugate_product(shares, x.entry[k], y.entry[k]);
        }
        UNROLL
        for (int k = 0; k < 4; k++)
            window_add(&windows[k], block_sum(a, g, 2 * q + k % 2, k / 2),
                       is_wanted(k) ? shares[k] : 0);
        if (a->copy[g])
            block_copy(a, g, site, q, SITE_LANES);
    }
    UNROLL
    for (int k = 0; k < 4; k++)
        window_flush(windows[k], block_sum(a, g, 2 * q + k % 2, k / 2));
}

void VARIANT(block_dot)(const void *args, void *stream_pointer)
{
    const struct block_args *a = (const struct block_args *)args;
    const cudaStream_t stream = (cudaStream_t)stream_pointer;
    const int run =
        min_int(max_int(ceil_div((int)a->sites, WANTED_WARPS), LEAST_RUN), WINDOW_TERMS);
    const int blocks = ceil_div(ceil_div((int)a->sites, run), THREADS / WARP);
    if (block_sums_to_clear(a))
        cudaMemsetAsync(a->words, 0, block_sums_to_clear(a), stream);
    const bool all_single = a->x.precision == SINGLE && a->y.precision == SINGLE;
    (all_single ? block_dot_kernel<true>
                : block_dot_kernel<false>)<<<blocks, THREADS, 0, stream>>>(*a, run);
}
