/* A Wilson-type operator on one spinor: a thread for each site, with the arithmetic of
 * core/families/wilson.h. Every record passes through shared memory, so that its loads coalesce. */
#ifndef CUDA_WILSON_HOP_CUH
#define CUDA_WILSON_HOP_CUH

#include "cuda/cache_blocking.cuh"
#include "cuda/early_launch.cuh"
#include "cuda/fetched_links.cuh"

enum {
    WILSON_THREADS = 512 / REAL_BYTES,
    SPINOR_BYTES = WILSON_ROWS * sizeof(cplx),
    CLOVER_BYTES = PACKED_SITE_ENTRIES * sizeof(cplx),
    SPINOR_WORDS = WARP * padded_words(SPINOR_BYTES),
    HOP_WORDS = SPINOR_WORDS + LINK_WORDS,
    AREA_WORDS = 2 * HOP_WORDS
};

/* A lane's site. One that is not `wanted` only helps to copy. */
struct lane_site {
    const struct hop_args *a;
    struct site_cursor s;
    bool wanted;
    uint4 *area;
    bool may_meet_projected; /* a constant */
};

/* For the site's own records. */
SITE_FN const cplx *fetched(const struct lane_site *t, const void *record, size_t bytes)
{
    const void *copy = copy_to_shared(t->area, t->wanted ? record : NULL, bytes, LAST_USE);
    await_copies();
    return (const cplx *)WIDE(copy);
}

struct fetched_hop {
    struct spinor psi;
    const void *u;
};

/* Times are taken in order, so the hop back in time is the last to read its site. */
SITE_FN struct fetched_hop fetch_hop(const struct lane_site *t, int first_word, int mu, int steps)
{
    const enum use use = mu == AXES - 1 && steps < 0 ? LAST_USE : SHARED_USE;
    struct spinor psi = hop_input(t->a, WILSON_ROWS, &t->s, mu, steps);
    psi.record = copy_to_shared(t->area + first_word, t->wanted ? psi.record : NULL, SPINOR_BYTES,
                                use, t->may_meet_projected, psi.format.is_projected);
    return {psi, fetch_link(t->area + first_word + SPINOR_WORDS, t->wanted, &t->a->op, &t->s, mu,
                            steps, use)};
}

SITE_FN void add_fetched_hop(const struct hop_args *a, struct fetched_hop hop, int mu, int steps,
                             strip *sum)
{
    wilson_add_hop(sum, mu, a->terms.dagger ? steps : -steps,
                   (real)(-a->op.kappa * a->terms.hop_weight),
                   adjoint_if(steps < 0, stored_matrix(hop.u, 0, 3, 3)), hop.psi, 0);
}

SITE_FN bool reads_base(const struct hop_args *a)
{
    return a->terms.site_weight != 0 || a->terms.base_weight != 0;
}

/* The two hops along an axis have half of the area each, which is refilled as soon as it has been
 * read. So one fetch is always under way, and what neighbouring lanes share is still in L1. The
 * last fetch is that of `base`. */
SITE_FN void add_hops(const struct lane_site *t, strip *sum)
{
    struct fetched_hop hops[2];
    UNROLL
    for (int k = -2; k < 2 * AXES; k++) {
        const int side = k & 1, steps = side ? -1 : 1;
        if (k >= 0) {
            await_all_batches_but_the_last();
            add_fetched_hop(t->a, hops[side], k / 2, steps, sum);
        }
        if (k + 2 < 2 * AXES)
            hops[side] = fetch_hop(t, side * HOP_WORDS, (k + 2) / 2, steps);
        else if (side == 0 && reads_base(t->a))
            copy_to_shared(t->area,
                           t->wanted ? spinor_here(t->a->base, WILSON_ROWS, &t->s).record : NULL,
                           SPINOR_BYTES, SHARED_USE);
        end_batch_of_copies();
    }
}

