#include "src/solver/fallback.h"

#include <limits.h>

/* Without a mass, a staggered operator has K but no Schur form. */
const struct splitting *fallback_splitting(const struct hierarchy *h)
{
    const struct splitting *own = h->level[0].splitting;
    return own->by_cubes && h->exact.scalar != 0 ? &schur_splitting : own;
}

/* The iterations of CG that cost about as much as one of the solver's own. This is counted and not
 * timed, since results may not depend on the machine's speed. */
static int relative_cost(const struct hierarchy *h)
{
    return h->options.method == STARMG_MULTIGRID ? 2 * (h->options.smoothing[0] + 1) : 1;
}

/* A method that could still finish keeps the iterations that it needs for that. */
static int budget_after_stall(const struct hierarchy *h, const struct progress *progress)
{
    const double left = progress->limit - progress->iterations;
    const double needed = log(progress->target / progress->reached) / log(progress->rate);
    if (!(progress->rate < 1 && needed < left))
        return INT_MAX;
    return (int)ceil(fmin(needed * relative_cost(h), (left - needed) / 2));
}

void fallback_begin(struct fallback *fallback, struct progress *progress)
{
    fallback->first = progress->iterations;
    fallback->limit = progress->limit;
    if (fallback_is_due(fallback))
        progress->limit = progress->iterations +
                          min_int(fallback->budget, progress->limit - progress->iterations);
    progress->patience = max_int(fallback->patience, 1);
    progress->reached = 0;
    progress->stalled = false;
}

void fallback_end(struct fallback *fallback, const struct hierarchy *h, struct progress *progress)
{
    const int done = progress->iterations - fallback->first;
    progress->limit = fallback->limit;
    if (!fallback_is_due(fallback)) {
        fallback->budget = progress->stalled ? budget_after_stall(h, progress) : 0;
        return;
    }
    fallback->iterations += done;
    fallback->patience = done / relative_cost(h);
    fallback->budget = progress->reached <= progress->target ? INT_MAX : 0;
}
