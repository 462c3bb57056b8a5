/* What CG and BiCGStab share. They keep no basis, and their residual may rise as well as fall. So
 * they gather their corrections in the sloppy precision, add them to y at each reliable update, and
 * remember the best y so far. */
#ifndef SOLVER_KRYLOV_RECURRENCE_H
#define SOLVER_KRYLOV_RECURRENCE_H

#include "src/solver/krylov/krylov.h"
#include "src/solver/krylov/reliable_update.h"

struct recurrence {
    struct iterate now;
    const struct linop *deflation;
    struct field change; /* what is not yet in y */
    struct field best;
    double best_norm, first_norm;
    int steps, best_step, updates;
    int drifts; /* reliable updates in a row at which the residual had drifted */
    /* No reliable update until the target seems to be met. In double precision they would only add
     * rounding errors, which other shifts cannot follow. */
    bool updates_last;
};

struct recurrence recurrence_start(const struct krylov_problem *problem,
                                   const struct field *source);

/* Waiting for a residual idles the workers. So iterations are submitted in bursts, whose length is
 * at most a small share of those done so far, and half of those that seem to remain. This is the
 * length of the next. */
int recurrence_burst(const struct recurrence *it, int longest, const struct progress *progress);

/* Ends an iteration that left a residual of this square, and tells whether to do another. It says
 * no also if the residual has grown too much or keeps drifting; the caller may then start again. */
bool recurrence_advance(struct recurrence *it, double norm2, struct progress *progress);

/* The same for an iteration that another has followed already. */
void recurrence_count(struct recurrence *it, double norm2, struct progress *progress);

/* Whether the residual keeps drifting, as it does at the floor that rounding sets. */
bool recurrence_has_met_rounding(const struct recurrence *it);

/* Returns the best y, and releases the other fields. */
struct field recurrence_finish(struct recurrence *it);

/* With a method's own vectors, of which it holds so many during a reliable update. */
double recurrence_workspace(const struct krylov_problem *problem, int vectors, int columns);

#endif
