/* Tallies: integers into which kernels fold their findings in any order, with the same outcome.
 *
 * An exact sum is a fixed-point number wide enough for any double, in limbs of 32 bits held in 64,
 * so that carries can wait. A maximum is one word. A fault is the maximum of complemented keys,
 * which picks the first bad site of the whole lattice. Zero words are an empty tally of each kind.
 */
#ifndef CORE_TALLY_H
#define CORE_TALLY_H

#include "core/portable.h"

typedef long long tally_word;

enum {
    LIMB_BITS = 32,
    /* Bit 0 of limb 0 has the weight of the smallest subnormal double. */
    SUM_LOWEST_EXPONENT = -1074,
    SUM_LIMBS = 69,
    /* After the limbs, a count of terms that were not finite. */
    SUM_WORDS = SUM_LIMBS + 1,
    /* A fault's key is site * FAULT_DETAILS + detail. */
    FAULT_DETAILS = 1 << 22
};

SITE_FN void tally_add(tally_word *word, tally_word amount)
{
#ifdef __CUDACC__
    atomicAdd((unsigned long long *)word, (unsigned long long)amount);
#else
    *word += amount;
#endif
}

SITE_FN void tally_max(tally_word *word, tally_word value)
{
#ifdef __CUDACC__
    atomicMax(word, value);
#else
    *word = value > *word ? value : *word;
#endif
}

SITE_FN void tally_fault(tally_word *word, int64_t site, int detail)
{
    tally_max(word, INT64_MAX - (site * FAULT_DETAILS + detail));
}

/* One thread's running share of an exact sum: `value` units of limb `limb`. Terms of like size stay
 * in it, and only the others touch memory. It takes up to 2^10 terms between flushes. */
struct partial_sum {
    tally_word *words;
    int limb;
    __extension__ __int128 value;
};

SITE_FN struct partial_sum sum_start(tally_word *words)
{
    struct partial_sum sum = {words, 0, 0};
    return sum;
}

SITE_FN void sum_flush(struct partial_sum *sum)
{
    if (sum->value == 0)
        return;
    for (int k = 0; k < 3; k++)
        tally_add(&sum->words[sum->limb + k], (uint32_t)(sum->value >> (LIMB_BITS * k)));
    tally_add(&sum->words[sum->limb + 3], (tally_word)(sum->value >> (LIMB_BITS * 3)));
    sum->value = 0;
}

SITE_FN void sum_add(struct partial_sum *sum, double term)
{
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    const int exponent = (int)(bits >> 52 & 0x7FF);
    if (exponent == 0x7FF)
        tally_add(&sum->words[SUM_LIMBS], 1);
    if (exponent == 0x7FF || term == 0)
        return;
    const int64_t mantissa = (int64_t)(bits << 12 >> 12) + (exponent ? INT64_C(1) << 52 : 0);
    const int lowest_bit = max_int(exponent - 1, 0);
    if (lowest_bit < sum->limb * LIMB_BITS || lowest_bit >= (sum->limb + 2) * LIMB_BITS) {
        sum_flush(sum);
        sum->limb = max_int(lowest_bit - LIMB_BITS / 2, 0) / LIMB_BITS;
    }
    __extension__ const __int128 units = (__int128)mantissa << (lowest_bit - sum->limb * LIMB_BITS);
    sum->value += bits >> 63 ? -units : units;
}

#endif
