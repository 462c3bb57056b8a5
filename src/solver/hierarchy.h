/* Building a hierarchy, from nothing or beside an earlier one. */
#ifndef SOLVER_HIERARCHY_H
#define SOLVER_HIERARCHY_H

#include "src/solver/levels.h"

/* Where the null vectors come from. */
enum origin {
    RANDOM_VECTORS,
    KEPT_VECTORS,
    REFRESHED_VECTORS,   /* the old ones, filtered a little */
    BOOTSTRAPPED_VECTORS /* likewise, but on level 0 by the old cycle */
};

/* A level's transfer without its vectors. `op` is read on level 0 alone. */
struct transfer planned_transfer(const starmg_solver_options *options, int level,
                                 const struct dirac *op);

enum precision inner_precision(const starmg_solver_options *options);

/* Sets what follows from the operator of level l, and returns the layout that this is to have. */
struct layout hierarchy_plan_level(struct hierarchy *h, int l, const struct dirac *op);

/* `h` has only its options and mu. Kept vectors need only the V and coordinates of `old`, in any
 * layout. Waits. After a failure `h` is good for releasing alone. */
void hierarchy_build(struct hierarchy *h, const struct dirac *op, enum origin origin,
                     const struct hierarchy *old);

void hierarchy_release(struct hierarchy *h);

/* The largest of galerkin_error over the levels. */
double hierarchy_galerkin_error(struct hierarchy *h, uint64_t seed);

#endif
