/* The pack kernel on a CPU, run_pack. codelets/pack.c has the formula.
 *
 * It walks along each face in runs of sites, and prefetches those ahead. */
#ifndef CPU_PACK_H
#define CPU_PACK_H

#include "core/kernels/pack.h"
#include "cpu/loops.h"

ITEM_LOOP(pack)

#endif
