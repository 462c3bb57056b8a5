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
#include "core/tile.h"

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
    int pitch;        /* of the rows of `gram` and `staged` */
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
    /* A lane has the loads of several rows in flight together. */
    enum { TOGETHER = 8, APART = STAGED_ROWS / TOGETHER };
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
            qr->staged[(row + i * APART) * qr->pitch + column] = widened(entries[i]);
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

/* Warps take turns at the tiles of a product. */
SITE_FN bool is_turn(const struct qr *qr, int tile)
{
    return (tile & (qr->team.lanes / WARP - 1)) == qr->team.lane / WARP;
}

SITE_FN void add_to_gram(const struct qr *qr, int row, int column, bool is_first)
{
    const struct tile_factor left = {qr->staged + row, 1, qr->pitch, qr->n - row, true},
                             right = {qr->staged + column, 1, qr->pitch, qr->n - column, false};
    const struct tile sums = tile_product(left, right, STAGED_ROWS);
    for (int e = 0; e < TILE_SHARE; e++) {
        const int place = qr->team.lane % WARP * TILE_SHARE + e, i = row + place / TILE,
                  j = column + place % TILE;
        dcomplex *entry = &qr->gram[i * qr->pitch + j];
        if (i < qr->n && j < qr->n)
            *entry = d_add(is_first ? d_make(0, 0) : *entry, d_make(sums.re[e], sums.im[e]));
    }
}

SITE_FN void form_gram(const struct qr *qr)
{
    const int n = qr->n;
    for (int first = 0; first < qr->rows; first += STAGED_ROWS) {
        stage_rows(qr, first);
        int number = 0;
        for (int i = 0; i < n; i += TILE)
            for (int j = i; j < n; j += TILE)
                if (is_turn(qr, number++))
                    add_to_gram(qr, i, j, first == 0);
    }
    team_sync();
    FOR_LANES(j, n, qr)
        qr->norms[j] = sqrt(qr->gram[j * qr->pitch + j].re);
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
            const dcomplex overlap =
                d_scale(1 / qr->norms[i] / qr->norms[j], qr->gram[i * qr->pitch + j]);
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
        qr->staged[j].re = size;
    }
    team_sync();
    double total = 0;
    for (int j = 0; j < n; j++)
        total += qr->staged[j].re;
    return total;
}

SITE_FN void replace_tile(const struct qr *qr, int row, int column)
{
    const struct tile_factor left = {qr->staged + (ptrdiff_t)row * qr->pitch, qr->pitch, 1, TILE,
                                     false},
                             right = {qr->gram + column, 1, qr->pitch, qr->n - column, false};
    const struct tile sums = tile_product(left, right, min_int(column + TILE, qr->n));
    for (int e = 0; e < TILE_SHARE; e++) {
        const int place = qr->team.lane % WARP * TILE_SHARE + e, j = column + place % TILE;
        cplx *source = qr->sources[row + place / TILE];
        if (source && j < qr->n)
            source[j] = rounded(d_make(sums.re[e], sums.im[e]));
    }
}

SITE_FN void multiply_by_inverse(const struct qr *qr)
{
    for (int first = 0; first < qr->rows; first += STAGED_ROWS) {
        stage_rows(qr, first);
        int number = 0;
        for (int j = 0; j < qr->n; j += TILE)
            for (int i = 0; i < STAGED_ROWS; i += TILE)
                if (is_turn(qr, number++))
                    replace_tile(qr, i, j);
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
    qr.pitch = n + QR_PADDING;
    qr.rows = (int)volume(a->tile.block) * a->tile.half_rows;
    qr.gram = (dcomplex *)team.workspace;
    qr.factor = qr.gram + (ptrdiff_t)n * qr.pitch;
    qr.staged = qr.factor + (ptrdiff_t)n * n;
    qr.norms = (double *)(qr.staged + (ptrdiff_t)STAGED_ROWS * qr.pitch);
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
