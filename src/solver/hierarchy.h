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

enum precision inner_precision(const starmg_solver_options *options);
enum splitting splitting_of(starmg_method method, enum family family, struct point dims);

/* The level's step without its vectors. `half_rows` and `family` are those of its operator. */
struct transfer planned_transfer(const starmg_solver_options *options, int level,
                                 enum family family, int half_rows);

/* `h` has only its options and mu. Kept vectors need only the V and coordinates of `old`, in any
 * layout. Waits. After a failure `h` is good for releasing alone. */
void hierarchy_build(struct hierarchy *h, const struct dirac *op, enum origin origin,
                     const struct hierarchy *old);

void hierarchy_release(struct hierarchy *h);

#endif
