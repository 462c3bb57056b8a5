/* The vector operations on a GPU.
 *
 * A warp takes its sites in a few rounds, and each lane keeps the contributions of one site. The
 * warp adds those exactly, a limb at a time, into its block's sums in shared memory. The block adds
 * the few limbs that are not zero to its worker's sums in global memory. The last block to finish
 * writes those out and resets them to zero, so that a global sum takes one launch. */
#include "cuda/vector.h"

#include "core/vector_site.h"
#include "cuda/early_launch.cuh"

enum { THREADS = 256, MAX_ROUNDS = 4, MOST_BLOCK_GROUPS = 64 };

/* A worker launches its kernels in order, so only one kernel at a time uses its entry. */
static __device__ struct worker_sums {
    tally_word words[MAX_RESULTS * RESULT_WORDS];
    unsigned finished_blocks;
} running_sums[MAX_WORKERS];

/* A word of a block's sum. Only additions of 32 bits are one instruction, across a warp or in
 * shared memory, so a digit goes in two halves of 16. */
struct halved_word {
    int low, high;
};

SITE_FN void warp_sum_add(struct halved_word *words, double term)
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
        const int low = __reduce_add_sync(~0u, (int)(digit & 0xFFFF)),
                  high = __reduce_add_sync(~0u, (int)(digit >> 16));
        if (threadIdx.x % WARP < 2)
            atomicAdd(threadIdx.x % 2 ? &words[k].high : &words[k].low,
                      threadIdx.x % 2 ? high : low);
    }
}

/* One thread rounds each sum, so it pays to find the few limbs that are in use. */
SITE_FN void finish_kernel(struct op_traits r, const struct vector_args *a, struct worker_sums *all)
{
    __shared__ tally_word words[MAX_RESULTS * RESULT_WORDS];
    __shared__ struct limbs used;
    if (threadIdx.x == 0)
        used = {SUM_LIMBS, 0};
    __syncthreads();
    for (int k = threadIdx.x; k < r.results * RESULT_WORDS; k += THREADS) {
        words[k] = (tally_word)atomicExch((unsigned long long *)&all->words[k], 0);
        if (words[k]) {
            atomicMin(&used.first, k % SUM_WORDS);
            atomicMax(&used.end, min_int(k % SUM_WORDS + 3, SUM_LIMBS));
        }
    }
    __syncthreads();
    if ((int)threadIdx.x < 2 * r.results)
        finish_sum(a, threadIdx.x, words + threadIdx.x * SUM_WORDS, used);
}

SITE_FN void finish_block(struct op_traits r, const struct vector_args *a,
                          const struct halved_word *words)
{
    struct worker_sums *all = &running_sums[a->worker];
    for (int k = threadIdx.x; k < r.results * RESULT_WORDS; k += THREADS)
        if (words[k].low || words[k].high)
            tally_add(&all->words[k], words[k].low + (tally_word)words[k].high * 0x10000);
    __syncthreads();
    bool is_last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicInc(&all->finished_blocks, gridDim.x - 1) == gridDim.x - 1;
        if (is_last)
            __threadfence();
    }
    if (__syncthreads_or(is_last))
        finish_kernel(r, a, all);
}

SHARED_FN int rounds_of(int lanes)
{
    return min_int(lanes, MAX_ROUNDS);
}

/* One warp's part of a group of THREADS / lanes * rounds sites. */
SITE_FN void run_group(struct op_traits r, enum site_format format, const struct vector_args *a,
                       struct weights w, int lanes, int group, struct halved_word *words)
{
    const int lane = threadIdx.x & (lanes - 1), rounds = rounds_of(lanes),
              entries = format_entries(format, a);
    const int first =
        (group * THREADS + threadIdx.x / WARP * WARP) / lanes * rounds + threadIdx.x % WARP / lanes;
    double kept[MAX_SUMS] = {};
    for (int round = 0; round < rounds; round++) {
        const int site = first + round * (WARP / lanes);
        const struct entry_cursor at = {0, format != ANY_FORMAT || site < a->sites ? entries : 0,
                                        lane, lanes};
        double shares[MAX_SUMS];
        vector_site(r, format, a, w, at.entries ? site : 0, at, shares);
        FOR_SUMS(s, r)
            kept[s] = lane == round ? shares[s] : kept[s];
    }
    FOR_SUMS(s, r)
        warp_sum_add(words + s * SUM_WORDS, kept[s]);
}

