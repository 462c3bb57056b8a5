/* Tallies: integers that kernels accumulate into, with the same outcome in any order. There are
 * three kinds, and each starts as words of zero.
 *
 * An exact sum is a fixed-point number wide enough for any double. Its limbs have 32 bits and are
 * held in 64, so that carries can be put off. A maximum is one word. A fault is the first bad site
 * of the whole lattice, found as the maximum of INT64_MAX minus each bad site's key. */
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

/* The same where most values are below the maximum: reading first saves a GPU their atomic
 * operations. */
SITE_FN void tally_raise(tally_word *word, tally_word value)
{
    if (*(volatile tally_word *)word < value)
        tally_max(word, value);
}

SITE_FN void tally_fault(tally_word *word, int64_t site, int detail)
{
    tally_raise(word, INT64_MAX - (site * FAULT_DETAILS + detail));
}

/* What a term adds to an exact sum: three digits, for the words from `first` on. */
struct digits {
    int first;
    tally_word digit[3];
};

SITE_FN struct digits digits_of(double term)
{
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    const int exponent = (int)(bits >> 52 & 0x7FF), lowest_bit = max_int(exponent - 1, 0);
    const uint64_t mantissa = (bits << 12 >> 12) | (uint64_t)(exponent > 0) << 52;
    const uint64_t upper = mantissa >> (LIMB_BITS - lowest_bit % LIMB_BITS);
    const tally_word sign = bits >> 63 ? -1 : 1;
    const struct digits not_finite = {SUM_LIMBS - 2, {0, 0, 1}};
    const struct digits finite = {lowest_bit / LIMB_BITS,
                                  {sign * (uint32_t)(mantissa << lowest_bit % LIMB_BITS),
                                   sign * (uint32_t)upper, sign * (uint32_t)(upper >> LIMB_BITS)}};
    return exponent == 0x7FF ? not_finite : finite;
}

SITE_FN void sum_add(tally_word *words, double term)
{
    const struct digits d = digits_of(term);
    for (int k = 0; k < 3; k++)
        if (d.digit[k])
            tally_add(&words[d.first + k], d.digit[k]);
}

/* Those outside this range are zero, and take no carry. */
struct limbs {
    int first, end;
};

SHARED_FN struct limbs all_limbs(void)
{
    const struct limbs all = {0, SUM_LIMBS};
    return all;
}

/* Propagates carries until each limb is at most half a unit of the next in size. Equal sums then
 * have equal limbs. */
SHARED_FN void sum_carry(tally_word *words, struct limbs used)
{
    const tally_word unit = (tally_word)1 << LIMB_BITS;
    for (int k = used.first; k < used.end - 1; k++) {
        const tally_word carry = (words[k] + unit / 2) >> LIMB_BITS;
        words[k] -= carry * unit;
        words[k + 1] += carry;
    }
}

/* The value of a sum after sum_carry, right but for the last bit. It is NaN if a term was not
 * finite. */
SHARED_FN double sum_value(const tally_word *words, struct limbs used)
{
    double sum = 0;
    for (int k = used.first; k < used.end; k++)
        if (words[k])
            sum += ldexp((double)words[k], SUM_LOWEST_EXPONENT + k * LIMB_BITS);
    return words[SUM_LIMBS] ? (double)NAN : sum;
}

#endif
