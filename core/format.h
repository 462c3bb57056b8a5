/* How a site is stored.
 *
 * A site's record is `parts` row-major complex matrices: four links, eight coarse links, or one
 * spinor with a column per vector. In fixed point each part is its integers, then a float scale,
 * then padding. A record thus depends on nothing outside it, and moving sites is copying bytes. */
#ifndef CORE_FORMAT_H
#define CORE_FORMAT_H

#include "core/portable.h"

/* The values of starmg_precision. */
enum precision { DOUBLE, SINGLE, HALF, QUARTER, PRECISIONS };

struct shape {
    int parts;
    int rows;
    int columns;
};

enum {
    LINK_ENTRIES = 9,
    /* A Hermitian 6 x 6 block is packed as its real diagonal in three pairs, then its strict lower
     * triangle by rows. */
    CLOVER_BLOCK = 6,
    PACKED_BLOCK_ENTRIES = 18,
    PACKED_SITE_ENTRIES = 2 * PACKED_BLOCK_ENTRIES,
    /* A Kahler-Dirac cube has 2^4 sites of three colours. */
    CUBE_SITES = 16,
    CUBE_ROWS = 48,
    /* A projected Wilson site in 16 bits: see core/half_spinors.h. */
    HALF_FACE_ROWS = 7,
    /* A link in each precision, one clover block, and two with their scales: see core/stencil.h. */
    HALF_LINK_WORDS = 5,
    SINGLE_LINK_WORDS = 10,
    STENCIL_BLOCK_WORDS = PACKED_BLOCK_ENTRIES / 2,
    STENCIL_BLOCKS_WORDS = 2 * STENCIL_BLOCK_WORDS + 1
};

SHARED_FN int shape_entries(struct shape shape)
{
    return shape.parts * shape.rows * shape.columns;
}

SHARED_FN bool is_fixed_point(enum precision precision)
{
    return precision >= HALF;
}

/* The precision in which fields of this one are computed with. */
SHARED_FN enum precision arithmetic_of(enum precision precision)
{
    return precision == DOUBLE ? DOUBLE : SINGLE;
}

SHARED_FN size_t entry_bytes(enum precision precision)
{
    return (size_t)16 >> precision;
}

/* The integer that stands for the largest absolute value in a part. */
SHARED_FN int fixed_point_limit(enum precision precision)
{
    return precision == HALF ? INT16_MAX : INT8_MAX;
}

/* The smallest absolute value that a precision below double holds without losing digits to
 * underflow, of the value itself or of its scale. */
SHARED_FN double smallest_normal(enum precision precision)
{
    return 0x1p-126 * (is_fixed_point(precision) ? fixed_point_limit(precision) : 1);
}

SHARED_FN size_t scale_offset(enum precision precision, int entries)
{
    return ((size_t)entries * entry_bytes(precision) + 3) / 4 * 4;
}

/* Large parts stay 16-byte aligned, where the padding costs little. So does a Wilson spinor in 16
 * bits, which hops read in wide words. */
SHARED_FN size_t part_bytes(enum precision precision, int entries)
{
    if (!is_fixed_point(precision))
        return (size_t)entries * entry_bytes(precision);
    const size_t bytes = scale_offset(precision, entries) + sizeof(float);
    return bytes > 256 || (precision == HALF && entries % 12 == 0) ? (bytes + 15) / 16 * 16 : bytes;
}

SHARED_FN size_t record_bytes(enum precision precision, struct shape shape)
{
    return (size_t)shape.parts * part_bytes(precision, shape.rows * shape.columns);
}

SHARED_FN int packed_lower_index(int row, int column)
{
    return CLOVER_BLOCK / 2 + row * (row - 1) / 2 + column;
}

#endif
