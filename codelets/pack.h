/* The pack stage: the faces of a tile. pack.c has its formula and buffers. */
#ifndef CODELETS_PACK_H
#define CODELETS_PACK_H

#include "codelets/task.h"

/* Packs tile t's regions of all faces. This fills in the pointers, the field's shape and the slots
 * of `args`, and the caller the rest. `out` is NULL for a face that has no region in the tile. */
void insert_pack(struct pack_args args, const struct field *field,
                 const starpu_data_handle_t out[FACES], int t);

#endif
