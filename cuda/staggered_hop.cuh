/* A staggered operator on one spinor in floating point: a thread for each site, with the arithmetic
 * of core/families/staggered.h. The links pass through shared memory, so that their loads coalesce.
 */
#ifndef CUDA_STAGGERED_HOP_CUH
#define CUDA_STAGGERED_HOP_CUH

#include "cuda/cache_blocking.cuh"
#include "cuda/early_launch.cuh"
#include "cuda/fetched_links.cuh"

/* The links of so many hops are under way at once. */
enum { STAGGERED_THREADS = 512 / REAL_BYTES, FETCHED_HOPS = 4 };

/* Both ways along the axes from hop `first` on. */
SITE_FN void add_staggered_hops(const struct hop_args *a, const struct site_cursor *s, bool wanted,
                                int first, uint4 *area, strip *sum)
{
    const void *links[FETCHED_HOPS];
    cplx psi[FETCHED_HOPS][STAGGERED_ROWS] = {};
    UNROLL
    for (int k = 0; k < FETCHED_HOPS; k++) {
        const int hop = first + k / 2, steps = k % 2 ? -hop_reach(hop) : hop_reach(hop);
        const bool exists = wanted && a->op.hops >> hop & 1;
        links[k] = fetch_link(area + k * LINK_WORDS, exists, &a->op, s, hop, steps, SHARED_USE);
        const cplx *from = spinor_entry(hop_input(a, STAGGERED_ROWS, s, hop % AXES, steps), 0, 0);
        UNROLL
        for (int r = 0; r < STAGGERED_ROWS && exists; r++)
            psi[k][r] = from[r];
    }
    await_copies();
    const real weight = staggered_hop_weight(a);
    UNROLL
    for (int k = 0; k < FETCHED_HOPS; k++)
        if (a->op.hops >> (first + k / 2) & 1)
            staggered_add_hop(sum, k % 2 ? -weight : weight,
                              adjoint_if(k % 2, stored_matrix(links[k], 0, 3, 3)),
                              spinor_at(psi[k], plain_format(STAGGERED_ROWS, 1, false), 0), 0);
}

template <bool plain>
static __global__ void __launch_bounds__(STAGGERED_THREADS, 4)
    staggered_kernel(const __grid_constant__ struct hop_args args, int64_t items,
                     struct block_order order)
{
    await_predecessor();
    __shared__ uint4 areas[STAGGERED_THREADS / WARP][FETCHED_HOPS * LINK_WORDS];
    const struct hop_args *a = &args;
    const int64_t item = item_in_order(order);
    const struct site_cursor s = hop_cursor(STAGGERED_FAMILY, 1, plain, a, item, 1);
    const bool writes = item < items && hop_does_site(a, s.p);
    const bool wanted = writes && is_among(a->terms.sites, &a->op.box, s.p);
    if (!__any_sync(~0u, writes))
        return;
    strip sum[STAGGERED_ROWS];
    strips_clear(sum, STAGGERED_ROWS);
    UNROLL
    for (int hop = 0; hop < HOPS; hop += FETCHED_HOPS / 2)
        if (a->op.hops >> hop)
            add_staggered_hops(a, &s, wanted, hop, areas[threadIdx.x / WARP], sum);
    if (wanted) {
        add_spinor(STAGGERED_FAMILY, a, &s, a->terms.site_weight * a->op.scalar, a->base, sum);
        add_spinor(STAGGERED_FAMILY, a, &s, a->terms.base_weight, a->base, sum);
        add_spinor(STAGGERED_FAMILY, a, &s, a->terms.extra_weight, a->extra, sum);
    } else {
        strips_clear(sum, STAGGERED_ROWS);
    }
    if (writes)
        spinor_store(spinor_here(a->out, STAGGERED_ROWS, &s), 0, STAGGERED_ROWS, STAGGERED_ROWS, 0,
                     sum);
}

#endif
