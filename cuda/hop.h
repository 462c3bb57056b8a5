#ifndef CUDA_HOP_H
#define CUDA_HOP_H

#include "core/kernel_table.h"
#include "core/real.h"

kernel_function VARIANT(hop);

#endif
