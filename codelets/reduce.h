/* The reduce stage: X from the partial sums of the passes. reduce.c has its formula and buffers. */
#ifndef CODELETS_REDUCE_H
#define CODELETS_REDUCE_H

#include "codelets/task.h"

/* `forward` may be NULL, or the same as `backward`. */
void insert_reduce(const struct field *forward, const struct field *backward,
                   struct reduce_terms how, const struct field *out, int t);

#endif
