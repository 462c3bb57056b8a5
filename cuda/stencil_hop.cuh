/* The hop on the stencil, with the terms of core/kernels/stencil_hop.h. A thread takes one column
 * of one site. With a single spinor it decodes the site's links itself. With a batch, the block
 * first decodes those of all its sites into shared memory.
 *
 * `links` is the number of a site's links. `width` is the number of columns, or zero if only the
 * arguments know it. */
#ifndef CUDA_STENCIL_HOP_CUH
#define CUDA_STENCIL_HOP_CUH

#include "core/kernels/stencil_hop.h"
#include "cuda/bricks.cuh"
#include "cuda/early_launch.cuh"
#include "cuda/half_rounding.cuh"
#include "cuda/short_hops.cuh"
#include "starmg/common.h"

/* Threads in a block, blocks on a multiprocessor, and the slots of a brick along x. */
enum { ONE_THREADS = 128, ONE_BLOCKS = 4, ONE_STAGGERED_BLOCKS = 8, ONE_RUN = 16 };
enum { BATCH_THREADS = 256, BATCH_BLOCKS = 3, BATCH_RUN = 4, MOST_BATCH_SITES = 32 };

/* `peak` is that of the whole site, and matters only in 16 bits. */
SITE_FN void store_column(enum family family, const struct hop_args *a, const struct site_cursor *s,
                          const strip *sum, uint32_t peak)
{
    if (family == STAGGERED_FAMILY) {
        spinor_store(spinor_here(a->out, STAGGERED_ROWS, s), 0, STAGGERED_ROWS, STAGGERED_ROWS,
                     s->column, sum);
        return;
    }
    const struct half_rounding rounding = half_rounding_for(peak);
    uint32_t *record = (uint32_t *)half_spinor_at(a->out, s->columns, s->slot).record;
    uint32_t pairs[WILSON_ROWS];
    UNROLL
    for (int r = 0; r < WILSON_ROWS; r++)
        pairs[r] = rounded_pair(sum[r], rounding.units);
    UNROLL
    for (int r = 0; r < WILSON_ROWS; r++) {
        if (s->columns > 1)
            record[r * s->columns + s->column] = pairs[r];
        else if (r % 4 == 0)
            __stwb((uint4 *)&record[r], {pairs[r], pairs[r + 1], pairs[r + 2], pairs[r + 3]});
    }
    if (s->column == 0)
        __stwb((float4 *)&record[WILSON_ROWS * s->columns], {rounding.scale, 0, 0, 0});
}

/* ---- One spinor ---- */

/* `shares_links` is for a Wilson hop to all sites. */
template <enum family family, int links, bool plain, bool shares_links>
static __global__ void
__launch_bounds__(ONE_THREADS, family == WILSON_FAMILY ? ONE_BLOCKS : ONE_STAGGERED_BLOCKS)
    stencil_one_kernel(const __grid_constant__ struct hop_args args,
                       const __grid_constant__ struct bricks bricks)
{
    await_predecessor();
    const struct hop_args *a = &args;
    struct site_cursor s;
    if (!find_brick_site(&s, plain, a, &bricks, ONE_THREADS, threadIdx.x, 1))
        return;
    strip sum[WILSON_ROWS];
    strips_clear(sum, WILSON_ROWS);
    if (family == WILSON_FAMILY && a->terms.stays) {
        add_own_site(sum, a, &s);
    } else if (family != WILSON_FAMILY || !add_short_hops(sum, a, &s, shares_links)) {
        strips_clear(sum, WILSON_ROWS);
        const real weight = stencil_hop_weight(family, a);
        UNROLL
        for (int k = 0; k < links; k++) {
            struct decoded_hop hop;
            decode_hop(&hop, family, links, a, &s, k, weight);
            add_decoded_hop(sum, family, a, &s, &hop, k);
        }
    }
    UNROLL
    for (int chirality = 0; chirality < 2 && family == WILSON_FAMILY; chirality++) {
        cplx block[MOST_INVERSE_ENTRIES];
        if (applied_block_parts(a))
            decode_blocks(block, a, &s, chirality);
        apply_wilson_blocks(sum + chirality * WILSON_HALF, a, &s, chirality, block);
    }
    add_weighted_spinors(sum, family, a, &s);
    store_column(family, a, &s, sum, peak_of(sum, WILSON_ROWS));
}

/* ---- A batch ---- */

/* The size is an odd multiple of 16 bytes, so that the sites of a warp lie in different banks. */
template <enum family family, int links> struct decoded_site {
    struct decoded_hop hops[links];
    cplx blocks[2][family == WILSON_FAMILY ? MOST_INVERSE_ENTRIES : 2];
    ALIGNED(16) int slot; /* or -1 if the site is not to be written */
    int parity;
    uint32_t peak;
};

SHARED_FN constexpr int batch_sites(int columns)
{
    int sites = MOST_BATCH_SITES;
    while (sites > 1 && sites * columns > BATCH_THREADS)
        sites /= 2;
    return sites;
}

