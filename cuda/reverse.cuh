/* The reverse kernel on a GPU, reverse_kernel. codelets/reverse.c has the formula.
 *
 * Up to a warp of threads take one row of a link. */
#ifndef CUDA_REVERSE_CUH
#define CUDA_REVERSE_CUH

#include "core/kernels/reverse.h"
#include "cuda/launches.cuh"

ITEM_LAUNCH(reverse)

#endif
