/* Copying any boxes of sites between tiles and ranks. */
#ifndef GRAPHS_GATHER_H
#define GRAPHS_GATHER_H

#include "runtime/field.h"

/* Fills `to`, margins and all, from a field of its shape and precision in any layout. */
void gather_field(const struct field *from, const struct field *to);

/* Fills the packed faces of a halo on one side, from as many tiles as they reach into. */
void gather_faces(const struct halo *halo, enum side side, int mu, int depth);

/* The field with margins of `depth` along each axis that is cut; a view of it if none is. */
struct field gather_padded(const struct field *field, int depth);

#endif
