/* Block dot products on a GPU.
 *
 * One site's 8 x 8 results are a matrix product, which the fp64 tensor cores do. Lane 4 g + q loads
 * its entries of x_g and y_g straight into the registers that they expect. It ends up with what the
 * site adds to (x_g, y_2q) and (x_g, y_2q+1), and adds that to its four windows (core/window.h).
 * Flushing a window is slow, so there are few warps, each with several sites in flight. A block
 * takes a run of neighbouring sites, so that its reads are contiguous and its windows seldom
 * move. */
#include "cuda/vector.h"

#include "core/block_site.h"
#include "core/matrix8x8.h"
#include "cuda/half_dot.cuh"

/* A warp has TOGETHER sites in flight. */
enum { THREADS = 256, SITE_LANES = 4, TOGETHER = 2, WANTED_BLOCKS = 2 * 132 };

SITE_FN entry_group load_side(const struct block_side *side, bool wilson, int k, int site,
                              struct entry_cursor at)
{
    /* A missing field repeats the last one, and its results are dropped. */
    const void *tile = side->field[min_int(k, side->count - 1)];
    return entries_load(record_of(tile, wilson ? SINGLE : side->precision, site, at.entries), at);
}

/* Each site's shares are two real parts, then two imaginary ones. Sites after `last` repeat it. */
SITE_FN void find_shares(double (*shares)[4], bool wilson, const struct block_args *a, int first,
                         int last)
{
    const int g = threadIdx.x % WARP / SITE_LANES, q = threadIdx.x % SITE_LANES;
    struct entry_cursor at = {0, wilson ? WILSON_ENTRIES : a->entries, q, SITE_LANES};
    FOR_ENTRY_GROUPS(at) {
        entry_group x[TOGETHER], y[TOGETHER];
        UNROLL
        for (int s = 0; s < TOGETHER; s++) {
            x[s] = load_side(&a->x, wilson, g, min_int(first + s, last), at);
            y[s] = load_side(&a->y, wilson, g, min_int(first + s, last), at);
        }
        UNROLL
        for (int k = 0; k < GROUP_ENTRIES * TOGETHER; k++)
            complex_mma(shares[k % TOGETHER], shares[k % TOGETHER] + 2,
                        d_conj(x[k % TOGETHER].entry[k / TOGETHER]),
                        y[k % TOGETHER].entry[k / TOGETHER]);
    }
}

template <bool wilson>
static __global__ void __launch_bounds__(THREADS, 2)
    block_dot_kernel(const __grid_constant__ struct block_args args, int run)
{
    const struct block_args *a = &args;
    const int g = threadIdx.x % WARP / SITE_LANES, q = threadIdx.x % SITE_LANES;
    const int end = min_int((blockIdx.x + 1) * run, (int)a->sites);
    struct window windows[4] = {};
    for (int first = blockIdx.x * run + threadIdx.x / WARP * TOGETHER; first < end;
         first += THREADS / WARP * TOGETHER) {
        double shares[TOGETHER][4] = {};
        find_shares(shares, wilson, a, first, end - 1);
        UNROLL
        for (int k = 0; k < 4 * TOGETHER; k++) {
            const int j = 2 * q + k % 2, imaginary = k / 2 % 2;
            const bool wanted = first + k / 4 < end && g < a->x.count && j < a->y.count &&
                                !(a->real_only && imaginary);
            window_add(&windows[k % 4], block_sum(a, g, j, imaginary),
                       wanted ? shares[k / 4][k % 4] : 0);
        }
        if (a->copy[g])
            block_copy(a, g, first, min_int(TOGETHER, end - first), q, SITE_LANES);
    }
    UNROLL
    for (int k = 0; k < 4; k++)
        window_flush(windows[k], block_sum(a, g, 2 * q + k % 2, k / 2));
}

void VARIANT(block_dot)(const void *args, void *stream_pointer)
{
    const struct block_args *a = (const struct block_args *)args;
    const cudaStream_t stream = (cudaStream_t)stream_pointer;
    if (block_sums_to_clear(a))
        cudaMemsetAsync(a->words, 0, block_sums_to_clear(a), stream);
    if (suits_half_dot(a))
        return launch_half_dot(a, stream);
    const int step = THREADS / WARP * TOGETHER;
    const int run =
        step * min_int(ceil_div((int)a->sites, WANTED_BLOCKS * step), WINDOW_TERMS / TOGETHER);
    const auto kernel =
        block_is_single_wilson(a) ? block_dot_kernel<true> : block_dot_kernel<false>;
    kernel<<<ceil_div((int)a->sites, run), THREADS, 0, stream>>>(*a, run);
}
