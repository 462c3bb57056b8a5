/* The pack kernel on a GPU, pack_kernel. codelets/pack.c has the formula.
 *
 * A few threads share each site that is only copied, and one thread takes a site that is projected
 * or twisted. */
#ifndef CUDA_PACK_CUH
#define CUDA_PACK_CUH

#include "core/kernels/pack.h"
#include "cuda/launches.cuh"

ITEM_LAUNCH(pack)

#endif
