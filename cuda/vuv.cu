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

/* Left vectors are zero in rows that do not exist, which makes up for the padding of both operands.
 */
template <class B>
SITE_FN void load_left(const struct contract_args *a, const struct slice *s, int p, int column,
                       bool counts, strip *left)
{
    const struct matrix m = submatrix(left_vectors(B::family, a, s, p, s->chirality), 0, column);
    UNROLL
    for (int r = 0; r < B::rows; r++)
        left[r] = r < valid_panel_rows(B::family, a, s) && counts
                      ? matrix_strip(m, r, B::left_from(column, s->columns))
                      : strip_zero();
}

/* `present` is how many pieces are left, from the first of the thread's group. */
template <class B>
SITE_FN void compute_strips(const struct contract_args *a, bool is_link, const struct piece *pieces,
                            int present, struct slice s, int left_column, strips<B> *mine)
{
    UNROLL
    for (int p = 0; p < 2; p++) {
        const int k = B::group_pieces == 2 && pieces->parity != (s.chirality ^ p);
        slice_move_onto(&s, &pieces[k]);
        if (B::group_pieces == 2) {
            struct piece piece = pieces[k];
            piece.hops = p == 1 || a->form.wide_right ? piece.hops : 0;
            panel panels[2];
            fill_panels(B::family, a, is_link, &piece, s, panels);
            memcpy(mine->right[p], panels[0], sizeof(panel));
        } else if (p == 0) {
            fill_panels(B::family, a, is_link, pieces, s, mine->right);
        }
        if (p < B::layers)
            load_left<B>(a, &s, p, left_column,
                         k < present && (p == 0 || left_is_wide(B::family, a)), mine->left[p]);
    }
}

/* A coarse piece reads its rows of each matrix an entry at a time, so its group first asks for them
 * all. */
template <class B>
SITE_FN void prefetch_rows(const struct contract_args *a, bool is_link, const struct piece *piece)
{
    const int half = a->op.half_rows;
    const int row = B::chirality() * half + piece->group * COARSE_PANEL;
    const size_t offset = (size_t)row * 2 * half * sizeof(stored) + threadIdx.x % B::strips * 128;
    const auto ask = [&](const void *matrices, int64_t number) {
        const size_t bytes = stored_bytes(4 * half * half);
        if (offset < bytes)
            asm volatile(
                "prefetch.global.L1 [%0];" ::"l"((const char *)matrices + number * bytes + offset));
    };
    for (unsigned hops = a->uv ? 0 : piece->hops; hops; hops &= hops - 1)
        ask(a->op.links[0].tile,
            ((int64_t)2 * piece->site + a->form.side) * AXES + lowest_bit(hops));
    if (!is_link && a->op.site)
        ask(a->op.site, piece->site);
}

/* `first` is the chunk's first piece in the list, which has `count`. */
template <class B>
SITE_FN void contract_chunk(const struct contract_args *a, struct share share, int first, int count,
                            on_chip<B> *shared, struct tile_sums *sums)
{
    const int piece = first + B::group() * B::group_pieces;
    struct slice s;
    s.columns = B::vectors(a);
    s.chirality = B::chirality();
    s.column = share.column + B::column();
    s.left = B::left_from(s.column, s.columns);
    if (B::family == COARSE_FAMILY)
        prefetch_rows<B>(a, share.term < SITE_TERM, &shared->pieces[piece]);
    strips<B> mine;
    if (share.term < SITE_TERM)
        compute_strips<B>(a, true, &shared->pieces[piece], count - piece, s,
                          share.row + B::column(), &mine);
    else
        compute_strips<B>(a, false, &shared->pieces[piece], count - piece, s,
                          share.row + B::column(), &mine);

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
    const struct share share = share_of_block<B>(&args);
    if (!term_is_wanted(&args, share.aggregate, share.term))
        return;
    struct tile_sums sums[B::left_tiles] = {};
    for (int done = 0; has_pieces_from(done, shared); done += B::listed) {
        const int count = list_pieces(&args, share, done, shared);
        for (int first = 0; first < count; first += B::chunk)
            contract_chunk(&args, share, first, count, shared, sums);
    }
    store_sums<B>(shared->term, B::vectors(&args), share, sums);
}

template <class B> static void launch(const struct contract_args *a, cudaStream_t stream)
{
    const int layers = B::family != WILSON_FAMILY && a->form.wide_left ? 2 : 1;
    const size_t bytes = sizeof(on_chip<B>) - (B::layers - layers) * sizeof(on_chip<B>::left[0]);
    cudaFuncSetAttribute(vuv_kernel<B>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         sizeof(on_chip<B>));
    vuv_kernel<B><<<share_count<B>(a), B::threads, bytes, stream>>>(*a);
}

/* The usual N are constants. Double precision is not for speed, and is spared the code. */
template <enum family family>
static void launch_for(const struct contract_args *a, cudaStream_t stream)
{
#if REAL_BYTES == 4
    if constexpr (family == WILSON_FAMILY) {
        if (!a->uv && a->form.hops)
            return launch_wilson(a, stream);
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
