/* The types of one kernel variant.
 *
 * Kernel files are compiled once for each value of STORAGE, an enum precision, and each ISA. Links,
 * null vectors and coarse matrices are `stored`; spinors, clover terms, inverses and sums are
 * `cplx`. */
#ifndef CORE_REAL_H
#define CORE_REAL_H

#include "core/complex.h"
#include "core/format.h"
#include "core/gamma.h"

#define STORED_PRECISION ((enum precision)STORAGE)

#if STORAGE == 0
#define REAL_BYTES 8
typedef double real;
typedef dcomplex cplx;
#define SPINOR(name) starmg_##name##_d
#define real_fma fma
#else
#define REAL_BYTES 4
typedef float real;
typedef starmg_complex_f cplx;
#define SPINOR(name) starmg_##name##_f
#define real_fma fmaf
#endif

#if STORAGE == 2
typedef int16_t stored_real;
#elif STORAGE == 3
typedef int8_t stored_real;
#else
typedef real stored_real;
#endif

typedef struct ALIGNED(2 * sizeof(stored_real)) {
    stored_real re, im;
} stored;

/* A name that differs between the variants linked into one library. */
#define VARIANT(name) VARIANT_EXPAND(name, ISA, STORAGE)
#define VARIANT_EXPAND(name, isa, storage) VARIANT_PASTE(name, isa, storage)
#define VARIANT_PASTE(name, isa, storage) name##_##isa##_##storage

SITE_FN cplx c_make(real re, real im)
{
    cplx z = {re, im};
    return z;
}

SITE_FN cplx c_conj(cplx a)
{
    return c_make(a.re, -a.im);
}

SITE_FN dcomplex widened(cplx a)
{
    return d_make(a.re, a.im);
}

SITE_FN cplx rounded(dcomplex a)
{
    return c_make((real)a.re, (real)a.im);
}

#endif
