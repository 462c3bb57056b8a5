/* Copying any boxes of sites between tiles and ranks. */
#ifndef GRAPHS_GATHER_H
#define GRAPHS_GATHER_H

#include "runtime/faces.h"

/* Fills `to`, margins and all, from a field of its shape and precision in any layout. */
void gather_field(const struct field *from, const struct field *to);

/* Fills the buffers beyond that face of each tile, from as many tiles as `depth` slots reach into.
 */
void gather_faces(const struct halo *halo, int face, int depth);

#endif
