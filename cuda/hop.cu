/* The hop kernel on a GPU. Each family is a kernel of its own, so that none pays for another's
 * registers, and so is a single spinor, whose loads are then known to be contiguous. */
#include "cuda/hop.h"

#include "cuda/wilson_hop.cuh"

enum { HOP_THREADS = WILSON_THREADS };

template <enum family family, bool single>
static __global__ void __launch_bounds__(HOP_THREADS)
    hop_kernel(const __grid_constant__ struct hop_args args, int64_t items)
{
    const int64_t item = (int64_t)blockIdx.x * HOP_THREADS + threadIdx.x;
    if (item < items)
        hop_item(family, single ? 1 : args.columns, &args, item);
}

/* A coarse lattice has too few sites to fill a GPU with one spinor. So a block takes BAND_ROWS rows
 * of a site, with a warp for each link and one for X. Four lanes share a row, which makes a warp's
 * loads whole 32-byte sectors whether or not the matrix is read as its adjoint. */
enum { BAND_ROWS = 8, ROW_LANES = WARP / BAND_ROWS, BAND_WARPS = 2 * AXES + 1 };

SITE_FN cplx row_product(struct matrix m, struct matrix v, int row, int depth, int first)
{
    strip sum = strip_zero();
#pragma unroll 6
    for (int k = first; k < depth; k += ROW_LANES)
        sum = strip_madd(sum, matrix_entry(m, row, k), matrix_strip(v, k, 1));
    cplx total = sum.entry[0];
    for (int distance = BAND_ROWS; distance < WARP; distance *= 2) {
        total.re += __shfl_xor_sync(~0u, total.re, distance);
        total.im += __shfl_xor_sync(~0u, total.im, distance);
    }
    return total;
}

SITE_FN cplx band_term(const struct hop_args *a, const struct slice *s, int term, int row,
                       int first)
{
    const int rows = 2 * a->op.half_rows, mu = term % AXES;
    const bool dagger = a->terms.dagger;
    if (term < AXES)
        return row_product(coarse_link(&a->op, s, dagger ? BACKWARD : FORWARD, mu, 0),
                           spinor_beside(a, rows, s, mu, 1), row, rows, first);
    if (term < 2 * AXES)
        return row_product(
            adjoint_if(true, coarse_link(&a->op, s, dagger ? FORWARD : BACKWARD, mu, -1)),
            spinor_beside(a, rows, s, mu, -1), row, rows, first);
    if (a->terms.site_weight == 0)
        return c_make(0, 0);
    return row_product(adjoint_if(dagger, coarse_site_term(&a->op, s->site)),
                       spinor_at(a->base, s->slot, rows, s), row, rows, first);
}

SITE_FN strip plus_entry(strip sum, double weight, const void *entries, int64_t at)
{
    return weight == 0 ? sum
                       : strip_fma(sum, (real)weight, strip_load((const cplx *)entries + at, 1));
}

static __global__ void __launch_bounds__(BAND_WARPS *WARP)
    band_kernel(const __grid_constant__ struct hop_args args)
{
    __shared__ cplx terms[BAND_WARPS][BAND_ROWS];
    const int rows = 2 * args.op.half_rows, term = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const struct slice s =
        slice_of_item(&args.op, hop_held(&args), blockIdx.x, ceil_div(rows, BAND_ROWS), 1);
    if (!hop_does_site(&args, s.p))
        return;
    const int row = s.group * BAND_ROWS + lane % BAND_ROWS;
    const bool wanted = is_among(args.terms.sites, &args.op.box, s.p);
    if (wanted) {
        const cplx value = band_term(&args, &s, term, min_int(row, rows - 1), lane / BAND_ROWS);
        if (lane < BAND_ROWS)
            terms[term][lane] = value;
    }
    __syncthreads();
    if (threadIdx.x >= BAND_ROWS || row >= rows)
        return;
    const int64_t at = s.slot * rows + row;
    strip sum = strip_zero();
    if (wanted) {
        for (int k = 0; k < 2 * AXES; k++)
            sum = plus_entry(sum, -args.op.kappa * args.terms.hop_weight, terms[k], lane);
        sum = plus_entry(sum, args.terms.site_weight, terms[2 * AXES], lane);
        sum = plus_entry(sum, args.terms.base_weight, args.base, at);
        sum = plus_entry(sum, args.terms.extra_weight, args.extra, at);
    }
    strip_store((cplx *)args.out + at, 1, sum);
}

static void launch_items(void (*kernel)(struct hop_args, int64_t), const struct hop_args *a,
                         cudaStream_t stream)
{
    const int64_t items = hop_items(a);
    kernel<<<(unsigned)((items + HOP_THREADS - 1) / HOP_THREADS), HOP_THREADS, 0, stream>>>(*a,
                                                                                            items);
}

template <enum family family> static void launch(const struct hop_args *a, cudaStream_t stream)
{
    launch_items(a->columns == 1 ? hop_kernel<family, true> : hop_kernel<family, false>, a, stream);
}

void VARIANT(hop)(const void *shared, void *stream)
{
    const struct hop_args *a = (const struct hop_args *)shared;
    if (a->op.family == WILSON_FAMILY && a->columns == 1) {
        launch_items(wilson_kernel, a, (cudaStream_t)stream);
    } else if (a->op.family == WILSON_FAMILY) {
        launch_items(hop_kernel<WILSON_FAMILY, false>, a, (cudaStream_t)stream);
    } else if (a->op.family == STAGGERED_FAMILY) {
        launch<STAGGERED_FAMILY>(a, (cudaStream_t)stream);
    } else if (a->columns > 1 || a->op.half_rows < BAND_ROWS || a->op.twist != 0) {
        launch<COARSE_FAMILY>(a, (cudaStream_t)stream);
    } else {
        const int64_t bands =
            held_slots(&a->op.box, hop_held(a)) * ceil_div(2 * a->op.half_rows, BAND_ROWS);
        band_kernel<<<(unsigned)bands, BAND_WARPS * WARP, 0, (cudaStream_t)stream>>>(*a);
    }
}
