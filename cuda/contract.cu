/* The contraction on a GPU.
 *
 * A block builds BLOCK x BLOCK entries of one term, for one chirality of the right vectors and both
 * of the left, which then share the products with the links. Its warps take turns at the term's
 * pieces, four at a time. A thread computes its strips of the panels in registers, in the very
 * layout that the tensor cores want, so the loop has no barrier. The warps' sums are added at the
 * end, in a fixed order. The blocks of an aggregate are launched together, so that they meet in the
 * L2 cache. */

/* Three tiles across make N = 24 one block; doubles have room for two. */
#define STRIP_ENTRIES (STORAGE == 0 ? 2 : 3)

#include "cuda/contract.h"

#include "core/contraction.h"
#include "cuda/tensor.cuh"

enum { BLOCK = STRIP_ENTRIES * STRIP_GAP, WARPS = 4, THREADS = WARPS * WARP };

/* A block's place in the work. */
struct share {
    int64_t aggregate;
    int term;
    int chirality;
    int first_row, first_column;
};

SHARED_FN int blocks_per_aggregate(int vectors)
{
    return TERMS * 2 * ceil_div(vectors, BLOCK) * ceil_div(vectors, BLOCK);
}

SITE_FN struct share share_of_block(int vectors)
{
    const unsigned across = ceil_div(vectors, BLOCK), block = blockIdx.x;
    struct share share;
    share.first_column = block % across * BLOCK;
    share.first_row = block / across % across * BLOCK;
    share.chirality = block / (across * across) % 2;
    share.term = TERMS - 1 - block / (2 * across * across) % TERMS;
    share.aggregate = block / blocks_per_aggregate(vectors);
    return share;
}

/* Adds panel p to the sums. sums[q] is for the left chirality s->chirality ^ q. */
template <enum family family, int rows>
SITE_FN void contract_panel(const struct contract_args *a, const struct slice *s, int p,
                            bool present, int left_column, const strip *panel_strips,
                            tile_sums *sums)
{
    const right_operand<rows> right = prepare_right<rows>(panel_strips);
    const bool wide = left_is_wide(family, a);
    UNROLL
    for (int q = 0; q < 2; q++) {
        /* A staggered panel's chirality differs between the lanes, so there it is a mask. */
        if (family != STAGGERED_FAMILY && q != p && !wide)
            continue;
        const int chirality = s->chirality ^ q;
        const bool matches = wide || panel_chirality(family, a, s, p) == chirality;
        const struct matrix m = submatrix(left_vectors(family, a, s, p, chirality), 0, left_column);
        strip left[rows];
        UNROLL
        for (int r = 0; r < rows; r++) {
            const bool counts = present && matches && r < valid_panel_rows(family, a, s);
            left[r] = matrix_strip(m, r, counts ? s->columns - left_column : 0);
        }
        add_product<rows>(sums[q], left, right);
    }
}

SITE_FN void store_block(const struct term *term, struct share share, int vectors,
                         const tile_sums *sums)
{
    __shared__ cplx partial[WARPS][2][BLOCK][BLOCK];
    const int lane = threadIdx.x % WARP;
    UNROLL
    for (int q = 0; q < 2; q++) {
        FOR_ENTRIES(i) {
            FOR_ENTRIES(j) {
                cplx *pair = &partial[threadIdx.x / WARP][q][STRIP_GAP * i + lane / 4]
                                     [STRIP_GAP * j + 2 * (lane % 4)];
                pair[0] = c_make(sums[q][i][j][0], sums[q][i][j][2]);
                pair[1] = c_make(sums[q][i][j][1], sums[q][i][j][3]);
            }
        }
    }
    __syncthreads();
    for (int k = threadIdx.x; k < 2 * BLOCK * BLOCK; k += THREADS) {
        const int q = k / (BLOCK * BLOCK), i = k / BLOCK % BLOCK, j = k % BLOCK;
        if (share.first_row + i >= vectors || share.first_column + j >= vectors)
            continue;
        const int row = (share.chirality ^ q) * vectors + share.first_row + i;
        const int entry = row * 2 * vectors + share.chirality * vectors + share.first_column + j;
        cplx sum = term->accumulate ? term->out[entry] : c_make(0, 0);
        UNROLL
        for (int warp = 0; warp < WARPS; warp++)
            sum = c_make(sum.re + partial[warp][q][i][j].re, sum.im + partial[warp][q][i][j].im);
        term->out[entry] = sum;
        if (term->mirror)
            term->mirror[entry] = mirrored(sum, q == 0);
    }
}

/* `rows` is panel_rows(family). `known_vectors` is N, or zero to take it from the arguments. */
template <enum family family, int rows, int known_vectors>
static __global__ void __launch_bounds__(THREADS, 2)
    contract_kernel(const __grid_constant__ struct contract_args args)
{
    const struct contract_args *a = &args;
    const int vectors = known_vectors ? known_vectors : a->tile.vectors;
    const struct share share = share_of_block(vectors);
    if (!term_is_wanted(a, share.aggregate, share.term))
        return;
    const struct term term = term_of(family, a, share.aggregate, share.term);
    const int lane = threadIdx.x % WARP, lane_column = lane / PIECES_PER_WARP;
    __builtin_assume(lane_column < STRIP_GAP);

    struct slice s;
    s.columns = vectors;
    s.chirality = share.chirality;
    slice_move_to(&s, share.first_column + lane_column);
    tile_sums sums[2] = {};
    for (int first = threadIdx.x / WARP * PIECES_PER_WARP; first < term.pieces;
         first += WARPS * PIECES_PER_WARP) {
        /* A lane beyond the last piece repeats it, and multiplies it by zeros. */
        const int piece = first + lane % PIECES_PER_WARP;
        const unsigned hops = locate_piece(family, a, &term, min_int(piece, term.pieces - 1), &s);
        panel panels[2];
        fill_panels(family, a, &term, &s, hops, panels);
        UNROLL
        for (int p = 0; p < panel_count(family); p++)
            contract_panel<family, rows>(a, &s, p, piece < term.pieces,
                                         share.first_row + lane_column, panels[p], sums);
    }
    store_block(&term, share, vectors, sums);
}

template <enum family family, int rows>
static void launch(const struct contract_args *a, cudaStream_t stream)
{
    const int64_t aggregates = volume(a->tile.box.extent) / volume(a->tile.block);
    const unsigned blocks = (unsigned)(aggregates * blocks_per_aggregate(a->tile.vectors));
    if (REAL_BYTES == 4 && a->tile.vectors == BLOCK)
        contract_kernel<family, rows, REAL_BYTES == 4 ? BLOCK : 0>
            <<<blocks, THREADS, 0, stream>>>(*a);
    else
        contract_kernel<family, rows, 0><<<blocks, THREADS, 0, stream>>>(*a);
}

void VARIANT(contract)(const void *args, void *stream)
{
    const struct contract_args *a = (const struct contract_args *)args;
    if (a->op.family == WILSON_FAMILY)
        launch<WILSON_FAMILY, WILSON_HALF>(a, (cudaStream_t)stream);
    else if (a->op.family == STAGGERED_FAMILY)
        launch<STAGGERED_FAMILY, STAGGERED_ROWS>(a, (cudaStream_t)stream);
    else
        launch<COARSE_FAMILY, COARSE_PANEL>(a, (cudaStream_t)stream);
}
