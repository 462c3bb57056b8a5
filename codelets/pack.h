/* The pack stage: the faces of a tile. pack.c has its formula and buffers. */
#ifndef CODELETS_PACK_H
#define CODELETS_PACK_H

#include "codelets/task.h"

/* Packs tile t's pieces of all faces. `args` has all but the pointers, the field's shape and the
 * slots; `out` is NULL for a face that the tile has no piece of. */
void insert_pack(struct pack_args args, const struct field *field,
                 const starpu_data_handle_t out[FACES], int t);

#endif
