/* The contraction on a GPU.
 *
 * A block builds one term, for up to `width` left and right vectors in both chiralities, and takes
 * its pieces a chunk at a time. First each thread computes a strip of both panels in registers. The
 * block then scales those and the left vectors by their largest entries, and puts them in shared
 * memory. Last each warp multiplies its share of them on the tensor cores. So nothing is computed
 * or split twice, and a thread carries few sums. The blocks of an aggregate are launched together,
 * and meet in the L2 cache. */

/* A strip is 16 bytes. */
#define STRIP_ENTRIES (STORAGE == 0 ? 1 : 2)

#include "cuda/contract.h"

#include "core/contraction.h"
#include "cuda/tensor.cuh"

/* Groups of threads in a block, each with a strip for every column; and pieces listed at a time. */
enum { GROUPS = 4 * STRIP_ENTRIES, LISTED = 128 };

/* `known_vectors` is N, or zero to take that from the arguments. */
template <enum family family_, int width_, int known_vectors> struct blocking {
    static constexpr enum family family = family_;
    static constexpr int width = width_, threads = TILE * width, left_tiles = width / TILE;
    static constexpr int strips = width / STRIP_ENTRIES;         /* across one chirality */
    static constexpr int rows = family == WILSON_FAMILY ? 6 : 4; /* of a panel, padded */
    static constexpr int lines = GROUPS * rows / WORD_ROWS;
    /* A staggered site has one chirality, so there a group takes an even site and an odd one. */
    static constexpr int group_pieces = family == STAGGERED_FAMILY ? 2 : 1;
    static constexpr int chunk = GROUPS * group_pieces;
    /* Wide left vectors have the rows of both panels. */
    static constexpr int layers = family == WILSON_FAMILY ? 1 : 2;

    static __device__ int vectors(const struct contract_args *a)
    {
        return known_vectors ? known_vectors : a->tile.vectors;
    }

    /* The columns that are left from one on, or as many as make no difference. */
    static __device__ int left_from(int column, int columns)
    {
        return known_vectors == width ? STRIP_ENTRIES : columns - column;
    }
};

/* The words of a strip lie apart, and two more end each line, so that neither the stores nor the
 * loads of a quarter warp meet in a bank. */
template <class B> struct on_chip {
    struct term term;
    struct piece pieces[LISTED];
    unsigned peaks[2][2]; /* of the right and left operands, in alternate chunks */
    word right[2][B::lines][2 * B::width + 2];       /* by the chirality of the rows */
    word left[B::layers][2][B::lines][B::width + 2]; /* by that of the columns */
};

/* A block's first left and right vector. */
struct corner {
    int row, column;
};

/* ---- A thread's strips ---- */

template <class B> struct strips {
    panel right[2];
    strip left[B::layers][B::rows];
};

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

template <class B>
SITE_FN void store_strips(const strips<B> *mine, int layers, struct scaling right,
                          struct scaling left, on_chip<B> *shared)
{
    const unsigned place = threadIdx.x % (2 * B::strips), chirality = place / B::strips;
    UNROLL
    for (int r = 0; r < B::rows; r += WORD_ROWS) {
        const int line = r / WORD_ROWS * GROUPS + threadIdx.x / (2 * B::strips);
        UNROLL
        for (int p = 0; p < 2; p++) {
            word words[STRIP_ENTRIES];
            right_words(mine->right[p] + r, right.up, words);
            FOR_ENTRIES(k) {
                if (k == 0 || SPLITS_RIGHT)
                    shared->right[chirality ^ p][line][place + k * B::width] = words[k];
                if (p < B::layers && p < layers)
                    shared
                        ->left[p % B::layers][chirality][line][place % B::strips + k * B::strips] =
                        left_word(mine->left[p % B::layers] + r, k, left.up);
            }
        }
    }
}

/* ---- A warp's tiles: the left vectors of one chirality, against 16 right ones ---- */

template <class B> SITE_FN int left_chirality_of_warp(void)
{
    return threadIdx.x / WARP / B::left_tiles;
}

/* Of the first of the lane's right words, in a line. */
template <class B> SITE_FN unsigned right_place(void)
{
    return threadIdx.x / WARP % B::left_tiles * TILE + threadIdx.x % WARP / STEP_LINES;
}

