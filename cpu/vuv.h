#ifndef CPU_VUV_H
#define CPU_VUV_H

#include "core/kernel_table.h"
#include "core/real.h"

kernel_function VARIANT(vuv);

#endif
