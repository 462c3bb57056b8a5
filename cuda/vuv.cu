/* The vuv kernel on a GPU, which the stages diagonal and fused run too. codelets/vuv.c has the
 * formula, and vuv_product.cuh says how a thread block multiplies on the tensor cores. The kernel
 * here serves every family, and wilson_fused.cuh has a faster one for the commonest case. */

/* A strip is 16 bytes. */
#define STRIP_ENTRIES (STORAGE == 0 ? 1 : 2)

#include "cuda/vuv.h"

#include "cuda/vuv_product.cuh"
#if REAL_BYTES == 4
#include "cuda/wilson_fused.cuh"
#endif

/* Rows that are only padding get zero left vectors, so the right operand may hold anything
 * there. */
template <class B>
SITE_FN void load_left(const struct contract_args *a, const struct site_cursor *s, int p,
                       int column, bool counts, strip *left)
{
    const struct matrix m = submatrix(left_vectors(B::family, a, s, p, s->chirality), 0, column);
    UNROLL
    for (int r = 0; r < B::rows; r++)
        left[r] = r < valid_chiral_rows(B::family, a, s) && counts
                      ? matrix_strip(m, r, B::remaining_from(column, s->columns))
                      : strip_zero();
}

/* Computes the thread's strips of both operands. `present` is how many summands remain, from the
 * first of the thread's group on. */
template <class B>
SITE_FN void compute_strips(const struct contract_args *a, bool is_link,
                            const struct summand *summands, int present, struct site_cursor s,
                            int left_column, strips<B> *mine)
{
    UNROLL
    for (int p = 0; p < 2; p++) {
        const int k = B::group_summands == 2 && summands->parity != (s.chirality ^ p);
        cursor_move_onto(&s, &summands[k]);
        if (B::group_summands == 2) {
            struct summand summand = summands[k];
            summand.hops = p == 1 || a->form.wide_right ? summand.hops : 0;
            chiral_rows applied[2];
            apply_to_right(B::family, a, is_link, &summand, s, applied);
            memcpy(mine->right[p], applied[0], sizeof(chiral_rows));
        } else if (p == 0) {
            apply_to_right(B::family, a, is_link, summands, s, mine->right);
        }
        if (p < B::layers)
            load_left<B>(a, &s, p, left_column,
                         k < present && (p == 0 || left_is_wide(B::family, a)), mine->left[p]);
    }
}

/* A coarse summand reads its rows of each matrix an entry at a time, so its group of threads first
 * prefetches them all. */
template <class B>
SITE_FN void prefetch_rows(const struct contract_args *a, bool is_link,
                           const struct summand *summand)
{
    const int half = a->op.half_rows;
    const int row = B::chirality() * half + summand->group * COARSE_GROUP_ROWS;
    const size_t offset = (size_t)row * 2 * half * sizeof(stored) + threadIdx.x % B::strips * 128;
    const auto ask = [&](const void *matrices, int64_t number) {
        const size_t bytes = stored_bytes(4 * half * half);
        if (offset < bytes)
            asm volatile(
                "prefetch.global.L1 [%0];" ::"l"((const char *)matrices + number * bytes + offset));
    };
    for (unsigned hops = a->uv ? 0 : summand->hops; hops; hops &= hops - 1)
        ask(a->op.links[0].tile,
            ((int64_t)2 * summand->site + a->form.side) * AXES + lowest_bit(hops));
    if (!is_link && a->op.site)
        ask(a->op.site, summand->site);
}

