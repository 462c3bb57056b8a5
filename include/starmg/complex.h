/* Complex numbers for C, C++ and CUDA alike. Arrays of them are laid out as arrays of C's complex
 * types are, but each is aligned to its whole size. */
#ifndef STARMG_COMPLEX_H
#define STARMG_COMPLEX_H

typedef struct __attribute__((aligned(8))) {
    float re, im;
} starmg_complex_f;

typedef struct __attribute__((aligned(16))) {
    double re, im;
} starmg_complex_d;

#endif