/* `format` is a constant. Unless it is ANY_FORMAT, the sites fill whole groups. */
SITE_FN void run_block(struct op_traits r, enum site_format format, const struct vector_args *a,
                       int groups)
{
    await_predecessor();
    __shared__ struct halved_word words[MAX_RESULTS * RESULT_WORDS];
    for (int k = threadIdx.x; k < r.results * RESULT_WORDS; k += THREADS)
        words[k] = {};
    __shared__ struct weights w; /* which may take several divisions */
    if (threadIdx.x == 0)
        w = weights_of(r, a);
    __syncthreads();
    const int lanes = lanes_per_site(format_entries(format, a));
    for (int group = blockIdx.x; group < groups; group += gridDim.x)
        run_group(r, format, a, w, lanes, group, words);
    __syncthreads();
    if (r.results > 0)
        finish_block(r, a, words);
}

/* Those of the library's own Krylov methods, which are compiled for every format. */
static constexpr bool is_iterated(starmg_vector_op op)
{
    return op == STARMG_REAL_DOT || op == STARMG_DOT || op == STARMG_DOT_NORM ||
           op == STARMG_AXPY || op == STARMG_AXPBY_NORM || op == STARMG_SCALE ||
           op == STARMG_CG_STEP || op == STARMG_CG_DIRECTION || op == STARMG_BICGSTAB_STEP ||
           op == STARMG_XPAYPBZ;
}

/* Without this bound, the compiler saves registers by issuing loads one after another. */
static constexpr int least_blocks(starmg_vector_op op, enum site_format format)
{
    return format == ANY_FORMAT ? 2 : op == STARMG_BICGSTAB_STEP ? 3 : 4;
}

#define DEFINE_KERNEL(name, ...)                                                                   \
    template <enum site_format format>                                                             \
    static __global__ void __launch_bounds__(THREADS, least_blocks(STARMG_##name, format))         \
        vector_##name(const __grid_constant__ struct vector_args args, int groups)                 \
    {                                                                                              \
        run_block(OP_TRAITS(name, __VA_ARGS__), format, &args, groups);                            \
    }
VECTOR_OPS(DEFINE_KERNEL)

/* The format whose kernel serves for `format`. */
static constexpr enum site_format compiled_format(struct op_traits r, enum site_format format)
{
    return is_iterated(r.op) && (format != MIXED_WILSON || r.higher) ? format : ANY_FORMAT;
}

/* Each block pays for finding the weights and for adding up its sums. So there are only as many
 * blocks as run at once, unless their halved words could overflow. */
static unsigned block_count(int groups, int on_a_multiprocessor)
{
    int gpu = 0, multiprocessors = 1;
    cudaGetDevice(&gpu);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu);
    return ceil_div(groups, min_int(ceil_div(groups, multiprocessors * on_a_multiprocessor),
                                    MOST_BLOCK_GROUPS));
}

void VARIANT(vector)(const void *args, void *stream)
{
#define KERNEL_FOR(format, name, ...)                                                              \
    vector_##name<compiled_format(OP_TRAITS(name, __VA_ARGS__), format)>
#define KERNEL_ROW(name, ...)                                                                      \
    {OP_TRAITS(name, __VA_ARGS__),                                                                 \
     {vector_##name<ANY_FORMAT>, vector_##name<SINGLE_WILSON>,                                     \
      KERNEL_FOR(MIXED_WILSON, name, __VA_ARGS__), KERNEL_FOR(HALF_WILSON, name, __VA_ARGS__),     \
      KERNEL_FOR(SINGLE_STAGGERED, name, __VA_ARGS__)}},
    static const struct {
        struct op_traits traits;
        void (*kernel[SITE_FORMATS])(struct vector_args, int);
    } rows[] = {VECTOR_OPS(KERNEL_ROW)};
    const struct vector_args *a = (const struct vector_args *)args;
    const int lanes = lanes_per_site(a->entries), group_sites = THREADS / lanes * rounds_of(lanes);
    const int groups = ceil_div((int)a->sites, group_sites);
    int format = a->sites % group_sites == 0 ? SITE_FORMATS - 1 : ANY_FORMAT;
    while (!has_format(rows[a->op].traits, (enum site_format)format, a))
        format--;
    const unsigned blocks = block_count(groups, least_blocks(a->op, (enum site_format)format));
    launch_early(rows[a->op].kernel[format], {blocks, THREADS}, (cudaStream_t)stream, *a, groups);
}
