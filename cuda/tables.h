/* The tables of CUDA kernels, one for each storage precision. */
#ifndef CUDA_TABLES_H
#define CUDA_TABLES_H

#include "core/kernel_table.h"

#ifdef __cplusplus
extern "C" {
#endif

extern const struct kernel_table kernels_cuda_0, kernels_cuda_1, kernels_cuda_2, kernels_cuda_3;

#ifdef __cplusplus
}
#endif

#endif