template <class B>
SITE_FN void multiply(const on_chip<B> *shared, int layer, real scale, struct tile_sums *sums)
{
    const int chirality = left_chirality_of_warp<B>(), lane = threadIdx.x % WARP;
    struct tile_product products[B::left_tiles] = {};
    UNROLL
    for (int step = 0; step < B::lines; step += STEP_LINES) {
        const word *right =
            shared->right[chirality ^ layer][step + lane % STEP_LINES] + right_place<B>();
        const word *left =
            shared->left[layer][chirality][step + lane % STEP_LINES] + lane / STEP_LINES;
        const word pair[2] = {right[0], right[B::width]};
        UNROLL
        for (int i = 0; i < B::left_tiles; i++)
            add_step(&products[i], left[i * TILE], pair);
    }
    UNROLL
    for (int i = 0; i < B::left_tiles; i++)
        add_product(&sums[i], scale, &products[i]);
}

SITE_FN void store_result(const struct term *term, int entry, int left, bool same_chirality,
                          strip sum)
{
    if (term->accumulate)
        sum = strip_fma(sum, 1, strip_load(term->out + entry, left));
    strip_store(term->out + entry, left, sum);
    if (term->mirror) {
        FOR_ENTRIES(k)
            sum.entry[k] = mirrored(sum.entry[k], same_chirality);
        strip_store(term->mirror + entry, left, sum);
    }
}

template <class B>
SITE_FN void store_sums(const struct term term, int n, struct corner corner,
                        const struct tile_sums *sums)
{
    const int chirality = left_chirality_of_warp<B>();
    UNROLL
    for (int j = 0; j < 2; j += STRIP_ENTRIES) {
        const unsigned right = right_place<B>() + j * B::width;
        const int column = corner.column + right % B::strips * STRIP_ENTRIES,
                  right_chirality = right / B::strips;
        UNROLL
        for (int k = 0; k < 2 * B::left_tiles; k++) {
            const unsigned left = k / 2 * TILE + 2 * (threadIdx.x % STEP_LINES) + k % 2;
            const int row = corner.row + left % B::strips * STRIP_ENTRIES + left / B::strips;
            strip sum;
            FOR_ENTRIES(e)
                sum.entry[e] = c_make(sums[k / 2].re[2 * (j + e) + k % 2],
                                      sums[k / 2].im[2 * (j + e) + k % 2]);
            if (row < n)
                store_result(&term, (chirality * n + row) * 2 * n + right_chirality * n + column,
                             B::left_from(column, n), chirality == right_chirality, sum);
        }
    }
}

/* ---- Asking for a Wilson piece a chunk early. The threads of its group share the lines. ---- */

template <class B> SITE_FN void prefetch(const void *records, int64_t index, int bytes)
{
    enum { CACHE_LINE = 128 };
    UNROLL
    for (int first = 0; first < bytes; first += 2 * B::strips * CACHE_LINE) {
        const int offset = first + threadIdx.x % (2 * B::strips) * CACHE_LINE;
        const char *line = (const char *)records + index * bytes + offset;
        if (offset < bytes)
            asm volatile("prefetch.global.L1 [%0];" ::"l"(line));
    }
}

/* Neighbours along x and y are pieces of the same chunk or the next, and need no asking. To ask for
 * an address that is not mapped is harmless, but very slow. */
template <class B>
SITE_FN void prefetch_piece(const struct contract_args *a, bool is_link, const struct piece *piece)
{
    const int bytes = (int)right_bytes(B::family, a, B::vectors(a));
    prefetch<B>(a->right.tile, piece->site, bytes);
    if (piece->hops)
        prefetch<B>(a->op.links[0].tile, piece->site, AXES * stored_bytes(9));
    if (is_link) {
        prefetch<B>(piece->beyond[0], 0, bytes);
        return;
    }
    if (a->op.site && a->form.site_weight != 0)
        prefetch<B>(a->op.site, piece->site, 2 * PACKED_BLOCK_ENTRIES * sizeof(cplx));
    UNROLL
    for (int mu = 2; mu < AXES; mu++)
        if (piece->hops >> mu & 1)
            prefetch<B>(a->right.tile,
                        piece->site + index_of(moved(point_all(0), mu, 1), a->tile.box.extent),
                        bytes);
}

/* ---- The block ---- */

