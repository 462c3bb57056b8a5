/* The av kernel on a GPU, av_kernel. codelets/av.c has the formula.
 *
 * A thread takes one group of rows of a site and every 32nd column. Where the result is rounded to
 * fixed point, a warp takes a site. */
#ifndef CUDA_AV_CUH
#define CUDA_AV_CUH

#include "core/kernels/av.h"
#include "cuda/launches.cuh"

/* Without a limit av would get the registers of the clover inversion, which it seldom runs. */
template <> constexpr int least_resident_blocks<av_args> = 5;

ITEM_LAUNCH(av)

#endif
