/* Entry groups on a GPU: see entry_group.h. The four lanes of a Wilson site read whole 32-byte
 * sectors, and each lane has its three loads in flight together. */
#ifndef CORE_ENTRY_GROUP_THREAD_H
#define CORE_ENTRY_GROUP_THREAD_H

enum { GROUP_ENTRIES = 3 };

typedef struct {
    dcomplex entry[GROUP_ENTRIES];
} entry_group;

typedef double partial;

#define FOR_GROUP_ENTRIES(k) UNROLL for (int k = 0; k < GROUP_ENTRIES; k++)

SHARED_FN int lanes_per_site(int entries)
{
    int lanes = 1;
    while (lanes < WARP && lanes * GROUP_ENTRIES < entries)
        lanes *= 2;
    return lanes;
}

SITE_FN entry_group entries_zero(void)
{
    return {};
}

SITE_FN entry_group entries_fma(entry_group sum, double w, entry_group v)
{
    FOR_GROUP_ENTRIES(k)
        sum.entry[k] =
            d_make(fma(w, v.entry[k].re, sum.entry[k].re), fma(w, v.entry[k].im, sum.entry[k].im));
    return sum;
}

SITE_FN entry_group entries_times_i(entry_group v)
{
    FOR_GROUP_ENTRIES(k)
        v.entry[k] = d_rotate(v.entry[k], 1);
    return v;
}

template <typename Pair> SITE_FN dcomplex value_of(Pair pair, float scale)
{
    return sizeof pair <= 4 ? d_make(scale * pair.x, scale * pair.y) : d_make(pair.x, pair.y);
}

/* Converting from 16 bits is slow, so a dot product picks out each half as 32. */
SITE_FN dcomplex value_of(short2 pair, float scale)
{
    const int both = reinterpret_cast<const int &>(pair);
    return d_make(scale * (float)__dp2a_lo(both, 1, 0), scale * (float)__dp2a_lo(both, 1 << 8, 0));
}

SITE_FN int entry_of(struct entry_cursor at, int k)
{
    __builtin_assume(at.lane >= 0 && at.lane < at.lanes);
    return at.entry + k * at.lanes + at.lane;
}

template <typename Pair> SITE_FN entry_group load_pairs(struct record r, struct entry_cursor at)
{
    Pair pairs[GROUP_ENTRIES] = {};
    FOR_GROUP_ENTRIES(k)
        if (entry_of(at, k) < at.entries)
            pairs[k] = ((const Pair *)r.bytes)[entry_of(at, k)];
    entry_group v;
    FOR_GROUP_ENTRIES(k)
        v.entry[k] = value_of(pairs[k], r.scale);
    return v;
}

SITE_FN entry_group entries_load(struct record r, struct entry_cursor at)
{
    return r.precision == SINGLE   ? load_pairs<float2>(r, at)
           : r.precision == DOUBLE ? load_pairs<double2>(r, at)
           : r.precision == HALF   ? load_pairs<short2>(r, at)
                                   : load_pairs<char2>(r, at);
}

template <typename Pair>
SITE_FN entry_group store_pairs(struct record r, struct entry_cursor at, entry_group v)
{
    FOR_GROUP_ENTRIES(k) {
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
SITE_FN entry_group entries_store(struct record r, struct entry_cursor at, entry_group v)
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
SITE_FN partial partial_dot(partial sum, entry_group a, entry_group b)
{
    FOR_GROUP_ENTRIES(k)
        sum = fma(a.entry[k].im, b.entry[k].im, fma(a.entry[k].re, b.entry[k].re, sum));
    return sum;
}

SITE_FN partial partial_sizes(partial sum, entry_group v)
{
    FOR_GROUP_ENTRIES(k)
        sum += fabs(v.entry[k].re) + fabs(v.entry[k].im);
    return sum;
}

SITE_FN partial partial_peak(partial peak, entry_group v)
{
    FOR_GROUP_ENTRIES(k)
        peak = larger_size(larger_size(peak, fabs(v.entry[k].re)), fabs(v.entry[k].im));
    return peak;
}

/* These two combine the lanes of a site, and return the result to each of them. */
SITE_FN double partial_total(partial sum, struct entry_cursor at)
{
    for (int distance = at.lanes / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    return sum;
}

SITE_FN double partial_largest(partial peak, struct entry_cursor at)
{
    for (int distance = at.lanes / 2; distance > 0; distance /= 2)
        peak = larger_size(peak, __shfl_xor_sync(~0u, peak, distance));
    return peak;
}

#endif
