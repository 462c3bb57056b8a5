/* The uv kernel on a GPU, uv_kernel. codelets/uv.c has the formula.
 *
 * A thread takes one group of rows of a site, for one chirality and every 32nd right vector. */
#ifndef CUDA_UV_CUH
#define CUDA_UV_CUH

#include "core/kernels/uv.h"
#include "cuda/launches.cuh"

ITEM_LAUNCH(uv)

#endif
