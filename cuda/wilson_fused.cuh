/* The fused stage for a Wilson-type operator in single precision or less, with the arithmetic of
 * core/families/wilson.h and the product of vuv_product.cuh.
 *
 * Its speed is limited by instructions and by shared memory, and not by the tensor cores. It saves
 * instructions in two ways. A link is contracted as a projected
 * half spinor, which has half as many rows. And a term is scaled into the range of fp16 by the
 * largest entries of its first batch alone; if that overflows, it is redone with those of every
 * batch. The loads of a batch's first operands are issued before the product of the batch
 * before. */
#ifndef CUDA_WILSON_FUSED_CUH
#define CUDA_WILSON_FUSED_CUH

#include "cuda/unscaled_entry.cuh"
#include "cuda/vuv_product.cuh"

#include <cuda_pipeline_primitives.h>

/* ---- Operands that have been loaded, but not yet converted ---- */

struct ALIGNED(STRIP_ENTRIES * sizeof(stored)) stored_strip {
    stored entry[STRIP_ENTRIES];
};

/* A thread's strip of one chirality of a site's vectors. */
struct fetched_half {
    stored_strip rows[WILSON_HALF];
    real scale;
};

template <class B>
SITE_FN const void *vectors_at(const struct contract_args *a, const void *tile, unsigned site)
{
    return (const char *)tile + (size_t)site * (unsigned)right_bytes(B::family, a, B::vectors(a));
}

/* `column` is the block's first. With `swaps`, the two spins trade places. */
template <class B>
SITE_FN void fetch_half(const struct contract_args *a, const void *record, int column, bool swaps,
                        struct fetched_half *half)
{
    __builtin_assume(__isGlobal(record));
    const int n = B::vectors(a), remaining = B::remaining_from(column + B::column(), n);
    const unsigned first = B::chirality() * WILSON_HALF * n + column + B::column();
    const ptrdiff_t swap = swaps ? 3 * n : 0;
    half->scale = stored_matrix(record, 0, WILSON_ROWS, n).scale;
    UNROLL
    for (int r = 0; r < WILSON_HALF; r++) {
        const stored *row =
            (const stored *)record + first + (r < 3 ? swap : -swap) + (ptrdiff_t)r * n;
        if (B::is_full)
            half->rows[r] = *(const stored_strip *)row;
        else
            FOR_ENTRIES(k)
                half->rows[r].entry[k] = k < remaining ? row[k] : stored{};
    }
}

/* These two leave the fixed-point scale out of their strips and return it, since it is cheaper to
 * multiply one weight by it. */
SITE_FN real unscaled_strips(const struct fetched_half *half, strip *v)
{
    UNROLL
    for (int r = 0; r < WILSON_HALF; r++)
        FOR_ENTRIES(k)
            v[r].entry[k] = unscaled_entry(half->rows[r].entry[k]);
    return is_fixed_point(STORED_PRECISION) ? half->scale : 1;
}

SITE_FN real unscaled_uv(struct matrix u, bool adjoint, const struct fetched_half *half, strip *uv)
{
    strip v[WILSON_HALF];
    const real units = unscaled_strips(half, v) * (u.fixed_point ? u.scale : 1);
    cplx entries[LINK_ENTRIES];
    UNROLL
    for (int k = 0; k < LINK_ENTRIES; k++)
        entries[k] = unscaled_entry(((const stored *)u.entries)[k]);
    strip_colour_multiply(2, uv, entries, adjoint, v);
    return units;
}

/* The lower spin gets `sign` too. */
SITE_FN void scale_spins(strip *v, real factor, real sign)
{
    UNROLL
    for (int r = 0; r < WILSON_HALF; r++)
        v[r] = strip_times(r < 3 ? factor : factor * sign, v[r]);
}

/* ---- A thread's work on a term ---- */

/* A site's links, and then its clover term or the links of its hops back. Each is padded to a
 * group's width. */
template <class B> struct wilson_on_chip : on_chip<B> {
    uint4 gauge[2][2][B::threads]; /* of alternate batches */
};

/* The weights in the kernel's precision, so that the threads need not convert them from double. */
struct weights {
    real hop, site, even_twist, odd_twist;
};

template <class B> struct thread_state {
    const struct contract_args *a;
    struct weights weights;
    struct block_work work;
    wilson_on_chip<B> *shared;
    bool goes_back; /* a constant; if set, there is no site term */
    bool measures,
        always_measures;    /* whether this batch finds its largest entries, and whether all do */
    real right_up, left_up; /* what a thread scales by as it computes */
    real down;
    struct mma_sums sums[B::left_fragments];
};

