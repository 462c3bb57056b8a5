/* Entry groups on a CPU: see entry_group.h. Multiplies and adds are not fused, so all instruction
 * sets give the same bits, and memory limits the speed anyway. */
#ifndef CORE_ENTRY_GROUP_SIMD_H
#define CORE_ENTRY_GROUP_SIMD_H

#include "core/shuffle.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { GROUP_ENTRIES = 2 };

#define FOUR(type) type __attribute__((vector_size(4 * sizeof(type))))
typedef FOUR(double) entry_group;
typedef FOUR(float) four_floats;
typedef FOUR(int64_t) four_int64;
typedef FOUR(int32_t) four_int32;
typedef FOUR(int16_t) four_int16;
typedef FOUR(int8_t) four_int8;
typedef entry_group partial;

SHARED_FN int lanes_per_site(int entries)
{
    (void)entries;
    return 1;
}

SITE_FN entry_group entries_zero(void)
{
    return (entry_group){0};
}

SITE_FN entry_group entries_fma(entry_group sum, double w, entry_group v)
{
    return sum + w * v;
}

SITE_FN entry_group entries_times_i(entry_group v)
{
    return SHUFFLE(v, v, 1, 0, 3, 2) * (entry_group){-1, 1, -1, 1};
}

/* Without the intrinsic, GCC converts the two halves of the register separately. */
SITE_FN entry_group entries_of_floats(four_floats floats)
{
#ifdef __AVX2__
    return _mm256_cvtps_pd(floats);
#else
    return __builtin_convertvector(floats, entry_group);
#endif
}

SITE_FN entry_group entries_of_integers(four_int32 integers, float scale)
{
    return entries_of_floats(__builtin_convertvector(integers, four_floats) * scale);
}

/* If a site has an odd number of entries, its last group holds only one. */
SITE_FN bool group_is_whole(struct entry_cursor at)
{
    return at.entry + GROUP_ENTRIES <= at.entries;
}

/* Defines a function that reads a group of such reals. A lone entry is not copied over zeros, since
 * the processor would then stall on reading them back together. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name
#define DEFINE_READ(name, type)                                                                    \
    SITE_FN FOUR(type) name(struct record r, struct entry_cursor at)                               \
    {                                                                                              \
        const type *from = (const type *)r.bytes + (ptrdiff_t)2 * at.entry;                        \
        FOUR(type) values;                                                                         \
        if (__builtin_expect(group_is_whole(at), 1))                                               \
            memcpy(&values, from, sizeof values);                                                  \
        else                                                                                       \
            values = (FOUR(type)){from[0], from[1], 0, 0};                                         \
        return values;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_READ(read_doubles, double)
DEFINE_READ(read_floats, float)
DEFINE_READ(read_halves, int16_t)
DEFINE_READ(read_quarters, int8_t)

SITE_FN entry_group entries_load(struct record r, struct entry_cursor at)
{
    if (r.precision == SINGLE)
        return entries_of_floats(read_floats(r, at));
    if (r.precision == DOUBLE)
        return read_doubles(r, at);
    if (r.precision == HALF) {
        const four_int16 halves = read_halves(r, at);
        return entries_of_integers((four_int32){halves[0], halves[1], halves[2], halves[3]},
                                   r.scale);
    }
    const four_int8 quarters = read_quarters(r, at);
    return entries_of_integers((four_int32){quarters[0], quarters[1], quarters[2], quarters[3]},
                               r.scale);
}

SITE_FN void entries_write(struct record r, struct entry_cursor at, const void *values,
                           size_t bytes)
{
    char *to = r.bytes + (size_t)at.entry * bytes / GROUP_ENTRIES;
    if (group_is_whole(at))
        memcpy(to, values, bytes);
    else
        memcpy(to, values, bytes / GROUP_ENTRIES);
}

/* Returns the values as they were stored. */
SITE_FN entry_group entries_store(struct record r, struct entry_cursor at, entry_group v)
{
    if (r.precision == SINGLE) {
        const four_floats floats = __builtin_convertvector(v, four_floats);
        entries_write(r, at, &floats, sizeof floats);
        return entries_of_floats(floats);
    }
    if (r.precision == DOUBLE) {
        entries_write(r, at, &v, sizeof v);
        return v;
    }
    /* After this addition the low bits of a double are the nearest integer. */
    const four_int32 integers =
        __builtin_convertvector((four_int64)(v * r.units + 0x1.8p52), four_int32);
    const four_int16 halves = __builtin_convertvector(integers, four_int16);
    const four_int8 quarters = __builtin_convertvector(integers, four_int8);
    if (r.precision == HALF)
        entries_write(r, at, &halves, sizeof halves);
    else
        entries_write(r, at, &quarters, sizeof quarters);
    return entries_of_integers(integers, r.scale);
}

SITE_FN partial partial_zero(void)
{
    return entries_zero();
}

/* sum + Re conj(a) b */
SITE_FN partial partial_dot(partial sum, entry_group a, entry_group b)
{
    return sum + a * b;
}

SITE_FN entry_group entries_sizes(entry_group v)
{
    return (entry_group)((four_int64)v & INT64_MAX);
}

SITE_FN partial partial_sizes(partial sum, entry_group v)
{
    return sum + entries_sizes(v);
}

SITE_FN partial partial_peak(partial peak, entry_group v)
{
    /* Absolute values compare as their bit patterns do, and that of NaN is the largest. */
    const four_int64 sizes = (four_int64)entries_sizes(v), keep = (four_int64)peak > sizes;
    return (entry_group)(((four_int64)peak & keep) | (sizes & ~keep));
}

SITE_FN double partial_total(partial sum, struct entry_cursor at)
{
    (void)at;
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

SITE_FN double partial_largest(partial peak, struct entry_cursor at)
{
    (void)at;
    return larger_size(larger_size(peak[0], peak[2]), larger_size(peak[1], peak[3]));
}

#endif
