/* The choice of an instruction set for the CPU kernels. */
#ifndef CPU_SELECT_H
#define CPU_SELECT_H

#include "core/format.h"
#include "core/kernel_table.h"

struct cpu_kernels {
    const char *isa;
    const struct kernel_table *tables[PRECISIONS];
};

/* The set named `isa`, or the widest for NULL. Returns NULL if this processor does not have it. */
const struct cpu_kernels *cpu_kernels_select(const char *isa);

#endif
