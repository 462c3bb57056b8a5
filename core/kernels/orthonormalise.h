/* The orthonormalise kernel: Cholesky QR of one chirality of one aggregate, in double precision.
 *
 * A pass forms G = V^+ V = R^+ R and replaces V by V R^-1, which leaves an error of about
 * cond(V)^2 in units of double rounding. So one pass serves well-conditioned single-precision
 * input, and passes repeat until R shows that the last one was enough. Where G is too close to
 * singular, a shifted G still improves V (Fukaya et al., SIAM J. Sci. Comput. 42, 2020). Every R is
 * upper triangular, so the outcome is that of Gram-Schmidt in order. */
#ifndef CORE_KERNELS_ORTHONORMALISE_H
#define CORE_KERNELS_ORTHONORMALISE_H

#include "core/kernels/transfer.h"
#include "core/matrix8x8.h"

/* A vector counts as dependent if orthogonalising leaves less than this fraction of its norm. */
#define LEAST_KEPT (REAL_BYTES == 8 ? 1e-13 : 1e-6)
#define LEAST_PIVOT 1e-9
#define GRAM_SHIFT 1e-10

enum { MAX_QR_PASSES = 8 };

struct qr {
    const struct orthonormalise_args *args;
    struct thread_block threads;
    int64_t half; /* 2 * aggregate + chirality */
    int n, rows;
    int pitch;        /* of the rows of `gram` and `batch` */
    dcomplex *gram;   /* G, and later the matrix that V is multiplied by; upper triangles only */
    dcomplex *factor; /* R, for V with unit columns */
    dcomplex *batch;  /* QR_BATCH_ROWS rows of V */
    cplx **sources;   /* where those came from; NULL for rows of zeros */
    double *norms, *kept;
};

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name
#define FOR_LANES(k, count, qr)                                                                    \
    for (int k = (qr)->threads.lane; (k) < (count); (k) += (qr)->threads.lanes)
// NOLINTEND(bugprone-macro-parentheses)

SITE_FN void load_rows(const struct qr *qr, int first)
{
    const struct aggregates *tile = &qr->args->tile;
    sync_threads();
    FOR_LANES(r, QR_BATCH_ROWS, qr) {
        const struct point p = aggregate_site(tile, qr->half / 2, (first + r) / tile->half_rows);
        const int row = first_chiral_row(tile, p, (int)(qr->half % 2));
        const int64_t at =
            index_of(p, tile->box.extent) * fine_rows(tile) + row + (first + r) % tile->half_rows;
        qr->sources[r] = first + r < qr->rows && row >= 0 ? (cplx *)qr->args->v + at * qr->n : NULL;
    }
    sync_threads();
    /* A lane has the loads of several rows in flight together. */
    enum { TOGETHER = 8, APART = QR_BATCH_ROWS / TOGETHER };
    FOR_LANES(k, APART * qr->n, qr) {
        const int row = k / qr->n, column = k % qr->n;
        cplx entries[TOGETHER];
        UNROLL
        for (int i = 0; i < TOGETHER; i++) {
            const cplx *source = qr->sources[row + i * APART];
            entries[i] = source ? source[column] : c_make(0, 0);
        }
        UNROLL
        for (int i = 0; i < TOGETHER; i++)
            qr->batch[(row + i * APART) * qr->pitch + column] = widened(entries[i]);
    }
    sync_threads();
}

/* sum + a[k] b[k] over k < count, or with conj a. Four separate sums keep a CPU's pipelines full.
 */
SITE_FN dcomplex add_dot(dcomplex sum, bool conjugate, const dcomplex *a, ptrdiff_t a_stride,
                         const dcomplex *b, ptrdiff_t b_stride, int count)
{
    double re_re = 0, im_im = 0, re_im = 0, im_re = 0;
    for (ptrdiff_t k = 0; k < count; k++) {
        const dcomplex x = a[k * a_stride], y = b[k * b_stride];
        re_re = fma(x.re, y.re, re_re);
        im_im = fma(x.im, y.im, im_im);
        re_im = fma(x.re, y.im, re_im);
        im_re = fma(x.im, y.re, im_re);
    }
    return d_add(sum, conjugate ? d_make(re_re + im_im, re_im - im_re)
                                : d_make(re_re - im_im, re_im + im_re));
}

