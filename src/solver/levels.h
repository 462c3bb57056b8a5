/* What a solver holds: its operator in double precision, and a hierarchy of cheaper ones. */
#ifndef SOLVER_LEVELS_H
#define SOLVER_LEVELS_H

#include "graphs/coarsen.h"
#include "src/solver/polynomial.h"

struct level {
    struct dirac op;
    enum splitting splitting;
    struct polynomial smoother;

    /* The step to the next level, whose operator is P^+ B M P. */
    struct transfer p;
    struct coarsening coarsening;
    struct field coordinates; /* P^+ times the null vectors, so P times these gives them back */
};

/* BiCGStab and CG have one level, without a smoother. No field of a hierarchy changes once it is
 * built, so the next one may share them. */
struct hierarchy {
    starmg_solver_options options; /* with every default filled in */
    double mu;
    struct dirac exact; /* in the layout of level 0 */
    struct level level[STARMG_MAX_LEVELS];
};

static inline struct system level_system(const struct level *level, bool dagger)
{
    return (struct system){.op = &level->op, .splitting = level->splitting, .dagger = dagger};
}

#endif
