#ifndef CPU_CONTRACT_H
#define CPU_CONTRACT_H

#include "core/kernel_table.h"
#include "core/real.h"

kernel_function VARIANT(contract);

#endif