template <class B> SITE_FN void store_operands(thread_state<B> *p, strips<B> *mine, int chiralities)
{
    if (p->measures) {
        const struct scalings by = scale_to_peaks(mine, chiralities, p->shared);
        p->measures = p->always_measures;
        p->right_up = p->always_measures ? 1 : by.right.up;
        p->left_up = p->always_measures ? 1 : by.left.up;
        p->down = by.left.down * by.right.down;
    } else {
        __syncthreads();
    }
    UNROLL
    for (int k = 0; k < chiralities; k++)
        store_right(mine->right[k], chiralities == 1 ? 0 : B::chirality() ^ k, p->shared);
    store_left(mine->left[0], 0, p->shared);
}

/* ---- A link ----
 *
 * The spin projector has rank 2. With s its upper right block, and + and - for the chiralities, the
 * link is (L_+, s L_-)^+ U (R_+, s R_-), which has six rows and not twelve. s is a phase times a
 * signed permutation. */

struct spin_block {
    bool swaps;
    real sign; /* of the lower spin */
};

template <class B> SITE_FN struct spin_block spin_block_of_thread(int mu)
{
    const starmg_gamma g = gamma_matrix(mu);
    const bool negates = starmg_gamma_power(g, 0) != starmg_gamma_power(g, 1);
    return {B::chirality() && starmg_gamma_column(g, 0) % 2,
            B::chirality() && negates ? -1.f : 1.f};
}

template <class B> SITE_FN void add_spin_phase(thread_state<B> *p)
{
    const int power =
        starmg_gamma_power(gamma_matrix(p->work.term), 0) + (p->a->form.side == FORWARD ? 2 : 0);
    const int turns = power * ((int)(right_place<B>() / B::strips) - left_chirality_of_warp<B>());
    const real sign = turns & 2 ? -1 : 1;
    UNROLL
    for (int i = 0; i < B::left_fragments; i++) {
        UNROLL
        for (int e = 0; e < 4; e++) {
            const real re = p->sums[i].re[e], im = p->sums[i].im[e];
            p->sums[i].re[e] = sign * (turns & 1 ? -im : re);
            p->sums[i].im[e] = sign * (turns & 1 ? re : im);
        }
    }
}

struct link_operands {
    struct fetched_half left, right;
    stored u[LINK_ENTRIES];
    real u_scale;
};

template <class B>
SITE_FN void fetch_link(const thread_state<B> *p, int number, bool swaps,
                        struct link_operands *next)
{
    const struct contract_args *a = p->a;
    const struct summand *summand = &p->shared->summands[number];
    const struct matrix u =
        stored_matrix(a->op.links[0].tile, (int64_t)AXES * summand->site + p->work.term, 3, 3);
    fetch_half<B>(a, summand->beyond[0], p->work.column, swaps, &next->right);
    UNROLL
    for (int k = 0; k < LINK_ENTRIES; k++)
        next->u[k] = ((const stored *)u.entries)[k];
    next->u_scale = u.scale;
    fetch_half<B>(a, vectors_at<B>(a, a->left, summand->site), p->work.row, swaps, &next->left);
}

template <class B> SITE_FN void add_link_summands(thread_state<B> *p, int count)
{
    const struct spin_block s = spin_block_of_thread<B>(p->work.term);
    struct link_operands next;
    fetch_link(p, B::group(), s.swaps, &next);
    for (int first = 0; first < count; first += GROUPS) {
        const struct matrix u = {next.u, is_fixed_point(STORED_PRECISION), next.u_scale, 3, 1};
        const real counts = first + (int)B::group() < count;
        strips<B> mine;
        const real units = unscaled_uv(u, false, &next.right, mine.right[0]);
        scale_spins(mine.right[0], p->right_up * units, s.sign);
        scale_spins(mine.left[0], counts * p->left_up * unscaled_strips(&next.left, mine.left[0]),
                    s.sign);

        fetch_link(p, min_int(first + GROUPS + B::group(), count - 1), s.swaps, &next);
        store_operands(p, &mine, 1);
        __syncthreads();
        multiply(p->shared, 0, 0, p->down, p->sums);
    }
}

/* ---- A part of X ---- */

template <class B>
SITE_FN void fetch_record(const void *tile, unsigned site, size_t bytes, uint4 *to)
{
    if (B::place() < bytes / sizeof *to)
        __pipeline_memcpy_async(to, (const uint4 *)tile + B::place() + site * (bytes / sizeof *to),
                                sizeof *to);
}

/* A summand without that hop loads its own site instead, which is cheaper than a branch. */
SITE_FN int inner_neighbour(const struct contract_args *a, struct summand summand, int mu,
                            int steps)
{
    const int stride = (int)index_of(moved(point_all(0), mu, steps), a->tile.box.extent);
    return summand.site + (summand.hops >> hop_bit(mu, steps) & 1 ? stride : 0);
}

