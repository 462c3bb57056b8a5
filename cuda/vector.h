#ifndef CUDA_VECTOR_H
#define CUDA_VECTOR_H

#include "core/kernel_table.h"
#include "core/real.h"

kernel_function VARIANT(vector), VARIANT(block_dot), VARIANT(block_axpy);

#endif
