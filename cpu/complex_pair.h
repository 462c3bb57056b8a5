/* Arithmetic on two complex numbers at once, for work on a single spinor. */
#ifndef CPU_COMPLEX_PAIR_H
#define CPU_COMPLEX_PAIR_H

#include "cpu/pair_register.h"

SITE_FN complex_pair pair_zero(void)
{
    return pair_of(0, 0, 0, 0);
}

SITE_FN complex_pair pair_fma(complex_pair sum, real w, complex_pair v)
{
    return pair_fma_each(sum, pair_of(w, w, w, w), v);
}

SITE_FN complex_pair pair_times_imaginary(real im, complex_pair v)
{
    return pair_mul_each(PAIR_SHUFFLE(v, v, 1, 0, 3, 2), pair_of(-im, im, -im, im));
}

SITE_FN complex_pair pair_times_i(complex_pair v)
{
    return pair_times_imaginary(1, v);
}

#define STARMG_NAME(name) pair_##name
#define STARMG_REAL real
#define STARMG_COMPLEX cplx
#define STARMG_VALUE complex_pair
#define STARMG_FUNCTION SITE_FN
#include "starmg/spinor_linear.h"

SITE_FN complex_pair pair_load(const cplx *first, int apart)
{
    return pair_gather(first, first + apart);
}

SITE_FN void pair_store(cplx *first, int apart, complex_pair v)
{
    *(half_pair *)first = pair_number(v, 0);
    *(half_pair *)(first + apart) = pair_number(v, 1);
}

/* sum + z v, or with conj z, number by number. */
SITE_FN complex_pair pair_madd_each(complex_pair sum, complex_pair z, bool conjugate,
                                    complex_pair v)
{
    return pair_fma_each(pair_fma_each(sum, PAIR_SHUFFLE(z, z, 0, 0, 2, 2), v),
                         PAIR_SHUFFLE(z, z, 1, 1, 3, 3),
                         pair_times_imaginary(conjugate ? -1 : 1, v));
}

/* As strip_gamma_block_add, on the two spins of one colour. */
SITE_FN complex_pair pair_add_spin_block(complex_pair sum, real w, starmg_gamma g, int half,
                                         complex_pair spins)
{
    real parts[4], signs[4];
    UNROLL
    for (int k = 0; k < 4; k++) {
        const int row = 2 * half + k / 2, power = starmg_gamma_power(g, row);
        parts[k] = pair_part(spins, starmg_gamma_column(g, row) % 2 * 2 + (k + power) % 2);
        signs[k] = (power + 1 - k % 2) & 2 ? -1 : 1;
    }
    return pair_fma_each(
        sum, pair_mul_each(pair_of(w, w, w, w), pair_of(signs[0], signs[1], signs[2], signs[3])),
        pair_of(parts[0], parts[1], parts[2], parts[3]));
}

#endif
