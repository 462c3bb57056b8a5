/* Two complex numbers in one SIMD register, for work on a single Wilson spinor. */
#ifndef CPU_COMPLEX_PAIR_H
#define CPU_COMPLEX_PAIR_H

#include "core/shuffle.h"
#include "core/strip.h"

typedef real complex_pair __attribute__((vector_size(4 * REAL_BYTES)));
typedef real half_pair __attribute__((vector_size(2 * REAL_BYTES), aligned(REAL_BYTES), may_alias));

SITE_FN complex_pair pair_zero(void)
{
    return (complex_pair){0};
}

SITE_FN complex_pair pair_fma_each(complex_pair sum, complex_pair w, complex_pair v)
{
#if STRIP_BYTES == 16
    for (int k = 0; k < 4; k++)
        sum[k] = real_fma(w[k], v[k], sum[k]);
    return sum;
#elif REAL_BYTES == 4
    return _mm_fmadd_ps(w, v, sum);
#else
    return _mm256_fmadd_pd(w, v, sum);
#endif
}

SITE_FN complex_pair pair_fma(complex_pair sum, real w, complex_pair v)
{
    return pair_fma_each(sum, (complex_pair){w, w, w, w}, v);
}

SITE_FN complex_pair pair_times_i(complex_pair v)
{
    return SHUFFLE(v, v, 1, 0, 3, 2) * (complex_pair){-1, 1, -1, 1};
}

#define STARMG_NAME(name) pair_##name
#define STARMG_REAL real
#define STARMG_COMPLEX cplx
#define STARMG_VALUE complex_pair
#define STARMG_FUNCTION SITE_FN
#include "starmg/spinor_linear.h"

SITE_FN complex_pair pair_load(const cplx *first, int apart)
{
    return JOINED(complex_pair, *(const half_pair *)first, *(const half_pair *)(first + apart));
}

SITE_FN void pair_store(cplx *first, int apart, complex_pair v)
{
    *(half_pair *)first = TWO_OF(half_pair, v, 0);
    *(half_pair *)(first + apart) = TWO_OF(half_pair, v, 2);
}

/* sum + z v, or with conj z, number by number. */
SITE_FN complex_pair pair_madd_each(complex_pair sum, complex_pair z, bool conjugate,
                                    complex_pair v)
{
    const complex_pair im = SHUFFLE(z, z, 1, 1, 3, 3);
    return pair_fma_each(pair_fma_each(sum, SHUFFLE(z, z, 0, 0, 2, 2), v), conjugate ? -im : im,
                         pair_times_i(v));
}

/* As strip_gamma_block_add, on the two spins of one colour. */
SITE_FN complex_pair pair_add_spin_block(complex_pair sum, real w, starmg_gamma g, int half,
                                         complex_pair spins)
{
    int from[4];
    real signs[4];
    UNROLL
    for (int k = 0; k < 4; k++) {
        const int row = 2 * half + k / 2, power = starmg_gamma_power(g, row);
        from[k] = starmg_gamma_column(g, row) % 2 * 2 + (k + power) % 2;
        signs[k] = (power + 1 - k % 2) & 2 ? -1 : 1;
    }
    return pair_fma_each(
        sum, w * (complex_pair){signs[0], signs[1], signs[2], signs[3]},
        (complex_pair){spins[from[0]], spins[from[1]], spins[from[2]], spins[from[3]]});
}

#endif
