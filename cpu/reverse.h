/* The reverse kernel on a CPU, run_reverse. codelets/reverse.c has the formula.
 *
 * It takes one row of a link at a time. */
#ifndef CPU_REVERSE_H
#define CPU_REVERSE_H

#include "core/kernels/reverse.h"
#include "cpu/loops.h"

ITEM_LOOP(reverse)

#endif