/* Lays out the links of the hops back as if they were one site's. */
template <class B>
SITE_FN void fetch_links_behind(const struct contract_args *a, struct summand summand, uint2 *to)
{
    const unsigned words = stored_bytes(LINK_ENTRIES) / sizeof *to;
    UNROLL
    for (unsigned first = 0; first < AXES * words; first += 2 * B::strips) {
        const unsigned k = first + B::place();
        if (k < AXES * words)
            __pipeline_memcpy_async(to + k,
                                    (const uint2 *)a->op.links[0].tile + k +
                                        (size_t)inner_neighbour(a, summand, k / words, -1) * AXES *
                                            words,
                                    sizeof *to);
    }
}

template <class B>
SITE_FN void fetch_gauge(const thread_state<B> *p, struct summand summand, int turn)
{
    const struct dirac_tile *op = &p->a->op;
    uint4 *second = &p->shared->gauge[turn][1][threadIdx.x];
    fetch_record<B>(op->links[0].tile, summand.site, AXES * stored_bytes(LINK_ENTRIES),
                    &p->shared->gauge[turn][0][threadIdx.x]);
    if (p->goes_back)
        fetch_links_behind<B>(p->a, summand, (uint2 *)(second - B::place()));
    else if (op->site)
        fetch_record<B>(op->site, summand.site, PACKED_SITE_ENTRIES * sizeof(cplx), second);
    __pipeline_commit();
}

template <class B>
SITE_FN void fetch_neighbour(const thread_state<B> *p, struct summand summand, int mu, int steps,
                             struct fetched_half *v)
{
    const struct contract_args *a = p->a;
    fetch_half<B>(a, vectors_at<B>(a, a->right.tile, inner_neighbour(a, summand, mu, steps)),
                  p->work.column, false, v);
}

/* Some of a warp's sites always hop along x, so there a weight of zero is cheaper than a branch. */
template <class B>
SITE_FN void add_inner_hop(const thread_state<B> *p, struct summand summand, const void *links,
                           int mu, int steps, const struct fetched_half *v, chiral_rows *applied)
{
    const bool hops = summand.hops >> hop_bit(mu, steps) & 1;
    const real weight = hops ? p->weights.hop * p->right_up : 0;
    if (mu > 0 && !hops)
        return;
    struct site_cursor s;
    s.chirality = B::chirality();
    strip uv[WILSON_HALF];
    const real units = unscaled_uv(stored_matrix(WIDE(links), mu, 3, 3), steps < 0, v, uv);
    wilson_project(p->a, &s, mu, steps, weight * units, uv, applied);
}

/* The hops of one side. On entry `one` and `other` hold the neighbours along z and t. Each is
 * refilled as soon as it has been used, and `one` at last by `refill`. The barriers keep the
 * compiler from delaying those loads. */
template <class B, class Refill>
SITE_FN void add_inner_hops(const thread_state<B> *p, struct summand summand, const void *links,
                            int steps, struct fetched_half *one, struct fetched_half *other,
                            Refill refill, chiral_rows *applied)
{
    add_inner_hop(p, summand, links, 2, steps, one, applied);
    fetch_neighbour(p, summand, 1, steps, one);
    __syncwarp();
    add_inner_hop(p, summand, links, 3, steps, other, applied);
    fetch_neighbour(p, summand, 0, steps, other);
    __syncwarp();
    add_inner_hop(p, summand, links, 1, steps, one, applied);
    refill();
    __syncwarp();
    add_inner_hop(p, summand, links, 0, steps, other, applied);
}

template <class B>
SITE_FN void fetch_first_neighbours(const thread_state<B> *p, struct summand summand,
                                    struct fetched_half *one, struct fetched_half *other)
{
    fetch_neighbour(p, summand, 2, p->goes_back ? -1 : 1, one);
    fetch_neighbour(p, summand, 3, p->goes_back ? -1 : 1, other);
}

template <class B>
SITE_FN void compute_site(const thread_state<B> *p, struct summand summand, int turn, bool counts,
                          struct fetched_half *one, struct fetched_half *other, strips<B> *mine)
{
    const struct contract_args *a = p->a;
    const uint4 *links = &p->shared->gauge[turn][0][threadIdx.x - B::place()];
    const cplx *clover = (const cplx *)(links + B::threads) + B::chirality() * PACKED_BLOCK_ENTRIES;
    const auto fetch_ahead = [&] { fetch_neighbour(p, summand, 2, 1, one); };
    const auto fetch_own = [&] {
        fetch_half<B>(a, vectors_at<B>(a, p->goes_back ? a->left : a->right.tile, summand.site),
                      p->goes_back ? p->work.row : p->work.column, false, one);
    };
    strips_clear(mine->right[0], WILSON_HALF);
    strips_clear(mine->right[1], WILSON_HALF);
    if (p->goes_back) {
        add_inner_hops(p, summand, links + B::threads, -1, one, other, fetch_ahead, mine->right);
        fetch_neighbour(p, summand, 3, 1, other);
        __syncwarp();
    }
    add_inner_hops(p, summand, links, 1, one, other, fetch_own, mine->right);

