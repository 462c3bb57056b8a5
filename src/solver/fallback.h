/* CG in place of a method that has stalled.
 *
 * Multigrid and BiCGStab fail where the spectrum surrounds the origin, as for twisted mass beyond
 * the critical kappa. CG on the normal equations converges for any spectrum, but may be far slower
 * than a method that is only slow. So it gets as much work as that method would still need. If it
 * does not finish, the method gets as much again before it may give up a second time. */
#ifndef SOLVER_FALLBACK_H
#define SOLVER_FALLBACK_H

#include "src/solver/krylov/progress.h"
#include "src/solver/levels.h"

/* Zeros are the state at the start of a solve. */
struct fallback {
    int budget;     /* the iterations that CG may do in the next pass; zero if it is not its turn */
    int patience;   /* the iterations that the solver's own method is to do at least */
    int iterations; /* of CG, in all passes */
    int first, limit; /* of the solve's count of iterations, when the running pass began */
};

static inline bool fallback_is_due(const struct fallback *fallback)
{
    return fallback->budget > 0;
}

/* The system that CG iterates, for which the hierarchy's first level is ready. */
const struct splitting *fallback_splitting(const struct hierarchy *h);

/* Around the iteration of each pass. The first sets its limits, and the second decides whose turn
 * is next. */
void fallback_begin(struct fallback *fallback, struct progress *progress);
void fallback_end(struct fallback *fallback, const struct hierarchy *h, struct progress *progress);

#endif
