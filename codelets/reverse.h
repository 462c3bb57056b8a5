/* The reverse stage: backward links from forward ones. reverse.c has its formula and buffers. */
#ifndef CODELETS_REVERSE_H
#define CODELETS_REVERSE_H

#include "codelets/task.h"

void insert_reverse(const struct field *links, int t);

#endif
