/* The coarse operator W^+ M P, and the check that it is that. */
#ifndef GRAPHS_COARSEN_H
#define GRAPHS_COARSEN_H

#include "codelets/dirac.h"
#include "codelets/transfer.h"

struct coarsening {
    starmg_coarsening kind;
    bool staged;
    unsigned hops; /* those of the operator that are kept */
    double shift;  /* i shift g5 is added to X */
};

/* Those of `hops` that end in the next aggregate at the farthest. */
unsigned hops_within(unsigned hops, struct point block);

/* Moves the operator to the transfer's layout, and gives it the A^-1 or K that W needs. */
void coarsen_ready(struct dirac *op, const struct transfer *p, starmg_coarsening kind);

struct dirac dirac_coarsened(struct dirac *op, const struct transfer *p, struct coarsening how);

/* |M_c v - W^+ M P v| / |M_c v| for a random v, without the shift and the dropped hops. Waits. */
double galerkin_error(struct dirac *op, const struct transfer *p, struct dirac *coarse,
                      struct coarsening how, uint64_t seed);

#endif
