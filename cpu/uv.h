/* The uv kernel on a CPU, run_uv. codelets/uv.c has the formula.
 *
 * It takes one group of rows of a site at a time, with a SIMD register of right vectors. */
#ifndef CPU_UV_H
#define CPU_UV_H

#include "core/kernels/uv.h"
#include "cpu/loops.h"

ITEM_LOOP(uv)

#endif
