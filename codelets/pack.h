/* The pack stage: the faces of a tile. pack.c has its formula and buffers. */
#ifndef CODELETS_PACK_H
#define CODELETS_PACK_H

#include "codelets/task.h"

/* Packs tile t's regions of all faces. This fills in the pointers, the field's shape and the slots
 * of `args`, and the caller the rest. `updated` has a bit for each face whose buffer an earlier
 * task has begun to fill. */
void insert_pack(struct pack_args args, const struct field *field, const struct face out[FACES],
                 unsigned updated, int t);

#endif