/* The warps take turns at the 8 x 8 blocks of a product. */
SITE_FN bool is_turn(const struct qr *qr, int number)
{
    return (number & (qr->threads.lanes / WARP - 1)) == qr->threads.lane / WARP;
}

SITE_FN void add_to_gram(const struct qr *qr, int row, int column, bool is_first)
{
    const struct mma_factor left = {qr->batch + row, 1, qr->pitch, qr->n - row, true},
                            right = {qr->batch + column, 1, qr->pitch, qr->n - column, false};
    const struct matrix8x8 sums = product8x8(left, right, QR_BATCH_ROWS);
    for (int e = 0; e < ENTRIES_PER_LANE; e++) {
        const int place = qr->threads.lane % WARP * ENTRIES_PER_LANE + e,
                  i = row + place / MMA_SIDE, j = column + place % MMA_SIDE;
        dcomplex *entry = &qr->gram[i * qr->pitch + j];
        if (i < qr->n && j < qr->n)
            *entry = d_add(is_first ? d_make(0, 0) : *entry, d_make(sums.re[e], sums.im[e]));
    }
}

SITE_FN void form_gram(const struct qr *qr)
{
    const int n = qr->n;
    for (int first = 0; first < qr->rows; first += QR_BATCH_ROWS) {
        load_rows(qr, first);
        int number = 0;
        for (int i = 0; i < n; i += MMA_SIDE)
            for (int j = i; j < n; j += MMA_SIDE)
                if (is_turn(qr, number++))
                    add_to_gram(qr, i, j, first == 0);
    }
    sync_threads();
    FOR_LANES(j, n, qr)
        qr->norms[j] = sqrt(qr->gram[j * qr->pitch + j].re);
    sync_threads();
}

/* False if a pivot is too small to trust. */
SITE_FN bool factorise(const struct qr *qr, double shift)
{
    const int n = qr->n;
    dcomplex *r = qr->factor;
    sync_threads();
    for (int i = 0; i < n; i++) {
        const double pivot = 1 + shift - add_dot(d_make(0, 0), true, r + i, n, r + i, n, i).re;
        if (shift == 0 && !(pivot > LEAST_PIVOT))
            return false;
        const double diagonal = sqrt(fmax(pivot, shift));
        for (int j = i + qr->threads.lane; j < n; j += qr->threads.lanes) {
            const dcomplex overlap =
                d_scale(1 / qr->norms[i] / qr->norms[j], qr->gram[i * qr->pitch + j]);
            const dcomplex rest =
                d_sub(overlap, add_dot(d_make(0, 0), true, r + i, n, r + j, n, i));
            r[i * n + j] = j == i ? d_make(diagonal, 0) : d_scale(1 / diagonal, rest);
        }
        sync_threads();
    }
    return true;
}

/* Leaves R^-1, with the columns' norms divided out, in place of G. Returns |R^-1|^2. */
SITE_FN double invert_factor(const struct qr *qr)
{
    const int n = qr->n, pitch = qr->pitch;
    dcomplex *inverse = qr->gram;
    FOR_LANES(j, n, qr) {
        inverse[j * pitch + j] = d_make(1 / qr->factor[j * n + j].re, 0);
        for (int i = j - 1; i >= 0; i--) {
            const dcomplex sum = add_dot(d_make(0, 0), false, &qr->factor[i * n + i + 1], 1,
                                         &inverse[(i + 1) * pitch + j], pitch, j - i);
            inverse[i * pitch + j] = d_scale(-1 / qr->factor[i * n + i].re, sum);
        }
        for (int i = j + 1; i < n; i++)
            inverse[i * pitch + j] = d_make(0, 0);
        double size = 0;
        for (int i = 0; i <= j; i++) {
            size += d_norm2(inverse[i * pitch + j]);
            inverse[i * pitch + j] = d_scale(1 / qr->norms[i], inverse[i * pitch + j]);
        }
        qr->batch[j].re = size;
    }
    sync_threads();
    double total = 0;
    for (int j = 0; j < n; j++)
        total += qr->batch[j].re;
    return total;
}

