/* BiCGStab and CG. They iterate with `inner`, a system in a lower precision, and replace their
 * residual by that of `exact` whenever it has fallen tenfold. A batch is one long vector. */
#ifndef SOLVER_BASELINES_H
#define SOLVER_BASELINES_H

#include "src/solver/progress.h"
#include "src/solver/system.h"

/* Each returns a new field: y from a start at zero. CG works on S S^+ unless S is Hermitian. */
struct field bicgstab(const struct system *exact, const struct system *inner,
                      const struct field *source, struct progress *progress);
struct field conjugate_gradients(const struct system *exact, const struct system *inner,
                                 const struct field *source, struct progress *progress);

#endif
