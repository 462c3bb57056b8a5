/* The boxes of two ranks that divide a lattice along one axis. */
#ifndef TESTS_FUZZ_HALVES_H
#define TESTS_FUZZ_HALVES_H

#include "src/io/portion.h"

#include <string.h>

static inline struct portion half_of(const int dims[4], int axis, int half)
{
    struct portion portion = {0};
    memcpy(portion.dims, dims, sizeof portion.dims);
    memcpy(portion.extent, dims, sizeof portion.extent);
    portion.origin[axis] = half ? dims[axis] / 2 : 0;
    portion.extent[axis] = (dims[axis] + half) / 2;
    return portion;
}

#endif
