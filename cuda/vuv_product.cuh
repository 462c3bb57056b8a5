/* How a thread block computes its part of vuv: one term (see core/kernels/vuv.h), for up to `width`
 * left and right vectors in both chiralities.
 *
 * The block takes the term's summands a batch at a time. First each thread computes a strip of M R
 * in registers. It scales that and the left vectors, and puts them in shared memory. Last each warp
 * multiplies its part of them on the tensor cores. So no operand is computed or split into fp16
 * parts twice, and a thread carries few sums. The blocks of an aggregate are launched together, so
 * that they find each other's data in the L2 cache. */
#ifndef CUDA_VUV_PRODUCT_CUH
#define CUDA_VUV_PRODUCT_CUH

#include "core/kernels/vuv.h"
#include "cuda/tensor.cuh"

/* A block has this many groups of threads. A group works on one summand at a time, with a thread
 * for each strip of columns. */
enum { GROUPS = 4 * STRIP_ENTRIES };

/* `known_vectors` is N, or zero to take that from the arguments. */
template <enum family family_, int width_, int known_vectors> struct blocking {
    static constexpr enum family family = family_;
    static constexpr int width = width_, threads = MMA_SIDE * width,
                         left_fragments = width / MMA_SIDE;
    static constexpr bool is_full = known_vectors == width;
    static constexpr int strips = width / STRIP_ENTRIES; /* across one chirality */
    static constexpr int rows =
        family == WILSON_FAMILY ? 6 : 4; /* of a summand in one chirality, padded */
    static constexpr int lines = GROUPS * rows / WORD_ROWS;
    /* A staggered site has one chirality, so there a group takes an even site and an odd one. */
    static constexpr int group_summands = family == STAGGERED_FAMILY ? 2 : 1;
    static constexpr int batch = GROUPS * group_summands;
    static constexpr int listed = family == WILSON_FAMILY ? 64 : 128; /* summands at a time */
    /* Wide left vectors are nonzero in the rows of both chiralities, which are two layers. */
    static constexpr int layers = family == WILSON_FAMILY ? 1 : 2;

    SHARED_FN int vectors(const struct contract_args *a)
    {
        return known_vectors ? known_vectors : a->tile.vectors;
    }

    /* The columns from `column` to the end. If all strips are whole, a constant serves as well. */
    SITE_FN int remaining_from(int column, int columns)
    {
        return is_full ? STRIP_ENTRIES : columns - column;
    }

    /* Of the calling thread: */
    SITE_FN unsigned group(void)
    {
        return threadIdx.x / (2 * strips);
    }

    SITE_FN unsigned place(void)
    {
        return threadIdx.x % (2 * strips);
    }

    SITE_FN int chirality(void)
    {
        return place() / strips;
    }

    SITE_FN int column(void)
    {
        return threadIdx.x % strips * STRIP_ENTRIES;
    }
};

/* The block's shared memory. The words of a strip are stored far apart, and each line is padded by
 * two, so that the stores and loads of a quarter warp have no bank conflicts. */
template <class B> struct on_chip {
    struct term term;
    struct summand summands[B::listed];
    unsigned peaks[2];                               /* of the right and left operands */
    word right[2][B::lines][2 * B::width + 2];       /* by the chirality of the rows */
    word left[B::layers][2][B::lines][B::width + 2]; /* by that of the columns */
};

/* A block's term, and its first left and right vector. */
struct block_work {
    unsigned aggregate;
    int term, row, column;
};

template <class B> static unsigned block_count(const struct contract_args *a)
{
    const int across = ceil_div(a->tile.vectors, B::width);
    const int64_t aggregates = volume(a->tile.box.extent) / volume(a->tile.block);
    return (unsigned)(aggregates * term_count(a) * across * across);
}

template <class B> SITE_FN struct block_work work_of_block(const struct contract_args *a)
{
    const unsigned across = ceil_div(B::vectors(a), B::width), terms = term_count(a);
    const unsigned term = blockIdx.x / (across * across);
    return {term / terms, (int)(terms - 1 - term % terms),
            (int)(blockIdx.x / across % across * B::width), (int)(blockIdx.x % across * B::width)};
}

/* Tells the compiler that all lanes have the same value, so that it can use a uniform register. */
SITE_FN unsigned uniform(unsigned value)
{
    return __reduce_max_sync(~0u, value);
}

/* Lists the term's summands from `first` on in shared memory, and returns how many there are. The
 * rest of the list repeats the last. */
template <class B>
SITE_FN int list_summands(const struct contract_args *a, struct block_work work, int first,
                          on_chip<B> *shared)
{
    if (threadIdx.x < B::listed) {
        const struct term term = term_of(B::family, a, work.aggregate, work.term);
        shared->summands[threadIdx.x] = summand_of(
            B::family, a, &term, min_int(term.first + first + threadIdx.x, term.end - 1));
        if (threadIdx.x == 0 && first == 0) {
            shared->term = term;
            shared->peaks[0] = shared->peaks[1] = 0;
        }
    }
    __syncthreads();
    return uniform(min_int(shared->term.end - shared->term.first - first, B::listed));
}

template <class B> SITE_FN bool has_summands_from(int first, const on_chip<B> *shared)
{
    return first == 0 || shared->term.first + first < shared->term.end;
}

/* ---- From a thread's registers to shared memory ---- */

template <class B> struct strips {
    chiral_rows right[2];
    strip left[B::layers][B::rows];
};

