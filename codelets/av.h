/* The av stage: A^-1 or K times vectors. av.c has its formula and buffers. */
#ifndef CODELETS_AV_H
#define CODELETS_AV_H

#include "codelets/dirac.h"

/* `rest` may be NULL. */
void insert_av(const struct dirac *op, struct av_form form, const struct field *in,
               const struct field *out, int t);

#endif