/* `first` is the chunk's first piece in the list, which has `count`. */
template <class B>
SITE_FN void contract_chunk(const struct contract_args *a, bool is_link, struct corner corner,
                            int first, int count, on_chip<B> *shared, struct tile_sums *sums)
{
    const unsigned place = threadIdx.x % (2 * B::strips);
    const int piece = first + threadIdx.x / (2 * B::strips) * B::group_pieces;
    const int column = place % B::strips * STRIP_ENTRIES;
    struct slice s;
    s.columns = B::vectors(a);
    s.chirality = place / B::strips;
    s.column = corner.column + column;
    s.left = B::left_from(s.column, s.columns);
    strips<B> mine;
    if (is_link)
        compute_strips<B>(a, true, &shared->pieces[piece], count - piece, s, corner.row + column,
                          &mine);
    else
        compute_strips<B>(a, false, &shared->pieces[piece], count - piece, s, corner.row + column,
                          &mine);

    if (B::family == WILSON_FAMILY && !a->uv && first + B::chunk < min_int(count, LISTED))
        prefetch_piece<B>(a, is_link, &shared->pieces[piece + B::chunk]);
    const int turn = first / B::chunk % 2, layers = left_is_wide(B::family, a) ? 2 : 1;
    raise_peak(&shared->peaks[turn][0], mine.right, 2, B::rows);
    raise_peak(&shared->peaks[turn][1], mine.left, B::layers, B::rows);
    __syncthreads();
    const struct scaling right = scaling_for(shared->peaks[turn][0]),
                         left = scaling_for(shared->peaks[turn][1]);
    if (threadIdx.x < 2)
        shared->peaks[1 - turn][threadIdx.x] = 0;
    store_strips<B>(&mine, layers, right, left, shared);
    __syncthreads();
    for (int layer = 0; layer < layers; layer++)
        multiply<B>(shared, layer, left.down * right.down, sums);
}

/* Lists pieces from the term's `first` on. Those beyond its last repeat that. */
template <class B>
SITE_FN void list_pieces(const struct contract_args *a, unsigned aggregate, int index, int first,
                         on_chip<B> *shared)
{
    if (threadIdx.x < LISTED) {
        const struct term term = term_of(B::family, a, aggregate, index);
        shared->pieces[threadIdx.x] =
            piece_of(B::family, a, &term, min_int(term.first + first + threadIdx.x, term.end - 1));
        if (threadIdx.x == 0 && first == 0) {
            shared->term = term;
            shared->peaks[0][0] = shared->peaks[0][1] = 0;
        }
    }
    __syncthreads();
}

template <class B>
static __global__ void __launch_bounds__(B::threads, 2)
    contract_kernel(const __grid_constant__ struct contract_args args)
{
    extern __shared__ word memory[];
    on_chip<B> *shared = (on_chip<B> *)memory;
    const unsigned across = ceil_div(B::vectors(&args), B::width), terms = term_count(&args);
    const struct corner corner = {(int)(blockIdx.x / across % across * B::width),
                                  (int)(blockIdx.x % across * B::width)};
    const unsigned aggregate = blockIdx.x / (across * across) / terms;
    const int index = terms - 1 - blockIdx.x / (across * across) % terms;
    if (!term_is_wanted(&args, aggregate, index))
        return;
    struct tile_sums sums[B::left_tiles] = {};
    for (int done = 0, left = 1; left > 0; done += LISTED, left -= LISTED) {
        list_pieces<B>(&args, aggregate, index, done, shared);
        left = shared->term.end - shared->term.first - done;
        for (int first = 0; first < min_int(left, LISTED); first += B::chunk)
            contract_chunk<B>(&args, index < SITE_TERM, corner, first, left, shared, sums);
    }
    store_sums<B>(shared->term, B::vectors(&args), corner, sums);
}

template <class B> static void launch(const struct contract_args *a, cudaStream_t stream)
{
    const int across = ceil_div(a->tile.vectors, B::width);
    const int64_t aggregates = volume(a->tile.box.extent) / volume(a->tile.block);
    const int layers = B::family != WILSON_FAMILY && a->form.wide_left ? 2 : 1;
    const size_t bytes = sizeof(on_chip<B>) - (B::layers - layers) * sizeof(on_chip<B>::left[0]);
    cudaFuncSetAttribute(contract_kernel<B>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         sizeof(on_chip<B>));
    contract_kernel<B>
        <<<(unsigned)(aggregates * term_count(a) * across * across), B::threads, bytes, stream>>>(
            *a);
}

/* The usual N are constants. Double precision is not for speed, and is spared the code. */
template <enum family family>
static void launch_for(const struct contract_args *a, cudaStream_t stream)
{
    if constexpr (REAL_BYTES == 4) {
        if (a->tile.vectors == 24)
            return launch<blocking<family, 24, 24>>(a, stream);
        if constexpr (family == WILSON_FAMILY)
            if (a->tile.vectors == 32)
                return launch<blocking<family, 32, 32>>(a, stream);
    }
    launch<blocking<family, 24, 0>>(a, stream);
}

void VARIANT(contract)(const void *args, void *stream)
{
    const struct contract_args *a = (const struct contract_args *)args;
    if (a->op.family == WILSON_FAMILY)
        launch_for<WILSON_FAMILY>(a, (cudaStream_t)stream);
    else if (a->op.family == STAGGERED_FAMILY)
        launch_for<STAGGERED_FAMILY>(a, (cudaStream_t)stream);
    else
        launch_for<COARSE_FAMILY>(a, (cudaStream_t)stream);
}
