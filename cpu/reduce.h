/* The reduce kernel on a CPU, run_reduce. codelets/reduce.c has the formula.
 *
 * It takes X a square at a time, and transposes each in a buffer on the stack. */
#ifndef CPU_REDUCE_H
#define CPU_REDUCE_H

#include "core/kernels/reduce.h"
#include "cpu/loops.h"

PROBLEM_LOOP(reduce)

#endif