struct scalings {
    struct scaling right, left;
};

/* Scales a batch's operands into the range of fp16, by the largest entries so far. Includes a
 * barrier. */
template <class B>
SITE_FN struct scalings scale_to_peaks(strips<B> *mine, int chiralities, on_chip<B> *shared)
{
    if (REAL_BYTES == 4) {
        const unsigned right = peak_in_warp(mine->right, chiralities, B::rows),
                       left = peak_in_warp(mine->left, B::layers, B::rows);
        if (threadIdx.x % WARP < 2)
            atomicMax(&shared->peaks[threadIdx.x % WARP], threadIdx.x % WARP ? left : right);
    }
    __syncthreads();
    const struct scalings by = {scaling_for(uniform(shared->peaks[0])),
                                scaling_for(uniform(shared->peaks[1]))};
    UNROLL
    for (int r = 0; r < B::rows; r++) {
        UNROLL
        for (int p = 0; p < chiralities; p++)
            mine->right[p][r] = strip_times(by.right.up, mine->right[p][r]);
        UNROLL
        for (int p = 0; p < B::layers; p++)
            mine->left[p][r] = strip_times(by.left.up, mine->left[p][r]);
    }
    return by;
}

template <class B> SITE_FN unsigned line_of_row(int row)
{
    return row / WORD_ROWS * GROUPS + B::group();
}

template <class B> SITE_FN void store_right(const strip *rows, int chirality, on_chip<B> *shared)
{
    UNROLL
    for (int r = 0; r < B::rows; r += WORD_ROWS) {
        word words[STRIP_ENTRIES];
        right_words(rows + r, words);
        FOR_ENTRIES(k)
            if (k == 0 || SPLITS_RIGHT)
                shared->right[chirality][line_of_row<B>(r)][B::place() + k * B::width] = words[k];
    }
}

template <class B> SITE_FN void store_left(const strip *rows, int layer, on_chip<B> *shared)
{
    UNROLL
    for (int r = 0; r < B::rows; r += WORD_ROWS) {
        word *line = shared->left[layer][B::chirality()][line_of_row<B>(r)];
        FOR_ENTRIES(k)
            line[threadIdx.x % B::strips + k * B::strips] = left_word(rows + r, k);
    }
}

/* ---- A warp's products: the left vectors of one chirality, against 16 right ones ---- */

template <class B> SITE_FN int left_chirality_of_warp(void)
{
    return threadIdx.x / WARP / B::left_fragments;
}

/* The position in a line of the first of the lane's two words of the right operand. */
template <class B> SITE_FN unsigned right_place(void)
{
    return threadIdx.x / WARP % B::left_fragments * MMA_SIDE + threadIdx.x % WARP / STEP_LINES;
}

/* `rows` is the chirality of the right operand's rows. */
template <class B>
SITE_FN void multiply(const on_chip<B> *shared, int layer, int rows, real down,
                      struct mma_sums *sums)
{
    const int chirality = left_chirality_of_warp<B>(), lane = threadIdx.x % WARP;
    struct mma_sums products[B::left_fragments] = {};
    UNROLL
    for (int step = 0; step < B::lines; step += STEP_LINES) {
        const word *right = shared->right[rows][step + lane % STEP_LINES] + right_place<B>();
        const word *left =
            shared->left[layer][chirality][step + lane % STEP_LINES] + lane / STEP_LINES;
        const word pair[2] = {right[0], right[B::width]};
        UNROLL
        for (int i = 0; i < B::left_fragments; i++)
            add_step(&products[i], left[i * MMA_SIDE], pair);
    }
    UNROLL
    for (int i = 0; i < B::left_fragments; i++)
        add_product(&sums[i], down, &products[i]);
}

SITE_FN void store_result(const struct term *term, int entry, int remaining, bool same_chirality,
                          strip sum)
{
    if (term->accumulate)
        sum = strip_fma(sum, 1, strip_load(term->out + entry, remaining));
    strip_store(term->out + entry, remaining, sum);
    if (term->mirror) {
        FOR_ENTRIES(k)
            sum.entry[k] = mirrored(sum.entry[k], same_chirality);
        strip_store(term->mirror + entry, remaining, sum);
    }
}

template <class B>
SITE_FN void store_sums(const struct term term, int n, struct block_work work,
                        const struct mma_sums *sums)
{
    const int chirality = left_chirality_of_warp<B>();
    UNROLL
    for (int j = 0; j < 2; j += STRIP_ENTRIES) {
        const unsigned right = right_place<B>() + j * B::width;
        const int column = work.column + right % B::strips * STRIP_ENTRIES,
                  right_chirality = right / B::strips;
        UNROLL
        for (int k = 0; k < 2 * B::left_fragments; k++) {
            const unsigned left = k / 2 * MMA_SIDE + 2 * (threadIdx.x % STEP_LINES) + k % 2;
            const int row = work.row + left % B::strips * STRIP_ENTRIES + left / B::strips;
            strip sum;
            FOR_ENTRIES(e)
                sum.entry[e] = c_make(sums[k / 2].re[2 * (j + e) + k % 2],
                                      sums[k / 2].im[2 * (j + e) + k % 2]);
            if (B::is_full || row < n)
                store_result(&term, (chirality * n + row) * 2 * n + right_chirality * n + column,
                             B::remaining_from(column, n), chirality == right_chirality, sum);
        }
    }
}

#endif
