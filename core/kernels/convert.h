/* Kernels that change the storage format: convert, whose formula is in codelets/convert.c, and
 * rescale. */
#ifndef CORE_KERNELS_CONVERT_H
#define CORE_KERNELS_CONVERT_H

#include "core/args.h"
#include "core/real.h"

#include <float.h>

/* Real number k of a part, in a precision known only at run time. */
SITE_FN double any_real(const char *part, enum precision precision, int entries, int k)
{
    if (precision == DOUBLE)
        return ((const double *)part)[k];
    if (precision == SINGLE)
        return ((const float *)part)[k];
    const float scale = *(const float *)(part + scale_offset(precision, entries));
    return scale *
           (float)(precision == HALF ? ((const int16_t *)part)[k] : ((const int8_t *)part)[k]);
}

SITE_FN dcomplex any_entry(const char *part, enum precision precision, int entries, int k)
{
    if (precision == DOUBLE)
        return *(const dcomplex *)WIDE((const dcomplex *)part + k);
    return d_make(any_real(part, precision, entries, 2 * k),
                  any_real(part, precision, entries, 2 * k + 1));
}

SITE_FN stored_real quantised(double units)
{
    const double limit = fixed_point_limit(STORED_PRECISION);
    return (stored_real)(fabs(units) <= limit ? rint(units) : copysign(limit, units));
}

/* Large parts get a warp each, and small ones enough lanes to read whole sectors. */
SHARED_FN int part_lanes(int entries)
{
    return entries >= WARP ? WARP : min_int(4, WARP);
}

SHARED_FN int64_t convert_items(const struct convert_args *a)
{
    return volume(a->box.extent) * a->shape.parts * part_lanes(a->shape.rows * a->shape.columns);
}

/* Writes what follows the integers of a fixed-point part. */
SITE_FN void store_scale(char *part, int entries, float scale)
{
    for (size_t k = (size_t)entries * sizeof(stored); k < part_bytes(STORED_PRECISION, entries);
         k++)
        part[k] = 0;
    *(float *)(part + scale_offset(STORED_PRECISION, entries)) = scale;
}

/* Chooses the scale of a part whose largest absolute value is `peak`, and returns its inverse. The
 * one lane that `writes` stores it. */
SITE_FN double store_scale_for(char *part, int entries, double peak, bool writes)
{
    const float scale = (float)(peak / fixed_point_limit(STORED_PRECISION));
    if (writes)
        store_scale(part, entries, scale);
    return scale > 0 ? 1.0 / scale : 0;
}

SITE_FN stored_real stored_from(double value, double units)
{
    return is_fixed_point(STORED_PRECISION) ? quantised(value * units) : (stored_real)value;
}

SITE_FN bool underflows(dcomplex z)
{
    const double size = fabs(z.re) + fabs(z.im);
    return size > 0 && size < smallest_normal(STORED_PRECISION);
}

SITE_FN void report_entry(const struct convert_args *a, const struct fault_log *log, int64_t part,
                          int k)
{
    const int64_t site =
        global_index(&a->box, point_at(part / a->shape.parts, a->box.extent), log->dims);
    const int entry = (int)(part % a->shape.parts) * a->shape.rows * a->shape.columns + k;
    tally_fault(log->word, site, min_int(entry, FAULT_DETAILS - 1));
}

SITE_FN void convert_from(enum precision precision, const struct convert_args *a, int64_t item)
{
    const int entries = a->shape.rows * a->shape.columns;
    const int lanes = part_lanes(entries), lane = (int)item & (lanes - 1);
    const int64_t part = item >> lowest_bit(lanes);
    const char *in = (const char *)a->in + (size_t)part * part_bytes(precision, entries);
    char *out = (char *)a->out + (size_t)part * part_bytes(STORED_PRECISION, entries);

    double units = 1;
    if (is_fixed_point(STORED_PRECISION)) {
        double peak = 0;
        for (int k = lane; k < entries; k += lanes) {
            const dcomplex z = any_entry(in, precision, entries, k);
            peak = larger_size(larger_size(peak, fabs(z.re)), fabs(z.im));
        }
        units = store_scale_for(out, entries, lanes_max(peak, lanes), lane == 0);
    }
    const double largest = STORAGE == 0 ? DBL_MAX : FLT_MAX;
    for (int k = lane; k < entries; k += lanes) {
        const dcomplex z = any_entry(in, precision, entries, k);
        const stored value = {stored_from(z.re, units), stored_from(z.im, units)};
        ((stored *)out)[k] = value;
        if (a->faults.word && !(fabs(z.re) <= largest && fabs(z.im) <= largest))
            report_entry(a, &a->faults, part, k);
        if (a->underflows.word && underflows(z))
            report_entry(a, &a->underflows, part, k);
    }
}

SITE_FN void convert_item(const struct convert_args *a, int64_t item)
{
    if (a->in_precision == DOUBLE)
        convert_from(DOUBLE, a, item);
    else if (a->in_precision == SINGLE)
        convert_from(SINGLE, a, item);
    else
        convert_from(a->in_precision, a, item);
}

SHARED_FN int64_t rescale_items(const struct rescale_args *a)
{
    return a->parts * part_lanes(a->entries);
}

SITE_FN void rescale_item(const struct rescale_args *a, int64_t item)
{
    const int lanes = part_lanes(a->entries), lane = (int)(item % lanes);
    const size_t part = (size_t)(item / lanes);
    const char *in = (const char *)a->in + part * part_bytes(STORED_PRECISION, a->entries);
    const char *scale = in + scale_offset(STORED_PRECISION, a->entries);
    if (!a->out) {
        /* Positive floats are ordered as their bits are. */
        int32_t bits;
        memcpy(&bits, scale, sizeof bits);
        if (lane == 0)
            tally_max(a->peak, bits);
        return;
    }
    const double ratio = a->scale > 0 ? (double)*(const float *)scale / a->scale : 0;
    stored_real *out = (stored_real *)a->out + 2 * part * (size_t)a->entries;
    for (int k = lane; k < 2 * a->entries; k += lanes)
        out[k] = quantised(ratio * ((const stored_real *)in)[k]);
}

#endif