/* Adds one batch to the sums. It starts at summand `first` of the list, which has `count`. */
template <class B>
SITE_FN void contract_batch(const struct contract_args *a, struct block_work work, int first,
                            int count, on_chip<B> *shared, struct mma_sums *sums)
{
    const int summand = first + B::group() * B::group_summands;
    struct site_cursor s;
    s.columns = B::vectors(a);
    s.chirality = B::chirality();
    s.column = work.column + B::column();
    s.remaining = B::remaining_from(s.column, s.columns);
    if (B::family == COARSE_FAMILY)
        prefetch_rows<B>(a, work.term < SITE_TERM, &shared->summands[summand]);
    strips<B> mine;
    if (work.term < SITE_TERM)
        compute_strips<B>(a, true, &shared->summands[summand], count - summand, s,
                          work.row + B::column(), &mine);
    else
        compute_strips<B>(a, false, &shared->summands[summand], count - summand, s,
                          work.row + B::column(), &mine);

    const int layers = left_is_wide(B::family, a) ? 2 : 1;
    const struct scalings by = scale_to_peaks(&mine, 2, shared);
    UNROLL
    for (int p = 0; p < 2; p++) {
        store_right(mine.right[p], s.chirality ^ p, shared);
        if (p < B::layers && p < layers)
            store_left(mine.left[p % B::layers], p % B::layers, shared);
    }
    __syncthreads();
    for (int layer = 0; layer < layers; layer++)
        multiply(shared, layer, left_chirality_of_warp<B>() ^ layer, by.left.down * by.right.down,
                 sums);
}

template <class B>
static __global__ void __launch_bounds__(B::threads, 2)
    vuv_kernel(const __grid_constant__ struct contract_args args)
{
    extern __shared__ word memory[];
    on_chip<B> *shared = (on_chip<B> *)memory;
    if (B::family == COARSE_FAMILY && B::is_full)
        __builtin_assume(args.op.half_rows == B::width);
    const struct block_work work = work_of_block<B>(&args);
    if (!term_is_wanted(&args, work.aggregate, work.term))
        return;
    struct mma_sums sums[B::left_fragments] = {};
    for (int done = 0; has_summands_from(done, shared); done += B::listed) {
        const int count = list_summands(&args, work, done, shared);
        for (int first = 0; first < count; first += B::batch)
            contract_batch(&args, work, first, count, shared, sums);
    }
    store_sums<B>(shared->term, B::vectors(&args), work, sums);
}

template <class B> static void launch(const struct contract_args *a, cudaStream_t stream)
{
    const int layers = B::family != WILSON_FAMILY && a->form.wide_left ? 2 : 1;
    const size_t bytes = sizeof(on_chip<B>) - (B::layers - layers) * sizeof(on_chip<B>::left[0]);
    cudaFuncSetAttribute(vuv_kernel<B>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         sizeof(on_chip<B>));
    vuv_kernel<B><<<block_count<B>(a), B::threads, bytes, stream>>>(*a);
}

/* N = 24 gets a kernel in which it is a constant. Double precision is seldom used where speed
 * matters, so it has only the general one. */
template <enum family family>
static void launch_for(const struct contract_args *a, cudaStream_t stream)
{
#if REAL_BYTES == 4
    if constexpr (family == WILSON_FAMILY) {
        if (!a->uv && a->form.hops)
            return (a->form.goes_back ? launch_wilson<true> : launch_wilson<false>)(a, stream);
    } else if (a->tile.vectors == 24 && (family != COARSE_FAMILY || a->op.half_rows == 24)) {
        return launch<blocking<family, 24, 24>>(a, stream);
    }
#endif
    launch<blocking<family, 24, 0>>(a, stream);
}

void VARIANT(vuv)(const void *args, void *stream)
{
    const struct contract_args *a = (const struct contract_args *)args;
    switch (a->op.family) {
    case WILSON_FAMILY:
        launch_for<WILSON_FAMILY>(a, (cudaStream_t)stream);
        break;
    case STAGGERED_FAMILY:
        launch_for<STAGGERED_FAMILY>(a, (cudaStream_t)stream);
        break;
    case COARSE_FAMILY:
        launch_for<COARSE_FAMILY>(a, (cudaStream_t)stream);
        break;
    }
}
