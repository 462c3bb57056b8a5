/* A chunk: the few entries of one site that a thread handles at once, as doubles.
 *
 * Strips run across vectors; chunks run along one, for updates and sums. On a CPU a chunk is a SIMD
 * register of two entries, on every instruction set. On a GPU a power of two of lanes share a site,
 * and each takes three entries. A `partial` is a sum or a maximum over one site that is under way.
 * So the order of a site's sum depends on nothing but its number of entries and the kind of
 * processor. */
#ifndef CORE_CHUNK_H
#define CORE_CHUNK_H

#include "core/complex.h"
#include "core/format.h"

#include <float.h>

/* One site of a field. */
struct record {
    char *bytes;
    enum precision precision;
    float scale;  /* of a fixed-point one */
    double units; /* 1 / scale, for storing */
};

/* A thread's place in a site of `entries` entries, which are zero for a site that is not there. */
struct cursor {
    int entry, entries;
    int lane, lanes;
};

#ifdef __CUDACC__
#include "core/chunk_thread.h"
#else
#include "core/chunk_simd.h"
#endif

#define FOR_CHUNKS(at)                                                                             \
    for ((at).entry = 0; (at).entry < (at).entries; (at).entry += CHUNK_ENTRIES * (at).lanes)

SITE_FN struct record record_of(const void *tile, enum precision precision, int64_t site,
                                int entries)
{
    struct record r = {(char *)tile + (size_t)site * part_bytes(precision, entries), precision, 1,
                       1};
    if (is_fixed_point(precision))
        r.scale = *(const float *)(r.bytes + scale_offset(precision, entries));
    return r;
}

/* Gives a fixed-point record the scale for values up to `peak`. Loads then see the new one. */
SITE_FN struct record record_rescaled(struct record r, double peak, struct cursor at)
{
    const float scale = (float)(peak / fixed_point_limit(r.precision));
    r.scale = scale < FLT_MIN ? 0 : scale;
    r.units = r.scale > 0 ? 1.0 / r.scale : 0;
    if (at.lane == 0 && at.entries > 0)
        *(float *)(r.bytes + scale_offset(r.precision, at.entries)) = r.scale;
    return r;
}

/* sum + a v */
SITE_FN chunk chunk_madd(chunk sum, dcomplex a, bool is_complex, chunk v)
{
    sum = chunk_fma(sum, a.re, v);
    return is_complex ? chunk_fma(sum, a.im, chunk_times_i(v)) : sum;
}

#endif
