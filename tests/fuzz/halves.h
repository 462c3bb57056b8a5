/* The boxes of two ranks that divide a lattice along one axis. */
#ifndef TESTS_FUZZ_HALVES_H
#define TESTS_FUZZ_HALVES_H

#include "src/io/sublattice.h"

#include <string.h>

static inline struct sublattice half_of(const int dims[4], int axis, int half)
{
    struct sublattice sublattice = {0};
    memcpy(sublattice.dims, dims, sizeof sublattice.dims);
    memcpy(sublattice.extent, dims, sizeof sublattice.extent);
    sublattice.origin[axis] = half ? dims[axis] / 2 : 0;
    sublattice.extent[axis] = (dims[axis] + half) / 2;
    return sublattice;
}

#endif
