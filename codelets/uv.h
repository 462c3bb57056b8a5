/* The uv stage: one hop's links times the right vectors. uv.c has its formula and buffers. */
#ifndef CODELETS_UV_H
#define CODELETS_UV_H

#include "codelets/pass.h"

/* `hop` is the number of one of the pass's hops. */
void insert_uv(const struct pass *pass, int hop, const struct field *uv, int t);

#endif
