#include "src/solver/cholesky.h"

static dcomplex entry(const struct cholesky *l, int row, int column)
{
    return l->entries[(ptrdiff_t)row * l->stride + column];
}

bool cholesky_add_row(struct cholesky *l, double least)
{
    dcomplex *row = cholesky_next_row(l);
    const double diagonal = row[l->rows].re;
    double left = diagonal;
    for (int j = 0; j < l->rows; j++) {
        for (int k = 0; k < j; k++)
            row[j] = d_msub(row[j], row[k], d_conj(entry(l, j, k)));
        row[j] = d_scale(1 / entry(l, j, j).re, row[j]);
        left -= d_norm2(row[j]);
    }
    if (!(left > least * diagonal))
        return false;
    row[l->rows++] = d_make(sqrt(left), 0);
    return true;
}

void cholesky_forward(const struct cholesky *l, dcomplex *v)
{
    for (int i = 0; i < l->rows; i++) {
        for (int k = 0; k < i; k++)
            v[i] = d_msub(v[i], entry(l, i, k), v[k]);
        v[i] = d_scale(1 / entry(l, i, i).re, v[i]);
    }
}

void cholesky_backward(const struct cholesky *l, dcomplex *v)
{
    for (int i = l->rows - 1; i >= 0; i--) {
        for (int k = i + 1; k < l->rows; k++)
            v[i] = d_msub(v[i], d_conj(entry(l, k, i)), v[k]);
        v[i] = d_scale(1 / entry(l, i, i).re, v[i]);
    }
}
