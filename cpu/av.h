/* The av kernel on a CPU, run_av. codelets/av.c has the formula.
 *
 * It takes one group of rows of a site at a time, with a SIMD register of columns. */
#ifndef CPU_AV_H
#define CPU_AV_H

#include "core/kernels/av.h"
#include "cpu/loops.h"

ITEM_LOOP(av)

#endif
