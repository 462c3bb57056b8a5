/* Where a complex pair lives: in one SIMD register if that holds four reals, and otherwise in two.
 * Compilers pass a vector that is wider than a register through memory, hence the second form. */
#ifndef CPU_PAIR_REGISTER_H
#define CPU_PAIR_REGISTER_H

#include "core/shuffle.h"
#include "core/strip.h"

typedef real half_pair __attribute__((vector_size(2 * REAL_BYTES), aligned(REAL_BYTES), may_alias));

/* Both forms have these, which work real by real:
 *
 *     pair_of(a, b, c, d), pair_part(v, k)   a pair from its four reals, and real k of one
 *     PAIR_SHUFFLE(a, b, i, j, k, l)         reals i, j, k and l of a followed by b
 *     pair_gather(first, second)             two numbers from memory
 *     pair_number(v, k)                      number k, ready to store
 *     pair_mul_each(w, v)                    w v
 *     pair_fma_each(sum, w, v)               sum + w v */
#if STRIP_BYTES >= 4 * REAL_BYTES

typedef real complex_pair __attribute__((vector_size(4 * REAL_BYTES)));

#define PAIR_SHUFFLE SHUFFLE

SITE_FN complex_pair pair_of(real a, real b, real c, real d)
{
    return (complex_pair){a, b, c, d};
}

SITE_FN real pair_part(complex_pair v, int k)
{
    return v[k];
}

SITE_FN complex_pair pair_gather(const cplx *first, const cplx *second)
{
    return JOINED(complex_pair, *(const half_pair *)first, *(const half_pair *)second);
}

SITE_FN half_pair pair_number(complex_pair v, int k)
{
    return k ? TWO_OF(half_pair, v, 2) : TWO_OF(half_pair, v, 0);
}

SITE_FN complex_pair pair_mul_each(complex_pair w, complex_pair v)
{
    return w * v;
}

SITE_FN complex_pair pair_fma_each(complex_pair sum, complex_pair w, complex_pair v)
{
#if STRIP_BYTES == 4 * REAL_BYTES
    return strip_fma_each(sum, w, v);
#elif REAL_BYTES == 4
    return _mm_fmadd_ps(w, v, sum);
#else
    return _mm256_fmadd_pd(w, v, sum);
#endif
}

#else

typedef struct {
    strip first, second;
} complex_pair;

SITE_FN complex_pair pair_of(real a, real b, real c, real d)
{
    return (complex_pair){{a, b}, {c, d}};
}

SITE_FN real pair_part(complex_pair v, int k)
{
    return k < 2 ? v.first[k % 2] : v.second[k % 2];
}

SITE_FN real part_of_both(complex_pair a, complex_pair b, int k)
{
    return k < 4 ? pair_part(a, k) : pair_part(b, k - 4);
}

#define PAIR_SHUFFLE(a, b, i, j, k, l)                                                             \
    pair_of(part_of_both(a, b, i), part_of_both(a, b, j), part_of_both(a, b, k),                   \
            part_of_both(a, b, l))

SITE_FN complex_pair pair_gather(const cplx *first, const cplx *second)
{
    return (complex_pair){*(const half_pair *)first, *(const half_pair *)second};
}

SITE_FN half_pair pair_number(complex_pair v, int k)
{
    return k ? v.second : v.first;
}

SITE_FN complex_pair pair_mul_each(complex_pair w, complex_pair v)
{
    return (complex_pair){w.first * v.first, w.second * v.second};
}

SITE_FN complex_pair pair_fma_each(complex_pair sum, complex_pair w, complex_pair v)
{
    return (complex_pair){strip_fma_each(sum.first, w.first, v.first),
                          strip_fma_each(sum.second, w.second, v.second)};
}

#endif

#endif
