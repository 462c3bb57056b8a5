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

/* The least share of its norm that a vector must keep. */
#define LEAST_KEPT (REAL_BYTES == 8 ? 1e-13 : 1e-6)
#define LEAST_PIVOT 1e-9
#define GRAM_SHIFT 1e-10

enum { MAX_QR_PASSES = 8 };

struct qr {
    const struct orthonormalise_args *args;
    struct team team;
    int64_t half; /* 2 * aggregate + chirality */
    int n, rows;
    dcomplex *gram;   /* G, and later the matrix that V is multiplied by; upper triangles only */
    dcomplex *factor; /* R, for V with unit columns */
    dcomplex *staged; /* STAGED_ROWS rows of V */
    cplx **sources;   /* where those came from; NULL for rows of zeros */
    double *norms, *kept;
};

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name
#define FOR_LANES(k, count, qr)                                                                    \
    for (int k = (qr)->team.lane; (k) < (count); (k) += (qr)->team.lanes)
// NOLINTEND(bugprone-macro-parentheses)

SITE_FN void stage_rows(const struct qr *qr, int first)
{
    const struct aggregates *tile = &qr->args->tile;
    team_sync();
    FOR_LANES(r, STAGED_ROWS, qr) {
        const struct point p = aggregate_site(tile, qr->half / 2, (first + r) / tile->half_rows);
        const int row = first_chiral_row(tile, p, (int)(qr->half % 2));
        const int64_t at =
            index_of(p, tile->box.extent) * fine_rows(tile) + row + (first + r) % tile->half_rows;
        qr->sources[r] = first + r < qr->rows && row >= 0 ? (cplx *)qr->args->v + at * qr->n : NULL;
    }
    team_sync();
    FOR_LANES(k, STAGED_ROWS * qr->n, qr) {
        const cplx *source = qr->sources[k / qr->n];
        qr->staged[k] = source ? widened(source[k % qr->n]) : d_make(0, 0);
    }
    team_sync();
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

SITE_FN void form_gram(const struct qr *qr)
{
    const int n = qr->n;
    for (int first = 0; first < qr->rows; first += STAGED_ROWS) {
        stage_rows(qr, first);
        /* Rows i and n - 1 - i of the triangle fill n + 1 places between them. */
        FOR_LANES(k, (n + 1) * n / 2, qr) {
            const int pair = k / (n + 1), place = k % (n + 1);
            const int i = place < n - pair ? pair : n - 1 - pair;
            const int j = place < n - pair ? pair + place : place - 1;
            dcomplex *entry = &qr->gram[i * n + j];
            *entry = add_dot(first ? *entry : d_make(0, 0), true, qr->staged + i, n, qr->staged + j,
                             n, STAGED_ROWS);
        }
    }
    team_sync();
    FOR_LANES(j, n, qr)
        qr->norms[j] = sqrt(qr->gram[j * n + j].re);
    team_sync();
}

/* False if a pivot is too small to trust. */
SITE_FN bool factorise(const struct qr *qr, double shift)
{
    const int n = qr->n;
    dcomplex *r = qr->factor;
    team_sync();
    for (int i = 0; i < n; i++) {
        const double pivot = 1 + shift - add_dot(d_make(0, 0), true, r + i, n, r + i, n, i).re;
        if (shift == 0 && !(pivot > LEAST_PIVOT))
            return false;
        const double diagonal = sqrt(fmax(pivot, shift));
        for (int j = i + qr->team.lane; j < n; j += qr->team.lanes) {
            const dcomplex overlap = d_scale(1 / qr->norms[i] / qr->norms[j], qr->gram[i * n + j]);
            const dcomplex rest =
                d_sub(overlap, add_dot(d_make(0, 0), true, r + i, n, r + j, n, i));
            r[i * n + j] = j == i ? d_make(diagonal, 0) : d_scale(1 / diagonal, rest);
        }
        team_sync();
    }
    return true;
}

/* Leaves R^-1, with the columns' norms divided out, in place of G. Returns |R^-1|^2. */
SITE_FN double invert_factor(const struct qr *qr)
{
    const int n = qr->n;
    dcomplex *inverse = qr->gram;
    FOR_LANES(j, n, qr) {
        inverse[j * n + j] = d_make(1 / qr->factor[j * n + j].re, 0);
        for (int i = j - 1; i >= 0; i--) {
            const dcomplex sum = add_dot(d_make(0, 0), false, &qr->factor[i * n + i + 1], 1,
                                         &inverse[(i + 1) * n + j], n, j - i);
            inverse[i * n + j] = d_scale(-1 / qr->factor[i * n + i].re, sum);
        }
        double size = 0;
        for (int i = 0; i <= j; i++) {
            size += d_norm2(inverse[i * n + j]);
            inverse[i * n + j] = d_scale(1 / qr->norms[i], inverse[i * n + j]);
        }
        qr->staged[j].re = size;
    }
    team_sync();
    double total = 0;
    for (int j = 0; j < n; j++)
        total += qr->staged[j].re;
    return total;
}

SITE_FN void multiply_by_inverse(const struct qr *qr)
{
    const int n = qr->n;
    for (int first = 0; first < qr->rows; first += STAGED_ROWS) {
        stage_rows(qr, first);
        FOR_LANES(k, STAGED_ROWS * n, qr) {
            const int j = k % n;
            if (qr->sources[k / n])
                qr->sources[k / n][j] = rounded(
                    add_dot(d_make(0, 0), false, qr->staged + k - j, 1, qr->gram + j, n, j + 1));
        }
    }
}

/* The first vector that has lost too much, or -1. What it keeps is the product of R's diagonals. */
SITE_FN int first_dependent(const struct qr *qr, int pass)
{
    FOR_LANES(j, qr->n, qr) {
        const double norm = qr->norms[j];
        const double before = pass ? qr->kept[j] * norm : norm > 0 && norm < INFINITY;
        qr->kept[j] = before * qr->factor[j * qr->n + j].re;
    }
    team_sync();
    for (int j = 0; j < qr->n; j++)
        if (!(qr->kept[j] >= LEAST_KEPT))
            return j;
    return -1;
}

SITE_FN void orthonormalise_team(const struct orthonormalise_args *a, int64_t half,
                                 struct team team)
{
    const int n = a->tile.vectors;
    struct qr qr;
    qr.args = a;
    qr.team = team;
    qr.half = half;
    qr.n = n;
    qr.rows = (int)volume(a->tile.block) * a->tile.half_rows;
    qr.gram = (dcomplex *)team.workspace;
    qr.factor = qr.gram + (ptrdiff_t)n * n;
    qr.staged = qr.factor + (ptrdiff_t)n * n;
    qr.norms = (double *)(qr.staged + (ptrdiff_t)STAGED_ROWS * n);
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
