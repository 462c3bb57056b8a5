/* The diagonal stage: the site term's part of X. diagonal.c has its formula and buffers. */
#ifndef CODELETS_DIAGONAL_H
#define CODELETS_DIAGONAL_H

#include "codelets/pass.h"

/* Starts the pass's sums of X, so it comes before any insert_vuv. */
void insert_diagonal(const struct pass *pass, int t);

#endif
