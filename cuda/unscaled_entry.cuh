/* A stored entry in the arithmetic, without its fixed-point scale. */
#ifndef CUDA_UNSCALED_ENTRY_CUH
#define CUDA_UNSCALED_ENTRY_CUH

#include "core/half_spinors.h"

/* Converting a 16-bit integer takes a slow unit, and widening it first an instruction more. Half of
 * them go each way. */
SITE_FN cplx unscaled_entry(stored z)
{
    return STORED_PRECISION == HALF ? unscaled(reinterpret_cast<const int32_t &>(z))
                                    : c_make(z.re, z.im);
}

#endif
