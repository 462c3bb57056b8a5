/* The reduce kernel on a GPU, reduce_kernel. codelets/reduce.c has the formula.
 *
 * A thread block takes a square of X, and transposes it in shared memory. */
#ifndef CUDA_REDUCE_CUH
#define CUDA_REDUCE_CUH

#include "core/kernels/reduce.h"
#include "cuda/launches.cuh"

PROBLEM_LAUNCH(reduce)

#endif
