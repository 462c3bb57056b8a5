/* Thick-restart block Lanczos on a Chebyshev filter of a positive operator. */
#ifndef SOLVER_EIGEN_LANCZOS_H
#define SOLVER_EIGEN_LANCZOS_H

#include "src/solver/eigen/modes.h"
#include "src/solver/linop.h"

struct mode_search {
    int count;        /* at most most_modes */
    double tolerance; /* on the residuals, over the largest eigenvalue */
    int max_restarts;
    uint64_t seed;

    /* What came of it. */
    int64_t applications;
    double reached;
    bool has_converged, has_stalled;
};

int most_modes(const struct space *space);

/* The lowest modes of Q, or the best that were found. Waits. */
struct modes lanczos(const struct linop *q, struct mode_search *search);

/* The most bytes of fields that this holds at once. */
double lanczos_workspace(const struct linop *q, int count);

#endif
