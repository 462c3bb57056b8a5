/* Copying boxes of sites between tiles and ranks: the one place where messages are sent. */
#ifndef GRAPHS_GATHER_H
#define GRAPHS_GATHER_H

#include "runtime/field.h"

/* Fills `to`, margins and all, from a field of its shape and precision in any layout. */
void gather_field(const struct field *from, const struct field *to);

enum sides { BACKWARD_FACES = 1 << BACKWARD, FORWARD_FACES = 1 << FORWARD, ALL_FACES = 3 };

/* The faces `depth` deep beyond each tile. Unless `always_pack`, a neighbouring tile stands for its
 * face where that costs no transfer. */
struct halo gather_halo(const struct field *field, enum sides sides, int depth, bool always_pack);

/* The field with margins of `depth` along each axis that is cut; a view of it if none is. */
struct field gather_padded(const struct field *field, int depth);

#endif
