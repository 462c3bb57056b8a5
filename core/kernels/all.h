/* The shared kernels of the variant being compiled, apart from those of the seven stages.
 * VARIANT_KERNELS lists them in table order, and STAGE_ENTRIES has the stages' part of the table.
 */
#ifndef CORE_KERNELS_ALL_H
#define CORE_KERNELS_ALL_H

#include "core/kernel_table.h"

#include "core/kernels/columns.h"
#include "core/kernels/invert.h"

#if STORAGE <= 1
#include "core/kernels/array.h"
#include "core/kernels/orthonormalise.h"
#endif

#if STORAGE == 1 || STORAGE == 2
#include "core/kernels/stencil.h"
#endif

#if STORAGE == 0
#include "core/kernels/bytes.h"
#include "core/kernels/clover.h"
#include "core/kernels/heatbath.h"
#include "core/kernels/links.h"
#include "core/kernels/survey.h"
#include "core/kernels/tails.h"
#include "core/kernels/total.h"
#define VARIANT_KERNELS(item, problem)                                                             \
    STORAGE_KERNELS(item, problem) ARITHMETIC_KERNELS(item, problem) DOUBLE_KERNELS(item, problem)
#elif STORAGE == 1
#define VARIANT_KERNELS(item, problem)                                                             \
    STORAGE_KERNELS(item, problem) ARITHMETIC_KERNELS(item, problem) STENCIL_KERNELS(item, problem)
#elif STORAGE == 2
#define VARIANT_KERNELS(item, problem) STORAGE_KERNELS(item, problem) STENCIL_KERNELS(item, problem)
#else
#define VARIANT_KERNELS(item, problem) STORAGE_KERNELS(item, problem)
#endif

#define STORAGE_STAGE_ENTRIES                                                                      \
    .av = run_av, .pack = run_pack, .uv = run_uv, .vuv = VARIANT(vuv), .convert = run_convert
#if STORAGE <= 1
#define STAGE_ENTRIES STORAGE_STAGE_ENTRIES, .reverse = run_reverse, .reduce = run_reduce
#else
#define STAGE_ENTRIES STORAGE_STAGE_ENTRIES
#endif

/* The other kernels that each processor has its own source for. */
#define TRANSFER_ENTRIES .restriction = restrict_spinors, .prolongation = prolong_spinors
#if STORAGE == 0
#define OWN_ENTRIES                                                                                \
    TRANSFER_ENTRIES, .hop = VARIANT(hop), .vector = VARIANT(vector),                              \
                      .block_dot = VARIANT(block_dot), .block_axpy = VARIANT(block_axpy)
#else
#define OWN_ENTRIES TRANSFER_ENTRIES, .hop = VARIANT(hop)
#endif

#endif
