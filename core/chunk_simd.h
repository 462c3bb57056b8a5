/* Chunks on a CPU: see chunk.h. Multiplies and adds stay apart, which every instruction set does at
 * the speed of memory. */
#ifndef CORE_CHUNK_SIMD_H
#define CORE_CHUNK_SIMD_H

#include "core/shuffle.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { CHUNK_ENTRIES = 2 };

#define FOUR(type) type __attribute__((vector_size(4 * sizeof(type))))
typedef FOUR(double) chunk;
typedef FOUR(float) chunk_floats;
typedef FOUR(int64_t) chunk_bits;
typedef FOUR(int32_t) chunk_integers;
typedef FOUR(int16_t) chunk_halves;
typedef FOUR(int8_t) chunk_quarters;
typedef chunk partial;

SHARED_FN int chunk_lanes(int entries)
{
    (void)entries;
    return 1;
}

SITE_FN chunk chunk_zero(void)
{
    return (chunk){0};
}

SITE_FN chunk chunk_fma(chunk sum, double w, chunk v)
{
    return sum + w * v;
}

SITE_FN chunk chunk_times_i(chunk v)
{
    return SHUFFLE(v, v, 1, 0, 3, 2) * (chunk){-1, 1, -1, 1};
}

/* GCC would convert the two halves apart. */
SITE_FN chunk chunk_of_floats(chunk_floats floats)
{
#ifdef __AVX2__
    return _mm256_cvtps_pd(floats);
#else
    return __builtin_convertvector(floats, chunk);
#endif
}

SITE_FN chunk chunk_of_integers(chunk_integers integers, float scale)
{
    return chunk_of_floats(__builtin_convertvector(integers, chunk_floats) * scale);
}

/* The last chunk of a site with an odd number of entries has only its first. */
SITE_FN bool chunk_is_whole(struct cursor at)
{
    return at.entry + CHUNK_ENTRIES <= at.entries;
}

SITE_FN void chunk_read(struct record r, struct cursor at, void *values, size_t bytes)
{
    const char *from = r.bytes + (size_t)at.entry * bytes / CHUNK_ENTRIES;
    if (__builtin_expect(chunk_is_whole(at), 1))
        memcpy(values, from, bytes);
    else
        memcpy(values, from, bytes / CHUNK_ENTRIES);
}

SITE_FN chunk chunk_load(struct record r, struct cursor at)
{
    chunk doubles = {0};
    chunk_floats floats = {0};
    chunk_halves halves = {0};
    chunk_quarters quarters = {0};
    switch (r.precision) {
    case SINGLE:
        chunk_read(r, at, &floats, sizeof floats);
        return chunk_of_floats(floats);
    case DOUBLE:
        chunk_read(r, at, &doubles, sizeof doubles);
        return doubles;
    case HALF:
        chunk_read(r, at, &halves, sizeof halves);
        return chunk_of_integers((chunk_integers){halves[0], halves[1], halves[2], halves[3]},
                                 r.scale);
    default:
        chunk_read(r, at, &quarters, sizeof quarters);
        return chunk_of_integers(
            (chunk_integers){quarters[0], quarters[1], quarters[2], quarters[3]}, r.scale);
    }
}

SITE_FN void chunk_write(struct record r, struct cursor at, const void *values, size_t bytes)
{
    char *to = r.bytes + (size_t)at.entry * bytes / CHUNK_ENTRIES;
    if (chunk_is_whole(at))
        memcpy(to, values, bytes);
    else
        memcpy(to, values, bytes / CHUNK_ENTRIES);
}

/* Returns the values as they were stored. */
SITE_FN chunk chunk_store(struct record r, struct cursor at, chunk v)
{
    if (r.precision == SINGLE) {
        const chunk_floats floats = __builtin_convertvector(v, chunk_floats);
        chunk_write(r, at, &floats, sizeof floats);
        return chunk_of_floats(floats);
    }
    if (r.precision == DOUBLE) {
        chunk_write(r, at, &v, sizeof v);
        return v;
    }
    /* After this addition the low bits of a double are the nearest integer. */
    const chunk_integers integers =
        __builtin_convertvector((chunk_bits)(v * r.units + 0x1.8p52), chunk_integers);
    const chunk_halves halves = __builtin_convertvector(integers, chunk_halves);
    const chunk_quarters quarters = __builtin_convertvector(integers, chunk_quarters);
    if (r.precision == HALF)
        chunk_write(r, at, &halves, sizeof halves);
    else
        chunk_write(r, at, &quarters, sizeof quarters);
    return chunk_of_integers(integers, r.scale);
}

SITE_FN partial partial_zero(void)
{
    return chunk_zero();
}

/* sum + Re conj(a) b */
SITE_FN partial partial_dot(partial sum, chunk a, chunk b)
{
    return sum + a * b;
}

SITE_FN chunk chunk_sizes(chunk v)
{
    return (chunk)((chunk_bits)v & INT64_MAX);
}

SITE_FN partial partial_sizes(partial sum, chunk v)
{
    return sum + chunk_sizes(v);
}

SITE_FN partial partial_peak(partial peak, chunk v)
{
    /* Sizes are ordered as their bits are, and NaN comes after them all. */
    const chunk_bits sizes = (chunk_bits)chunk_sizes(v), keep = (chunk_bits)peak > sizes;
    return (chunk)(((chunk_bits)peak & keep) | (sizes & ~keep));
}

SITE_FN double partial_total(partial sum, struct cursor at)
{
    (void)at;
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

SITE_FN double partial_largest(partial peak, struct cursor at)
{
    (void)at;
    return larger_size(larger_size(peak[0], peak[2]), larger_size(peak[1], peak[3]));
}

#endif