SITE_FN void replace_8x8(const struct qr *qr, int row, int column)
{
    const struct mma_factor left = {qr->batch + (ptrdiff_t)row * qr->pitch, qr->pitch, 1, MMA_SIDE,
                                    false},
                            right = {qr->gram + column, 1, qr->pitch, qr->n - column, false};
    const struct matrix8x8 sums = product8x8(left, right, min_int(column + MMA_SIDE, qr->n));
    for (int e = 0; e < ENTRIES_PER_LANE; e++) {
        const int place = qr->threads.lane % WARP * ENTRIES_PER_LANE + e,
                  j = column + place % MMA_SIDE;
        cplx *source = qr->sources[row + place / MMA_SIDE];
        if (source && j < qr->n)
            source[j] = rounded(d_make(sums.re[e], sums.im[e]));
    }
}

SITE_FN void multiply_by_inverse(const struct qr *qr)
{
    for (int first = 0; first < qr->rows; first += QR_BATCH_ROWS) {
        load_rows(qr, first);
        int number = 0;
        for (int j = 0; j < qr->n; j += MMA_SIDE)
            for (int i = 0; i < QR_BATCH_ROWS; i += MMA_SIDE)
                if (is_turn(qr, number++))
                    replace_8x8(qr, i, j);
    }
}

/* The first vector that depends on earlier ones, or -1. The fraction of its norm that a vector
 * keeps is the product of its diagonal entries of R over all passes. */
SITE_FN int first_dependent(const struct qr *qr, int pass)
{
    FOR_LANES(j, qr->n, qr) {
        const double norm = qr->norms[j];
        const double before = pass ? qr->kept[j] * norm : norm > 0 && norm < INFINITY;
        qr->kept[j] = before * qr->factor[j * qr->n + j].re;
    }
    sync_threads();
    for (int j = 0; j < qr->n; j++)
        if (!(qr->kept[j] >= LEAST_KEPT))
            return j;
    return -1;
}

SITE_FN void orthonormalise_problem(const struct orthonormalise_args *a, int64_t half,
                                    struct thread_block threads)
{
    const int n = a->tile.vectors;
    struct qr qr;
    qr.args = a;
    qr.threads = threads;
    qr.half = half;
    qr.n = n;
    qr.pitch = n + QR_PADDING;
    qr.rows = (int)volume(a->tile.block) * a->tile.half_rows;
    qr.gram = (dcomplex *)threads.workspace;
    qr.factor = qr.gram + (ptrdiff_t)n * qr.pitch;
    qr.batch = qr.factor + (ptrdiff_t)n * n;
    qr.norms = (double *)(qr.batch + (ptrdiff_t)QR_BATCH_ROWS * qr.pitch);
    qr.kept = qr.norms + n;
    qr.sources = (cplx **)(qr.kept + n);

    int dependent = -1;
    for (int pass = 0; pass < MAX_QR_PASSES && dependent < 0; pass++) {
        form_gram(&qr);
        const bool unshifted = factorise(&qr, 0);
        if (!unshifted)
            factorise(&qr, GRAM_SHIFT);
        dependent = first_dependent(&qr, pass);
        if (dependent < 0) {
            const double amplification = invert_factor(&qr);
            multiply_by_inverse(&qr);
            if (unshifted && amplification < (REAL_BYTES == 8 ? 4.0 * n : 1e7))
                return;
        }
    }
    const struct point corner = aggregate_site(&a->tile, half / 2, 0);
    tally_fault(a->faults.word, global_index(&a->tile.box, corner, a->faults.dims),
                dependent < 0 ? n - 1 : dependent);
}

#endif
