/* Reliable updates. A Krylov method updates its residual by a recurrence in a low precision, which
 * drifts away from the true one. So whenever that has fallen by some factor, it is replaced by
 * source - L y, found with the exact operator. */
#ifndef SOLVER_KRYLOV_RELIABLE_UPDATE_H
#define SOLVER_KRYLOV_RELIABLE_UPDATE_H

#include "src/solver/linop.h"

struct iterate {
    const struct linop *exact;
    const struct field *source;
    struct field y;    /* in the precision of the source */
    struct field r;    /* in that of the iteration */
    double norm, peak; /* of r: now, and the largest since it was last replaced */
};

/* y = 0, and r is a copy of the source in that precision. The caller releases both. */
struct iterate iterate_from_zero(const struct linop *exact, const struct field *source, double norm,
                                 enum precision precision);

/* Takes the norm that the recurrence has reached. */
static inline void iterate_record(struct iterate *it, double norm)
{
    it->norm = norm;
    it->peak = fmax(it->peak, norm);
}

static inline bool reliable_update_is_due(const struct iterate *it, double fall)
{
    return it->norm < fall * it->peak;
}

/* Replaces r, in that precision; y must hold all corrections so far. Waits. Returns whether the
 * recurrence had drifted: whether the true norm is more than twice its own. */
bool reliable_update(struct iterate *it, enum precision precision);
double reliable_update_workspace(const struct linop *exact, int columns);

#endif
