/* The algebra of one site's spinors, as inline functions for C, C++ and CUDA. It needs neither the
 * library nor MPI.
 *
 * A spinor is an array of 3 * spins complex numbers, [spin][colour], with 1, 2 or 4 spins. A colour
 * matrix is 9 of them, by rows. Each function in spinor_linear.h and spinor_products.h exists in
 * both precisions: STARMG_NAME(project) there is starmg_project_f and starmg_project_d. */
#ifndef STARMG_SPINOR_H
#define STARMG_SPINOR_H

#include "starmg/complex.h"
#include "starmg/gamma.h"

/* Arrays stay in registers only if their loops are unrolled. */
#if defined(__CUDA_ARCH__)
#define STARMG_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define STARMG_UNROLL _Pragma("GCC unroll 12")
#else
#define STARMG_UNROLL
#endif

#define STARMG_NAME(name) starmg_##name##_f
#define STARMG_REAL float
#define STARMG_COMPLEX starmg_complex_f
#include "starmg/spinor_products.h"

#define STARMG_NAME(name) starmg_##name##_d
#define STARMG_REAL double
#define STARMG_COMPLEX starmg_complex_d
#include "starmg/spinor_products.h"

#endif
