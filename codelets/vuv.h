/* The vuv stage: the left vectors' adjoint times UV. vuv.c has its formula and buffers. */
#ifndef CODELETS_VUV_H
#define CODELETS_VUV_H

#include "codelets/pass.h"

/* Follows insert_uv for the same hop. The sums are added in the order of insertion, which must be
 * insert_diagonal, if the pass has a site term, and then the hops by rising number. */
void insert_vuv(const struct pass *pass, int hop, const struct field *uv, int t);

#endif