    strip *v = mine->left[0];
    real units = unscaled_strips(one, v);
    if (!p->goes_back && p->weights.site != 0)
        wilson_add_half_site(mine->right[0], &a->op, (const cplx *)WIDE(clover), B::chirality(),
                             p->weights.site * p->right_up * units,
                             summand.parity ? p->weights.odd_twist : p->weights.even_twist, v);
    if (!p->goes_back && (a->left != a->right.tile || p->work.row != p->work.column)) {
        fetch_half<B>(a, vectors_at<B>(a, a->left, summand.site), p->work.row, false, one);
        units = unscaled_strips(one, v);
    }
    scale_spins(v, counts ? p->left_up * units : 0, 1);
}

template <class B> SITE_FN void add_site_summands(thread_state<B> *p, int count)
{
    struct fetched_half one, other;
    const struct summand *summand = &p->shared->summands[B::group()];
    fetch_gauge(p, *summand, 0);
    fetch_first_neighbours(p, *summand, &one, &other);
    __pipeline_wait_prior(0);
    __syncthreads();
    for (int first = 0; first < count; first += GROUPS) {
        const int number = first + B::group(), turn = first / GROUPS % 2;
        const struct summand *next = &p->shared->summands[min_int(number + GROUPS, count - 1)];
        fetch_gauge(p, *next, 1 - turn);
        strips<B> mine;
        compute_site(p, p->shared->summands[number], turn, number < count, &one, &other, &mine);
        store_operands(p, &mine, 2);
        __pipeline_wait_prior(0);
        fetch_first_neighbours(p, *next, &one, &other);
        __syncthreads();
        multiply(p->shared, 0, left_chirality_of_warp<B>(), p->down, p->sums);
    }
}

/* ---- The block ---- */

template <class B> SITE_FN bool has_overflowed(const thread_state<B> *p)
{
    real zero = 0;
    UNROLL
    for (int i = 0; i < B::left_fragments; i++) {
        UNROLL
        for (int e = 0; e < 4; e++)
            zero = real_fma(0, p->sums[i].re[e], zero);
    }
    return __syncthreads_or(zero != 0);
}

template <class B, bool is_link> SITE_FN void contract_block(thread_state<B> p)
{
    for (;; p.always_measures = true) {
        p.measures = true;
        p.right_up = p.left_up = 1;
        UNROLL
        for (int i = 0; i < B::left_fragments; i++)
            p.sums[i] = {};
        for (int first = 0; has_summands_from(first, p.shared); first += B::listed) {
            const int count = list_summands<B>(p.a, p.work, first, p.shared);
            if (is_link)
                add_link_summands(&p, count);
            else
                add_site_summands(&p, count);
        }
        if (p.always_measures || !has_overflowed(&p))
            break;
    }
    if (is_link)
        add_spin_phase(&p);
    store_sums<B>(p.shared->term, B::vectors(p.a), p.work, p.sums);
}

template <class B, bool goes_back>
static __global__ void __launch_bounds__(B::threads, B::width > 24 ? 1 : 2)
    wilson_fused_kernel(const __grid_constant__ struct contract_args args,
                        const struct weights weights)
{
    extern __shared__ word memory[];
    const thread_state<B> p = {&args, weights, work_of_block<B>(&args), (wilson_on_chip<B> *)memory,
                               goes_back};
    if (!term_is_wanted(&args, p.work.aggregate, p.work.term))
        return;
    if (p.work.term < SITE_TERM)
        contract_block<B, true>(p);
    else
        contract_block<B, false>(p);
}

template <int width, int known_vectors, bool goes_back>
static void launch_wilson_as(const struct contract_args *a, cudaStream_t stream)
{
    using B = blocking<WILSON_FAMILY, width, known_vectors>;
    const struct weights weights = {(real)-a->op.kappa, (real)a->form.site_weight,
                                    (real)wilson_pass_twist(a, 0), (real)wilson_pass_twist(a, 1)};
    const auto kernel = wilson_fused_kernel<B, goes_back>;
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         sizeof(wilson_on_chip<B>));
    kernel<<<block_count<B>(a), B::threads, sizeof(wilson_on_chip<B>), stream>>>(*a, weights);
}

template <bool goes_back>
static void launch_wilson(const struct contract_args *a, cudaStream_t stream)
{
    if (a->tile.vectors == 24)
        launch_wilson_as<24, 24, goes_back>(a, stream);
    else if (a->tile.vectors == 32)
        launch_wilson_as<32, 32, goes_back>(a, stream);
    else
        launch_wilson_as<24, 0, goes_back>(a, stream);
}

#endif
