/* Rearranging the elements of SIMD vectors on a CPU. All indices are constants.
 *
 *     SHUFFLE(a, b, i, j, ...)   elements i, j, ... of a followed by b, as many as a has
 *     TWO_OF(type, v, i)         elements i and i + 1 of v
 *     JOINED(type, a, b)         the two elements of a, and then the two of b
 *
 * GCC 11 has no builtin that changes a vector's length, and Clang has only the one that does. */
#ifndef CORE_SHUFFLE_H
#define CORE_SHUFFLE_H

#include <stdint.h>

#if __has_builtin(__builtin_shufflevector)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define TWO_OF(type, v, i) __builtin_shufflevector(v, v, i, (i) + 1)
#define JOINED(type, a, b) __builtin_shufflevector(a, b, 0, 1, 2, 3)
#else
/* The indices are a vector of integers as wide as the elements, which have 4 or 8 bytes. */
#define SHUFFLE_INDEX(v) __typeof__(_Generic((v)[0], float : (int32_t)0, default : (int64_t)0))
#define SHUFFLE(a, b, ...)                                                                         \
    __builtin_shuffle(a, b, (SHUFFLE_INDEX(a) __attribute__((vector_size(sizeof(a))))){__VA_ARGS__})
#define TWO_OF(type, v, i) ((type){(v)[i], (v)[(i) + 1]})
#define JOINED(type, a, b) ((type){(a)[0], (a)[1], (b)[0], (b)[1]})
#endif

#endif
