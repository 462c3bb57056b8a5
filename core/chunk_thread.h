/* Chunks on a GPU: see chunk.h. The four lanes of a Wilson site read whole 32-byte sectors, and a
 * lane has its three loads in flight together. */
#ifndef CORE_CHUNK_THREAD_H
#define CORE_CHUNK_THREAD_H

enum { CHUNK_ENTRIES = 3 };

typedef struct {
    dcomplex entry[CHUNK_ENTRIES];
} chunk;

typedef double partial;

#define FOR_CHUNK_ENTRIES(k) UNROLL for (int k = 0; k < CHUNK_ENTRIES; k++)

SHARED_FN int chunk_lanes(int entries)
{
    int lanes = 1;
    while (lanes < WARP && lanes * CHUNK_ENTRIES < entries)
        lanes *= 2;
    return lanes;
}

SITE_FN chunk chunk_zero(void)
{
    return {};
}

SITE_FN chunk chunk_fma(chunk sum, double w, chunk v)
{
    FOR_CHUNK_ENTRIES(k)
        sum.entry[k] =
            d_make(fma(w, v.entry[k].re, sum.entry[k].re), fma(w, v.entry[k].im, sum.entry[k].im));
    return sum;
}

SITE_FN chunk chunk_times_i(chunk v)
{
    FOR_CHUNK_ENTRIES(k)
        v.entry[k] = d_rotate(v.entry[k], 1);
    return v;
}

template <typename Pair> SITE_FN dcomplex value_of(Pair pair, float scale)
{
    return sizeof pair <= 4 ? d_make(scale * pair.x, scale * pair.y) : d_make(pair.x, pair.y);
}

SITE_FN int entry_of(struct cursor at, int k)
{
    __builtin_assume(at.lane >= 0 && at.lane < at.lanes);
    return at.entry + k * at.lanes + at.lane;
}

template <typename Pair> SITE_FN chunk load_pairs(struct record r, struct cursor at)
{
    Pair pairs[CHUNK_ENTRIES] = {};
    FOR_CHUNK_ENTRIES(k)
        if (entry_of(at, k) < at.entries)
            pairs[k] = ((const Pair *)r.bytes)[entry_of(at, k)];
    chunk v;
    FOR_CHUNK_ENTRIES(k)
        v.entry[k] = value_of(pairs[k], r.scale);
    return v;
}

SITE_FN chunk chunk_load(struct record r, struct cursor at)
{
    return r.precision == SINGLE   ? load_pairs<float2>(r, at)
           : r.precision == DOUBLE ? load_pairs<double2>(r, at)
           : r.precision == HALF   ? load_pairs<short2>(r, at)
                                   : load_pairs<char2>(r, at);
}

template <typename Pair> SITE_FN chunk store_pairs(struct record r, struct cursor at, chunk v)
{
    FOR_CHUNK_ENTRIES(k) {
        Pair pair;
        if constexpr (sizeof pair <= 4) {
            pair.x = __double2int_rn(v.entry[k].re * r.units);
            pair.y = __double2int_rn(v.entry[k].im * r.units);
        } else {
            pair.x = v.entry[k].re;
            pair.y = v.entry[k].im;
        }
        if (entry_of(at, k) < at.entries)
            ((Pair *)r.bytes)[entry_of(at, k)] = pair;
        v.entry[k] = value_of(pair, r.scale);
    }
    return v;
}

/* Returns the values as they were stored. */
SITE_FN chunk chunk_store(struct record r, struct cursor at, chunk v)
{
    return r.precision == SINGLE   ? store_pairs<float2>(r, at, v)
           : r.precision == DOUBLE ? store_pairs<double2>(r, at, v)
           : r.precision == HALF   ? store_pairs<short2>(r, at, v)
                                   : store_pairs<char2>(r, at, v);
}

SITE_FN partial partial_zero(void)
{
    return 0;
}

/* sum + Re conj(a) b */
SITE_FN partial partial_dot(partial sum, chunk a, chunk b)
{
    FOR_CHUNK_ENTRIES(k)
        sum = fma(a.entry[k].im, b.entry[k].im, fma(a.entry[k].re, b.entry[k].re, sum));
    return sum;
}

SITE_FN partial partial_sizes(partial sum, chunk v)
{
    FOR_CHUNK_ENTRIES(k)
        sum += fabs(v.entry[k].re) + fabs(v.entry[k].im);
    return sum;
}

SITE_FN partial partial_peak(partial peak, chunk v)
{
    FOR_CHUNK_ENTRIES(k)
        peak = larger_size(larger_size(peak, fabs(v.entry[k].re)), fabs(v.entry[k].im));
    return peak;
}

/* Every lane of the site gets these two. */
SITE_FN double partial_total(partial sum, struct cursor at)
{
    for (int distance = at.lanes / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    return sum;
}

SITE_FN double partial_largest(partial peak, struct cursor at)
{
    for (int distance = at.lanes / 2; distance > 0; distance /= 2)
        peak = larger_size(peak, __shfl_xor_sync(~0u, peak, distance));
    __syncwarp(); /* all have read the old scale before one writes the new */
    return peak;
}

#endif
