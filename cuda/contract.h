#ifndef CUDA_CONTRACT_H
#define CUDA_CONTRACT_H

#include "core/kernel_table.h"
#include "core/real.h"

kernel_function VARIANT(contract);

#endif