/* A piece is a hop, or the blocks of one chirality. */
template <enum family family, int links>
SITE_FN void decode_piece(decoded_site<family, links> *site, const struct hop_args *a,
                          const struct site_cursor *s, int piece)
{
    if (piece < links && !a->terms.stays) {
        struct decoded_hop hop;
        decode_hop(&hop, family, links, a, s, piece, stencil_hop_weight(family, a));
        site->hops[piece] = hop;
    } else if (family == WILSON_FAMILY && piece >= links && applied_block_parts(a)) {
        decode_blocks((cplx *)WIDE(site->blocks[piece - links]), a, s, piece - links);
    }
}

template <enum family family, int links, bool plain, int width>
static __global__ void __launch_bounds__(width ? width *batch_sites(width) : STARMG_MAX_VECTORS,
                                         width ? BATCH_BLOCKS : 1)
    stencil_batch_kernel(const __grid_constant__ struct hop_args args,
                         const __grid_constant__ struct bricks bricks, int any_sites)
{
    extern __shared__ uint4 on_chip[];
    auto *decoded = (decoded_site<family, links> *)on_chip;
    const struct hop_args *a = &args;
    const int columns = width ? width : a->columns, sites = width ? batch_sites(width) : any_sites;
    const int pieces = links + (family == WILSON_FAMILY ? 2 : 0);

    struct site_cursor s;
    auto *site = &decoded[threadIdx.x & (sites - 1)];
    const bool writes =
        find_brick_site(&s, plain, a, &bricks, sites, threadIdx.x & (sites - 1), columns);
    for (int piece = threadIdx.x >> lowest_bit(sites); writes && piece < pieces; piece += columns)
        decode_piece(site, a, &s, piece);
    if (threadIdx.x < sites) {
        site->slot = writes ? (int)s.slot : -1;
        site->parity = s.parity;
        site->peak = 0;
    }
    __syncthreads();

    site = &decoded[threadIdx.x / columns];
    s.slot = site->slot;
    s.parity = site->parity;
    cursor_move_to(&s, threadIdx.x % columns);
    __builtin_assume(s.remaining > 0);
    strip sum[WILSON_ROWS];
    strips_clear(sum, WILSON_ROWS);
    if (s.slot >= 0) {
        if (family == WILSON_FAMILY && a->terms.stays) {
            add_own_site(sum, a, &s);
        } else {
            UNROLL
            for (int k = 0; k < links; k++) {
                const struct decoded_hop hop = site->hops[k];
                __builtin_assume(__isGlobal(hop.psi));
                add_decoded_hop(sum, family, a, &s, &hop, k);
            }
        }
        UNROLL
        for (int chirality = 0; chirality < 2 && family == WILSON_FAMILY; chirality++)
            apply_wilson_blocks(sum + chirality * WILSON_HALF, a, &s, chirality,
                                site->blocks[chirality]);
        add_weighted_spinors(sum, family, a, &s);
    }
    if (family == WILSON_FAMILY) {
        atomicMax(&site->peak, peak_of(sum, WILSON_ROWS));
        __syncthreads();
    }
    if (s.slot >= 0)
        store_column(family, a, &s, sum, site->peak);
}

/* ---- Launches ---- */

/* The usual widths, a propagator and a set of null vectors, get kernels of their own. */
template <enum family family, int links, bool plain>
static void launch_on_stencil(const struct hop_args *a, cudaStream_t stream)
{
    const size_t slot_bytes = family == WILSON_FAMILY ? half_spinor_bytes(false, a->columns)
                                                      : STAGGERED_ROWS * sizeof(cplx) * a->columns;
    if (a->columns == 1) {
        const struct bricks bricks =
            bricks_for(a, ONE_THREADS, a->terms.halved ? ONE_RUN : 2 * ONE_RUN, slot_bytes);
        launch_early(a->terms.halved
                         ? stencil_one_kernel<family, links, plain, false>
                         : stencil_one_kernel<family, links, plain, family == WILSON_FAMILY>,
                     {bricks.grid, ONE_THREADS}, stream, *a, bricks);
        return;
    }
    auto kernel = stencil_batch_kernel<family, links, plain, 0>;
    if (a->columns == 12)
        kernel = stencil_batch_kernel<family, links, plain, 12>;
    if constexpr (family == WILSON_FAMILY)
        if (a->columns == 24)
            kernel = stencil_batch_kernel<family, links, plain, 24>;
    const int sites = batch_sites(a->columns);
    const struct bricks bricks = bricks_for(a, sites, BATCH_RUN, slot_bytes);
    kernel<<<bricks.grid, sites * a->columns, sites * sizeof(decoded_site<family, links>),
             stream>>>(*a, bricks, sites);
}

template <bool plain> static void launch_on_stencil(const struct hop_args *a, cudaStream_t stream)
{
    if constexpr (STORAGE == HALF)
        if (a->op.family == WILSON_FAMILY)
            return launch_on_stencil<WILSON_FAMILY, 2 * AXES, plain>(a, stream);
    if (hops_reach(a->op.hops) == 1)
        launch_on_stencil<STAGGERED_FAMILY, 2 * AXES, plain>(a, stream);
    else
        launch_on_stencil<STAGGERED_FAMILY, 2 * HOPS, plain>(a, stream);
}

#endif
