/* The vector operations on a GPU.
 *
 * A warp takes its sites in a few rounds, and each lane keeps the shares of one of them. The warp
 * then adds those exactly, a limb at a time, into its block's sums in shared memory, and the block
 * adds the few limbs that are not zero to the tile's. */
#include "cuda/vector.h"

#include "core/kernels/total.h"
#include "core/vector_site.h"

enum { THREADS = 256, MAX_ROUNDS = 4 };

SITE_FN void warp_sum_add(tally_word *words, double term)
{
    const struct digits d = digits_of(term);
    const int first = __reduce_min_sync(~0u, term != 0 ? d.first : (int)SUM_WORDS);
    const int end = __reduce_max_sync(~0u, term != 0 ? d.first + 3 : 0);
    for (int k = first; k < end; k++) {
        const int place = k - d.first;
        const tally_word digit = place == 0   ? d.digit[0]
                                 : place == 1 ? d.digit[1]
                                 : place == 2 ? d.digit[2]
                                              : 0;
        /* The hardware adds 32 bits across a warp, so a digit goes in two halves. */
        const tally_word sum = __reduce_add_sync(~0u, (int)(digit & 0xFFFF)) +
                               (tally_word)__reduce_add_sync(~0u, (int)(digit >> 16)) * 0x10000;
        if (threadIdx.x % WARP == 0 && sum != 0)
            tally_add(&words[k], sum);
    }
}

SITE_FN void run_block(struct recipe r, bool all_single, const struct vector_args *a, int lane_bits)
{
    __shared__ tally_word words[MAX_RESULTS * RESULT_WORDS];
    for (int k = threadIdx.x; k < r.results * RESULT_WORDS; k += THREADS)
        words[k] = 0;

    const struct weights w = weights_of(r, a);
    const int lanes = 1 << lane_bits, lane = threadIdx.x & (lanes - 1),
              rounds = min_int(lanes, MAX_ROUNDS);
    double kept[MAX_SUMS] = {};
    for (int round = 0; round < rounds; round++) {
        const int64_t site =
            (((int64_t)blockIdx.x * rounds + round) * THREADS + threadIdx.x) >> lane_bits;
        const struct cursor at = {0, site < a->sites ? a->entries : 0, lane, lanes};
        double shares[MAX_SUMS];
        vector_site(r, all_single, a, w, site < a->sites ? site : 0, at, shares);
        UNROLL
        for (int s = 0; s < MAX_SUMS; s++)
            kept[s] = lane == round && site < a->sites ? shares[s] : kept[s];
    }
    if (r.results == 0)
        return;
    __syncthreads();
    UNROLL
    for (int s = 0; s < MAX_SUMS; s++)
        if (recipe_has_sum(r, s))
            warp_sum_add(words + s * SUM_WORDS, kept[s]);
    __syncthreads();
    for (int k = threadIdx.x; k < r.results * RESULT_WORDS; k += THREADS)
        if (words[k])
            tally_add(&a->total.words[k], words[k]);
}

#define DEFINE_KERNEL(name, ...)                                                                   \
    template <bool all_single>                                                                     \
    static __global__ void __launch_bounds__(THREADS)                                              \
        vector_##name(const __grid_constant__ struct vector_args args, int lane_bits)              \
    {                                                                                              \
        run_block(RECIPE(name, __VA_ARGS__), all_single, &args, lane_bits);                        \
    }
VECTOR_OPS(DEFINE_KERNEL)

static __global__ void results_kernel(const __grid_constant__ struct total_args args)
{
    total_item(&args, threadIdx.x);
}

void VARIANT(vector)(const void *args, void *stream_pointer)
{
#define KERNEL_ROW(name, ...)                                                                      \
    {RECIPE(name, __VA_ARGS__), {vector_##name<false>, vector_##name<true>}},
    static const struct {
        struct recipe recipe;
        void (*kernel[2])(struct vector_args, int);
    } rows[] = {VECTOR_OPS(KERNEL_ROW)};
    const struct vector_args *a = (const struct vector_args *)args;
    const cudaStream_t stream = (cudaStream_t)stream_pointer;
    const int sums = (int)total_items(&a->total), lanes = chunk_lanes(a->entries);
    const int block_sites = THREADS / lanes * min_int(lanes, MAX_ROUNDS);

    if (a->total.words)
        cudaMemsetAsync(a->total.words, 0, sums * SUM_WORDS * sizeof(tally_word), stream);
    rows[a->op].kernel[is_all_single(
        rows[a->op].recipe, a)]<<<ceil_div((int)a->sites, block_sites), THREADS, 0, stream>>>(
        *a, __builtin_ctz(lanes));
    if (a->total.values)
        results_kernel<<<1, sums, 0, stream>>>(a->total);
}
