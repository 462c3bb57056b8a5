/* The normal operator S S^+, which is Hermitian and positive. If it takes z to the source, then
 * y = S^+ z solves S y = source, and the two systems have the same residual. */
#ifndef SOLVER_SYSTEMS_NORMAL_H
#define SOLVER_SYSTEMS_NORMAL_H

#include "src/solver/systems/system.h"

struct normal_system {
    struct linop linop;
    struct system s, adjoint;
};

struct normal_system normal_system_of(const struct system *s);

#endif
