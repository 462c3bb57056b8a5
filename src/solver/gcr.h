/* Flexible, restarted GCR with one global sum in each iteration. A batch is one long vector. */
#ifndef SOLVER_GCR_H
#define SOLVER_GCR_H

#include "src/solver/progress.h"
#include "src/solver/system.h"

/* Returns a new field near S^-1 r, which may be in a lower precision than r. */
struct preconditioner {
    struct field (*apply)(const void *context, const struct field *r);
    const void *context;
};

/* A new field: y from a start at zero. The residual of y = 0 has the norm `norm`. `cheap` is the
 * same system, maybe in a lower precision, and stands in for it as long as the two agree. */
struct field gcr(const struct system *exact, const struct system *cheap,
                 struct preconditioner preconditioner, int restart, const struct field *source,
                 double norm, struct progress *progress);

#endif
