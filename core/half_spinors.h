/* Wilson spinors in 16 bits, as the half variant's kernels read, project and write them.
 *
 * A site's record is [12][columns] pairs of integers, and one scale for them all. Hops project the
 * integers, which is exact, and apply the scale later. A projected integer has 17 bits. So a face
 * holds six rows with their upper 16 bits, and a seventh that gathers their lowest ones. For one
 * spinor that is 32 bytes with the scale, and nothing is rounded. */
#ifndef CORE_HALF_SPINORS_H
#define CORE_HALF_SPINORS_H

#include "core/spinors.h"

#include <float.h>

SHARED_FN int half_spinor_rows(bool is_projected)
{
    return is_projected ? (int)HALF_FACE_ROWS : (int)WILSON_ROWS;
}

SHARED_FN size_t half_spinor_bytes(bool is_projected, int columns)
{
    return stored_bytes(half_spinor_rows(is_projected) * columns);
}

SITE_FN struct spinor half_spinor_at(const void *tile, int columns, int64_t slot)
{
    return spinor_aligned(spinor_at(tile, stored_format(WILSON_ROWS, columns), slot));
}

SITE_FN float half_spinor_scale(const void *record, bool is_projected, int columns)
{
    return *(const float *)((const stored *)record +
                            (ptrdiff_t)half_spinor_rows(is_projected) * columns);
}

/* ---- Reading ---- */

struct integers {
    int re, im;
};

/* A pair of integers as one word, with the real part in its lower bits. */
SITE_FN struct integers integers_of(int32_t pair)
{
    const struct integers z = {(int16_t)pair, pair >> 16};
    return z;
}

SITE_FN cplx unscaled(int32_t pair)
{
    return c_make((int16_t)pair, (real)(pair >> 16));
}

/* The rows of one column. A GPU reads a single spinor in wide words. */
SITE_FN void read_pairs(int32_t *pairs, const void *record, bool is_projected, int columns,
                        int column)
{
    const int32_t *first = (const int32_t *)record + column;
    UNROLL
    for (int r = 0; r < WILSON_ROWS; r++) {
        if (r >= half_spinor_rows(is_projected))
            continue;
#ifdef __CUDACC__
        if (columns == 1) {
            const int4 four = __ldca((const int4 *)first + r / 4);
            pairs[r] = r % 4 == 0 ? four.x : r % 4 == 1 ? four.y : r % 4 == 2 ? four.z : four.w;
            continue;
        }
        pairs[r] = first[r * columns];
#else
        memcpy(&pairs[r], first + (ptrdiff_t)r * columns, sizeof *pairs);
#endif
    }
}

/* The strip that starts at `column`, without the scale. */
SITE_FN void half_spinor_integers(strip *v, const void *record, int columns, int column)
{
#ifdef __CUDACC__
    int32_t pairs[WILSON_ROWS];
    read_pairs(pairs, record, false, columns, column);
    UNROLL
    for (int r = 0; r < WILSON_ROWS; r++)
        v[r].entry[0] = unscaled(pairs[r]);
#else
    const struct matrix integers = {(const stored *)record + column, true, 1, columns, 1, false};
    strips_load(v, WILSON_ROWS, integers, columns - column);
#endif
}

/* ---- Projecting ---- */

/* a + sign i^power b, where the sign may be 2. A GPU picks out, signs and adds a half of b in one
 * instruction. */
SITE_FN struct integers rotated_sum(struct integers a, int sign, int power, int32_t b)
{
    sign = power & 2 ? -sign : sign;
#ifdef __CUDACC__
    const int plus = sign & 0xFF, minus = -sign & 0xFF;
    return {__dp2a_lo(b, power & 1 ? minus << 8 : plus, a.re),
            __dp2a_lo(b, power & 1 ? plus : plus << 8, a.im)};
#else
    const struct integers z = integers_of(b);
    return (struct integers){a.re + sign * (power & 1 ? -z.im : z.re),
                             a.im + sign * (power & 1 ? z.re : z.im)};
#endif
}

/* One of the six upper rows of (1 + sign g_mu) psi, from the pairs of a site's column or a face's.
 * Either is the sum of two pairs, so a GPU needs no branch. */
