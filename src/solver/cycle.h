/* The K-cycle: a coarse-grid correction, found by a few iterations of GCR around the next level's
 * cycle, and then smoothing. The last level's cycle is its smoother alone. */
#ifndef SOLVER_CYCLE_H
#define SOLVER_CYCLE_H

#include "src/solver/gcr.h"
#include "src/solver/levels.h"

/* Of each level, with all below it. */
struct effort {
    double seconds[STARMG_MAX_LEVELS + 1];
    int64_t iterations[STARMG_MAX_LEVELS];
};

struct cycle {
    const struct hierarchy *hierarchy;
    int level;
    bool dagger, odd;      /* as in struct system */
    struct effort *effort; /* that of the coarser levels is added to this */
};

/* A new field near S^-1 r, in the level's precision. */
struct field cycle_apply(const struct cycle *cycle, const struct field *r);

struct preconditioner cycle_as_preconditioner(const struct cycle *cycle);

#endif
