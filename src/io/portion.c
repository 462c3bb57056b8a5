/* A rank's box of a lattice: see portion.h. */
#include "src/io/portion.h"

#include "src/io/message.h"

#include <inttypes.h>

bool portion_accept_dims(const int64_t stated[4], int dims[4], struct error *error)
{
    for (int axis = 0; axis < 4; axis++) {
        if (stated[axis] < 1 || stated[axis] > STARMG_MAX_EXTENT)
            return REFUSE(error,
                          "the extent along %c is %" PRId64
                          ", outside the limits of 1 to %d; check the header",
                          "xyzt"[axis], stated[axis], STARMG_MAX_EXTENT);
        dims[axis] = (int)stated[axis];
    }
    return portion_count(dims) <= STARMG_MAX_SITES ||
           REFUSE(error, "a %s lattice is beyond the limit of %" PRId64 " sites; check the header",
                  message_extents(dims).text, STARMG_MAX_SITES);
}

void portion_site(const struct portion *portion, uint64_t local, int site[4])
{
    for (int axis = 0; axis < 4; axis++) {
        site[axis] = portion->origin[axis] + (int)(local % (uint64_t)portion->extent[axis]);
        local /= (uint64_t)portion->extent[axis];
    }
}

uint64_t portion_position(const struct portion *portion, uint64_t local)
{
    int site[4];
    portion_site(portion, local, site);
    return portion_index(portion->dims, site);
}

uint64_t portion_run(const struct portion *portion)
{
    uint64_t run = 1;
    for (int axis = 0; axis < 4; axis++) {
        run *= (uint64_t)portion->extent[axis];
        if (portion->extent[axis] < portion->dims[axis])
            break;
    }
    return run;
}
