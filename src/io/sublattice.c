/* A rank's box of a lattice: see sublattice.h. */
#include "src/io/sublattice.h"

#include "src/io/message.h"

#include <inttypes.h>

bool sublattice_accept_dims(const int64_t stated[4], int dims[4], struct error *error)
{
    for (int axis = 0; axis < 4; axis++) {
        if (stated[axis] < 1 || stated[axis] > STARMG_MAX_EXTENT)
            return REFUSE(error,
                          "the extent along %c is %" PRId64
                          ", outside the limits of 1 to %d; check the header",
                          "xyzt"[axis], stated[axis], STARMG_MAX_EXTENT);
        dims[axis] = (int)stated[axis];
    }
    return sublattice_count(dims) <= STARMG_MAX_SITES ||
           REFUSE(error, "a %s lattice is beyond the limit of %" PRId64 " sites; check the header",
                  message_extents(dims).text, STARMG_MAX_SITES);
}

void sublattice_site(const struct sublattice *sublattice, uint64_t local, int site[4])
{
    for (int axis = 0; axis < 4; axis++) {
        site[axis] = sublattice->origin[axis] + (int)(local % (uint64_t)sublattice->extent[axis]);
        local /= (uint64_t)sublattice->extent[axis];
    }
}

uint64_t sublattice_position(const struct sublattice *sublattice, uint64_t local)
{
    int site[4];
    sublattice_site(sublattice, local, site);
    return sublattice_index(sublattice->dims, site);
}

uint64_t sublattice_run(const struct sublattice *sublattice)
{
    uint64_t run = 1;
    for (int axis = 0; axis < 4; axis++) {
        run *= (uint64_t)sublattice->extent[axis];
        if (sublattice->extent[axis] < sublattice->dims[axis])
            break;
    }
    return run;
}
