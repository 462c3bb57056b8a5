/* The box of a lattice that one rank reads or writes, and where its sites lie in a file. Axes are
 * x, y, z, t, and natural order runs fastest along x, in the lattice and within the box. */
#ifndef IO_SUBLATTICE_H
#define IO_SUBLATTICE_H

#include "runtime/error.h"

struct sublattice {
    int dims[4];
    int origin[4];
    int extent[4]; /* may be zero */
};

/* Refuses extents, as a file states them, that are beyond the library's limits. */
bool sublattice_accept_dims(const int64_t stated[4], int dims[4], struct error *error);

static inline uint64_t sublattice_count(const int extent[4])
{
    return (uint64_t)extent[0] * (uint64_t)extent[1] * (uint64_t)extent[2] * (uint64_t)extent[3];
}

/* The natural position of `site` in a box of the given extents. */
static inline uint64_t sublattice_index(const int extent[4], const int site[4])
{
    uint64_t index = 0;
    for (int axis = 3; axis >= 0; axis--)
        index = index * (uint64_t)extent[axis] + (uint64_t)site[axis];
    return index;
}

/* The lattice coordinates of the box's site number `local`. */
void sublattice_site(const struct sublattice *sublattice, uint64_t local, int site[4]);

/* The natural position in the lattice of the box's site number `local`. */
uint64_t sublattice_position(const struct sublattice *sublattice, uint64_t local);

/* The box is a sequence of runs that are unbroken in natural order, each of this many sites. */
uint64_t sublattice_run(const struct sublattice *sublattice);

#endif
