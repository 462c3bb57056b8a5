/* Near-null vectors by relaxation. */
#ifndef GRAPHS_RELAX_H
#define GRAPHS_RELAX_H

#include "codelets/dirac.h"

/* In place, on spinors as in graphs/apply.h. Waits at every iteration. */
void relax(const struct dirac *op, int iterations, double reduction, const struct field *v);

#endif
