/* A twin: two complex numbers in a SIMD register, for work on a single Wilson spinor. */
#ifndef CPU_TWIN_H
#define CPU_TWIN_H

#include "core/shuffle.h"
#include "core/strip.h"

typedef real twin __attribute__((vector_size(4 * REAL_BYTES)));
typedef real half_twin __attribute__((vector_size(2 * REAL_BYTES), aligned(REAL_BYTES), may_alias));

SITE_FN twin twin_zero(void)
{
    return (twin){0};
}

SITE_FN twin twin_fma_each(twin sum, twin w, twin v)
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

SITE_FN twin twin_fma(twin sum, real w, twin v)
{
    return twin_fma_each(sum, (twin){w, w, w, w}, v);
}

SITE_FN twin twin_times_i(twin v)
{
    return SHUFFLE(v, v, 1, 0, 3, 2) * (twin){-1, 1, -1, 1};
}

#define STARMG_NAME(name) twin_##name
#define STARMG_REAL real
#define STARMG_COMPLEX cplx
#define STARMG_VALUE twin
#define STARMG_FUNCTION SITE_FN
#include "starmg/spinor_linear.h"

SITE_FN twin twin_load(const cplx *first, int apart)
{
    return JOINED(twin, *(const half_twin *)first, *(const half_twin *)(first + apart));
}

SITE_FN void twin_store(cplx *first, int apart, twin v)
{
    *(half_twin *)first = TWO_OF(half_twin, v, 0);
    *(half_twin *)(first + apart) = TWO_OF(half_twin, v, 2);
}

/* sum + z v, or with conj z, number by number. */
SITE_FN twin twin_madd_each(twin sum, twin z, bool conjugate, twin v)
{
    const twin im = SHUFFLE(z, z, 1, 1, 3, 3);
    return twin_fma_each(twin_fma_each(sum, SHUFFLE(z, z, 0, 0, 2, 2), v), conjugate ? -im : im,
                         twin_times_i(v));
}

/* As strip_gamma_block_add, on the two spins of one colour. */
SITE_FN twin twin_add_spin_block(twin sum, real w, starmg_gamma g, int half, twin spins)
{
    int from[4];
    real signs[4];
    UNROLL
    for (int k = 0; k < 4; k++) {
        const int row = 2 * half + k / 2, power = starmg_gamma_power(g, row);
        from[k] = starmg_gamma_column(g, row) % 2 * 2 + (k + power) % 2;
        signs[k] = (power + 1 - k % 2) & 2 ? -1 : 1;
    }
    return twin_fma_each(sum, w * (twin){signs[0], signs[1], signs[2], signs[3]},
                         (twin){spins[from[0]], spins[from[1]], spins[from[2]], spins[from[3]]});
}

#endif
