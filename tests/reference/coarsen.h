/* Coarsening of any stencil, and what derives from it: Kahler-Dirac blocks and Yhat. */
#ifndef TESTS_REFERENCE_COARSEN_H
#define TESTS_REFERENCE_COARSEN_H

#include "stencil.h"
#include "transfer.h"

typedef struct {
    ref_field x;
    ref_field y;
} ref_coarse;

/* X and Y of W^+ M P. No hop may be longer than the aggregate. */
ref_coarse ref_coarsen(const ref_stencil *m, ref_transfer w, ref_transfer p);

ref_field ref_yhat(ref_coarse coarse);

/* K psi, for a staggered M. That of M^+ is K^+. */
ref_field ref_kahler_dirac(const ref_stencil *m, ref_field psi);

#endif
