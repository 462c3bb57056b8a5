/* The K-cycle as a preconditioner: a coarse-grid correction, found by a few iterations of GCR
 * around the next level's cycle, and then smoothing. The last level's cycle is its smoother alone.
 */
#ifndef SOLVER_PRECOND_KCYCLE_H
#define SOLVER_PRECOND_KCYCLE_H

#include "src/solver/levels.h"

/* Of each level, with all below it. */
struct effort {
    double seconds[STARMG_MAX_LEVELS + 1];
    int64_t iterations[STARMG_MAX_LEVELS];
};

struct kcycle {
    struct linop linop; /* near S^-1. It takes any precision, and gives the level's. */
    struct system system;
    const struct hierarchy *hierarchy;
    int level;
    struct effort *effort; /* that of the coarser levels is added to this */
};

/* `s` is the system of that level, with the level's own operator. */
struct kcycle kcycle_of(const struct hierarchy *h, int level, const struct system *s,
                        struct effort *effort);

#endif
