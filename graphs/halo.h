/* The halos of tiles, for operators and coarsening. */
#ifndef GRAPHS_HALO_H
#define GRAPHS_HALO_H

#include "runtime/field.h"

enum sides { BACKWARD_FACES = 1 << BACKWARD, FORWARD_FACES = 1 << FORWARD, ALL_FACES = 3 };

/* The faces `depth` deep beyond each tile. Unless `always_pack`, a neighbouring tile stands for its
 * face where that costs no transfer. */
struct halo halo_exchange(const struct field *field, enum sides sides, int depth, bool always_pack);

#endif
