/* Transfers between a lattice and the lattice of its aggregates. */
#ifndef TESTS_REFERENCE_TRANSFER_H
#define TESTS_REFERENCE_TRANSFER_H

#include "field.h"

typedef struct {
    ref_coords block;
    ref_field columns; /* P(x): a row per fine component, a column per coarse one */
} ref_transfer;

ref_coords ref_coarse_dims(ref_coords dims, ref_coords block);

/* The coarse site whose aggregate holds a fine site. */
size_t ref_aggregate(ref_coords dims, ref_coords block, size_t site);

/* The P of N vectors as they are: 2N columns, each vector on one chirality and zero on the other.
 */
ref_transfer ref_split_by_chirality(ref_field vectors, int spins, ref_coords block);

ref_field ref_restrict(ref_transfer p, ref_field fine);
ref_field ref_prolong(ref_transfer p, ref_field coarse);

/* Gram-Schmidt, in order, on each aggregate and chirality. */
ref_field ref_orthonormalised(ref_field vectors, int spins, ref_coords block);

#endif
