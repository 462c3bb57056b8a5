#ifndef CPU_HOP_H
#define CPU_HOP_H

#include "core/kernel_table.h"
#include "core/real.h"

kernel_function VARIANT(hop);

#endif
