/* Every shared kernel of the variant being compiled. VARIANT_KERNELS lists them in table order. */
#ifndef CORE_KERNELS_ALL_H
#define CORE_KERNELS_ALL_H

#include "core/kernel_table.h"

#include "core/kernels/av.h"
#include "core/kernels/convert.h"
#include "core/kernels/invert.h"
#include "core/kernels/pack.h"
#include "core/kernels/stages.h"
#include "core/kernels/transfer.h"
#include "core/kernels/vector.h"

#if STORAGE <= 1
#include "core/kernels/array.h"
#include "core/kernels/orthonormalise.h"
#endif

#if STORAGE == 0
#include "core/kernels/bytes.h"
#include "core/kernels/clover.h"
#include "core/kernels/heatbath.h"
#include "core/kernels/links.h"
#include "core/kernels/survey.h"
#include "core/kernels/tails.h"
#include "core/kernels/total.h"
#define VARIANT_KERNELS(item, team)                                                                \
    STORAGE_KERNELS(item, team) ARITHMETIC_KERNELS(item, team) DOUBLE_KERNELS(item, team)
#elif STORAGE == 1
#define VARIANT_KERNELS(item, team) STORAGE_KERNELS(item, team) ARITHMETIC_KERNELS(item, team)
#else
#define VARIANT_KERNELS(item, team) STORAGE_KERNELS(item, team)
#endif

#if STORAGE == 0
#define OWN_KERNELS                                                                                \
    .contract = VARIANT(contract), .hop = VARIANT(hop), .vector = VARIANT(vector),                 \
    .block_dot = VARIANT(block_dot), .block_axpy = VARIANT(block_axpy)
#else
#define OWN_KERNELS .contract = VARIANT(contract), .hop = VARIANT(hop)
#endif

#endif
