/* The convert kernel on a CPU, run_convert. codelets/convert.c has the formula.
 *
 * It takes one matrix of a site at a time. */
#ifndef CPU_CONVERT_H
#define CPU_CONVERT_H

#include "core/kernels/convert.h"
#include "cpu/loops.h"

ITEM_LOOP(convert)

#endif