SITE_FN struct integers projected_integers(const int32_t *pairs, bool is_face, int mu, int sign,
                                           int row)
{
    const starmg_gamma g = gamma_matrix(mu);
    const int32_t second = is_face ? pairs[WILSON_HALF] >> row & 0x10001
                                   : pairs[3 * starmg_gamma_column(g, row / 3) + row % 3];
    const struct integers none = {0, 0};
    return rotated_sum(rotated_sum(none, 1 + is_face, 0, pairs[row]), is_face ? 1 : sign,
                       is_face ? 0 : starmg_gamma_power(g, row / 3), second);
}

SITE_FN cplx projected_entry(const int32_t *pairs, bool is_face, int mu, int sign, int row)
{
    const struct integers z = projected_integers(pairs, is_face, mu, sign, row);
    return c_make((real)z.re, (real)z.im);
}

/* Writes one column of a face from that of a site. */
SITE_FN void half_face_store(void *face, const void *record, int columns, int column, int mu,
                             int sign)
{
    int32_t psi[WILSON_ROWS];
    read_pairs(psi, record, false, columns, column);
    stored *out = (stored *)face + column;
    struct integers lowest = {0, 0};
    UNROLL
    for (int r = 0; r < WILSON_HALF; r++, out += columns) {
        const struct integers z = projected_integers(psi, false, mu, sign, r);
        const stored upper = {(stored_real)(z.re >> 1), (stored_real)(z.im >> 1)};
        *out = upper;
        lowest.re |= (z.re & 1) << r;
        lowest.im |= (z.im & 1) << r;
    }
    const stored bits = {(stored_real)lowest.re, (stored_real)lowest.im};
    *out = bits;
}

/* The projected integers of the strip that starts at `column`, from a site or from a face. */
SITE_FN void half_spinor_project(strip *half, const void *record, bool is_projected, int columns,
                                 int column, int mu, int sign)
{
#ifdef __CUDACC__
    int32_t pairs[WILSON_ROWS] = {};
    read_pairs(pairs, record, is_projected, columns, column);
    UNROLL
    for (int r = 0; r < WILSON_HALF; r++)
        half[r].entry[0] = projected_entry(pairs, is_projected, mu, sign, r);
#else
    if (!is_projected) {
        strip v[WILSON_ROWS];
        half_spinor_integers(v, record, columns, column);
        strip_project(half, gamma_matrix(mu), (real)sign, v);
        return;
    }
    cplx entries[WILSON_HALF][STRIP_ENTRIES] = {0};
    for (int k = 0; k < STRIP_ENTRIES && column + k < columns; k++) {
        int32_t pairs[WILSON_ROWS];
        read_pairs(pairs, record, true, columns, column + k);
        for (int r = 0; r < WILSON_HALF; r++)
            entries[r][k] = projected_entry(pairs, true, mu, sign, r);
    }
    strips_load(half, WILSON_HALF, plain_matrix(entries[0], STRIP_ENTRIES), STRIP_ENTRIES);
#endif
}

/* ---- Rounding ---- */

/* The bits of a value's size. They have the order of the sizes, with NaN above all. */
SITE_FN uint32_t size_bits(real value)
{
    const float narrow = (float)value;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return bits & INT32_MAX;
}

struct half_rounding {
    float scale, units; /* each is the other's inverse, or both are zero */
};

/* For a site whose largest size has these bits. If that is not finite, neither is the scale. */
SITE_FN struct half_rounding half_rounding_for(uint32_t peak_bits)
{
    float peak;
    memcpy(&peak, &peak_bits, sizeof peak);
    const float scale = peak * (1.0F / INT16_MAX);
    const struct half_rounding rounding = {scale < FLT_MIN ? 0 : scale,
                                           scale >= FLT_MIN ? 1 / scale : 0};
    return rounding;
}

/* Writes the scale after `entries` pairs, and zeros up to the end of the record. */
SITE_FN void half_store_scale(void *record, int entries, float scale)
{
    float *words = (float *)record;
    for (int k = entries; k < (int)(stored_bytes(entries) / sizeof *words); k++)
        words[k] = k == entries ? scale : 0;
}

#endif
