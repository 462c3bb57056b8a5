/* The convert kernel on a GPU, convert_kernel. codelets/convert.c has the formula.
 *
 * A warp takes a large matrix, and four threads a small one. Between them they find its scale. */
#ifndef CUDA_CONVERT_CUH
#define CUDA_CONVERT_CUH

#include "core/kernels/convert.h"
#include "cuda/launches.cuh"

ITEM_LAUNCH(convert)

#endif
