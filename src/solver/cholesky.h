/* G = L L^+ for a small Gram matrix that grows by a row at a time. Every rank does the same
 * arithmetic, so all get the same bits. */
#ifndef SOLVER_CHOLESKY_H
#define SOLVER_CHOLESKY_H

#include "core/complex.h"

struct cholesky {
    dcomplex *entries; /* of L, by rows */
    int stride, rows;
};

/* The caller puts the next row of G here, up to its diagonal. */
static inline dcomplex *cholesky_next_row(const struct cholesky *l)
{
    return l->entries + (ptrdiff_t)l->rows * l->stride;
}

/* False, and no row is added, unless more than `least` of its diagonal is left. */
bool cholesky_add_row(struct cholesky *l, double least);

/* v = L^-1 v, and v = L^-+ v. */
void cholesky_forward(const struct cholesky *l, dcomplex *v);
void cholesky_backward(const struct cholesky *l, dcomplex *v);

#endif