/* One fetch brings the blocks of both chiralities, or with a twist both parts of one. */
SITE_FN void fetch_and_invert(const struct lane_site *t, strip *v)
{
    const struct hop_args *a = t->a;
    const cplx *block = NULL;
    UNROLL
    for (int chirality = 0; chirality < 2; chirality++) {
        block =
            chirality == 0 || a->op.inverse_parts == 2
                ? fetched(t, inverse_block(&a->op, a->inverse, t->s.site, chirality), CLOVER_BYTES)
                : block + PACKED_BLOCK_ENTRIES;
        __builtin_assume(block != NULL);
        wilson_invert(&a->op, t->s.parity, (const cplx *)WIDE(block), chirality, false,
                      v + chirality * WILSON_HALF);
    }
}

/* Waits for the spinor that is on its way to the start of the area. */
SITE_FN void load_fetched_spinor(const struct lane_site *t, strip *v)
{
    await_copies();
    spinor_load(v, {shared_record(t->area, SPINOR_BYTES), plain_format(WILSON_ROWS, 1, false)}, 0,
                WILSON_ROWS, 0);
}

/* v is the site's `base`, if that is read. */
SITE_FN void add_site_terms(const struct lane_site *t, strip *v, strip *sum)
{
    const struct hop_args *a = t->a;
    const cplx *clover = (const cplx *)WIDE((char *)t->area);
    if (a->terms.site_weight != 0 && a->op.site)
        clover = fetched(t, clover_block(&a->op, t->s.site, 0), CLOVER_BYTES);
    UNROLL
    for (int chirality = 0; chirality < 2 && a->terms.site_weight != 0; chirality++) {
        const cplx *block = (const cplx *)WIDE(clover + chirality * PACKED_BLOCK_ENTRIES);
        wilson_add_site(sum + chirality * WILSON_HALF, &a->op, block, chirality,
                        (real)a->terms.site_weight, hop_twist(a, &t->s),
                        v + chirality * WILSON_HALF);
    }
    if (a->terms.base_weight != 0)
        strips_add(sum, WILSON_ROWS, (real)a->terms.base_weight, v);
    if (a->terms.extra_weight != 0) {
        fetched(t, spinor_here(a->extra, WILSON_ROWS, &t->s).record, SPINOR_BYTES);
        load_fetched_spinor(t, v);
        strips_add(sum, WILSON_ROWS, (real)a->terms.extra_weight, v);
    }
}

template <bool plain>
static __global__ void __launch_bounds__(WILSON_THREADS, 3)
    wilson_kernel(const __grid_constant__ struct hop_args args, int64_t items,
                  struct block_order order)
{
    await_predecessor();
    __shared__ uint4 areas[WILSON_THREADS / WARP][AREA_WORDS];
    const struct hop_args *a = &args;
    const int64_t item = item_in_order(order);
    struct lane_site t = {a, hop_cursor(WILSON_FAMILY, 1, plain, a, item, 1), false,
                          areas[threadIdx.x / WARP], !plain};
    const bool writes = item < items && hop_does_site(a, t.s.p);
    t.wanted = writes && is_among(a->terms.sites, &a->op.box, t.s.p);
    if (!__any_sync(~0u, writes))
        return;

    strip sum[WILSON_ROWS], base[WILSON_ROWS];
    strips_clear(sum, WILSON_ROWS);
    add_hops(&t, sum);
    if (reads_base(a))
        load_fetched_spinor(&t, base);
    if (a->inverse) {
        fetch_and_invert(&t, sum);
    } else if (a->terms.inverts) {
        wilson_invert(&a->op, t.s.parity, NULL, 0, false, sum);
        wilson_invert(&a->op, t.s.parity, NULL, 1, false, sum + WILSON_HALF);
    }
    add_site_terms(&t, base, sum);
    if (!t.wanted)
        strips_clear(sum, WILSON_ROWS);
    __syncwarp();
    strips_store((cplx *)shared_record(t.area, SPINOR_BYTES), 1, sum, WILSON_ROWS, WILSON_ROWS, 1);
    copy_from_shared(t.area,
                     writes ? spinor_entry(spinor_here(a->out, WILSON_ROWS, &t.s), 0, 0) : NULL,
                     SPINOR_BYTES);
}

#endif
