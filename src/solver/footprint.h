/* Bounds on the memory of a hierarchy, from the fields that each phase has alive at its peak. A
 * change to what a phase allocates belongs here too: tests/memory.c holds the two against each
 * other. */
#ifndef SOLVER_FOOTPRINT_H
#define SOLVER_FOOTPRINT_H

#include "src/solver/levels.h"

/* An operator with a layout, but no tiles. */
struct dirac dirac_sketch(struct runtime *rt, enum family family, int half_rows, unsigned hops,
                          struct layout layout);

/* `op` is a sketch, and `options` has every default filled in. */
starmg_memory_info footprint_of(const struct dirac *op, bool has_site_term,
                                const starmg_solver_options *options, int sources);

#endif
