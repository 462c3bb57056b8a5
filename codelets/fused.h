/* The fused stage: diagonal, uv and vuv in one task. fused.c has its formula and buffers. */
#ifndef CODELETS_FUSED_H
#define CODELETS_FUSED_H

#include "codelets/pass.h"

/* The whole pass on tile t. Where faces come from other ranks, the links that need them may be a
 * second task, so that the first runs while they travel. */
void insert_fused(const struct pass *pass, int t);

#endif
