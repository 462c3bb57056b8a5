/* A coarse operator on one spinor, with the terms of core/families/coarse.h.
 *
 * A thread block takes a site. Every matrix is read along its rows, four entries to a thread,
 * whether or not it acts as its adjoint. A thread always has the same columns. So products with a
 * matrix are summed across the lanes of a row, and products with an adjoint over each thread's own
 * rows. */
#ifndef CUDA_COARSE_HOP_CUH
#define CUDA_COARSE_HOP_CUH

#include "cuda/coarse_terms.cuh"
#include "cuda/early_launch.cuh"
#include "cuda/unscaled_entry.cuh"

enum { QUAD = 4, ROW_LANES = 16, COARSE_THREADS = 256, COARSE_WARPS = COARSE_THREADS / WARP };
enum { SWEEP_COLUMNS = QUAD * ROW_LANES, LEAST_COARSE_ROWS = 16, MOST_COARSE_ROWS = 224 };

template <typename Entry>
struct ALIGNED(QUAD * sizeof(Entry) > 16 ? 16 : QUAD * sizeof(Entry)) quad {
    Entry entry[QUAD];
};

/* The start of the block's shared memory. After it come each term's spinor, times its weight and
 * its matrix's scale, and then the result. */
struct coarse_on_chip {
    quad<cplx> column_sums[COARSE_WARPS][ROW_LANES];
    const stored *matrix[COARSE_TERMS];
};

SITE_FN cplx *weighted_spinor(struct coarse_on_chip *shared, int term, int rows)
{
    return (cplx *)(shared + 1) + term * rows;
}

SITE_FN void load_term(const struct hop_args *a, const struct site_cursor *s, int term,
                       struct coarse_on_chip *shared)
{
    const int rows = 2 * a->op.half_rows;
    const struct coarse_term t = coarse_term_of(a, s, term);
    shared->matrix[term] = t.matrix;
    for (int r = threadIdx.x % WARP; r < rows; r += WARP)
        weighted_spinor(shared, term, rows)[r] =
            c_make(t.weight * t.psi[r].re, t.weight * t.psi[r].im);
}

SITE_FN void add_quad(quad<stored> entries, bool adjoint, const cplx *v, int row, int column,
                      cplx *row_sum, quad<cplx> *column_sums)
{
    const quad<cplx> along = *(const quad<cplx> *)(v + column);
    UNROLL
    for (int k = 0; k < QUAD; k++) {
        const cplx z = unscaled_entry(entries.entry[k]);
        if (adjoint)
            column_sums->entry[k] = SPINOR(madd)(column_sums->entry[k], c_conj(z), v[row]);
        else
            *row_sum = SPINOR(madd)(*row_sum, z, along.entry[k]);
    }
}

/* A thread's share of one row of every matrix. */
SITE_FN cplx add_row(const struct hop_args *a, struct coarse_on_chip *shared, int row, int column,
                     quad<cplx> *column_sums)
{
    const int rows = 2 * a->op.half_rows;
    const auto exists = [&](int term) { return term < X_TERM || a->terms.site_weight != 0; };
    quad<stored> entries[COARSE_TERMS] = {};
    UNROLL
    for (int term = 0; term < COARSE_TERMS; term++) {
        const char *first =
            (const char *)shared->matrix[term] + (unsigned)(row * rows + column) * sizeof(stored);
        __builtin_assume(__isGlobal(first));
        if (exists(term))
            entries[term] = *(const quad<stored> *)first;
    }
    cplx sum = c_make(0, 0);
    UNROLL
    for (int term = 0; term < COARSE_TERMS; term++)
        if (exists(term))
            add_quad(entries[term], is_adjoint_term(a, term), weighted_spinor(shared, term, rows),
                     row, column, &sum, column_sums);
    return sum;
}

SITE_FN void add_to(cplx *sum, cplx z)
{
    *sum = c_make(sum->re + z.re, sum->im + z.im);
}

SITE_FN void add_columns(const struct hop_args *a, struct coarse_on_chip *shared, int first,
                         cplx *result)
{
    const int rows = 2 * a->op.half_rows, lane = threadIdx.x % ROW_LANES;
    const int column = first + lane * QUAD;
    quad<cplx> column_sums = {};
    for (int row = threadIdx.x / ROW_LANES; row < rows; row += COARSE_THREADS / ROW_LANES) {
        const cplx sum =
            column < rows ? add_row(a, shared, row, column, &column_sums) : c_make(0, 0);
        const cplx total = c_make(lanes_sum(sum.re, ROW_LANES), lanes_sum(sum.im, ROW_LANES));
        if (lane == 0)
            add_to(&result[row], total);
    }
    for (cplx &z : column_sums.entry)
        add_to(&z, c_make(__shfl_xor_sync(~0u, z.re, ROW_LANES),
                          __shfl_xor_sync(~0u, z.im, ROW_LANES)));
    if (threadIdx.x % WARP < ROW_LANES)
        shared->column_sums[threadIdx.x / WARP][lane] = column_sums;
    __syncthreads();
    const int k = threadIdx.x;
    for (int warp = 0; warp < COARSE_WARPS && k < SWEEP_COLUMNS && first + k < rows; warp++)
        add_to(&result[first + k], shared->column_sums[warp][k / QUAD].entry[k % QUAD]);
    __syncthreads();
}

template <bool plain>
static __global__ void __launch_bounds__(COARSE_THREADS, REAL_BYTES == 8     ? 1
                                                         : STORAGE == SINGLE ? 2
                                                                             : 3)
    coarse_kernel(const __grid_constant__ struct hop_args args)
{
    extern __shared__ struct coarse_on_chip shared[];
    await_predecessor();
    const struct hop_args *a = &args;
    const int rows = 2 * a->op.half_rows;
    const struct site_cursor s = hop_cursor(COARSE_FAMILY, 1, plain, a, blockIdx.x, 1);
    if (!hop_does_site(a, s.p))
        return;
    cplx *result = weighted_spinor(shared, COARSE_TERMS, rows);
    const bool wanted = is_among(a->terms.sites, &a->op.box, s.p);
    for (int row = threadIdx.x; row < rows; row += COARSE_THREADS)
        result[row] = wanted ? diagonal_terms(a, &s, row, 0) : c_make(0, 0);
    if (wanted) {
        for (int term = threadIdx.x / WARP; term < coarse_term_count(a); term += COARSE_WARPS)
            load_term(a, &s, term, shared);
        __syncthreads();
        for (int first = 0; first < rows; first += SWEEP_COLUMNS)
            add_columns(a, shared, first, result);
    }
    for (int row = threadIdx.x; row < rows; row += COARSE_THREADS)
        *spinor_entry(spinor_here(a->out, rows, &s), row, 0) = result[row];
}

static bool suits_coarse_kernel(const struct hop_args *a)
{
    const int rows = 2 * a->op.half_rows;
    return a->columns == 1 && rows % QUAD == 0 && rows >= LEAST_COARSE_ROWS &&
           rows <= MOST_COARSE_ROWS;
}

template <bool plain> static void launch_coarse(const struct hop_args *a, cudaStream_t stream)
{
    const size_t bytes =
        sizeof(struct coarse_on_chip) + (COARSE_TERMS + 1) * 2 * a->op.half_rows * sizeof(cplx);
    launch_early(coarse_kernel<plain>, {(unsigned)hop_slots(a), COARSE_THREADS, bytes}, stream, *a);
}

#endif
