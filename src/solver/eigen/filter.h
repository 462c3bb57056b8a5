/* The Chebyshev filter of the eigensolver. It stays within [-1, 1] on the spectrum above a cutoff,
 * and rises steeply below, so the lowest modes become the highest and lie far apart. */
#ifndef SOLVER_EIGEN_FILTER_H
#define SOLVER_EIGEN_FILTER_H

#include "src/solver/linop.h"

struct filter {
    double cutoff, top; /* no eigenvalue is above the top */
    int degree;         /* it is odd, so that one which were would not be taken for a low mode */
};

/* A cutoff in the upper half gives way to the line from 1 at zero to 0 at the top, of degree 1. */
struct filter filter_between(double cutoff, double top);

/* A filter with a few more than `count` eigenvalues of Q below its cutoff, as judged from a batch
 * of so many random vectors. Waits, and adds to the applications. */
struct filter filter_for(const struct linop *q, int count, int columns, uint64_t seed,
                         int64_t *applications);

/* A new field. */
struct field filter_apply(struct filter f, const struct linop *q, const struct field *in);

#endif
