/* Block updates on a CPU. Floating-point fields are treated as flat arrays: a strip of each x is
 * loaded into a register once, and used for every y. Fixed-point fields go site by site. */
#include "cpu/vector.h"

#include "core/kernels/block_axpy.h"
#include "core/strip.h"

enum { PREFETCH_BYTES = 512 };

typedef float float_strip __attribute__((vector_size(sizeof(strip) / 2)));

SITE_FN strip load_flat(enum precision precision, const void *field, int64_t entry, int remaining)
{
    const char *from = (const char *)field + entry * entry_bytes(precision);
    prefetch(from + PREFETCH_BYTES, 1);
    if (precision == DOUBLE)
        return strip_load((const cplx *)from, remaining);
    float_strip floats = {0};
    copy_strip(&floats, from, remaining, entry_bytes(SINGLE));
    return __builtin_convertvector(floats, strip);
}

SITE_FN void store_flat(enum precision precision, void *field, int64_t entry, int remaining,
                        strip v)
{
    const float_strip floats = __builtin_convertvector(v, float_strip);
    if (precision == DOUBLE)
        strip_store((cplx *)field + entry, remaining, v);
    else
        copy_strip((char *)field + entry * entry_bytes(SINGLE), &floats, remaining,
                   entry_bytes(SINGLE));
}

SITE_FN void update_strip(const struct block_args *a, dcomplex weights[BLOCK_SIDE][BLOCK_SIDE],
                          int64_t entry, int remaining)
{
    strip x[BLOCK_SIDE] = {0};
    UNROLL
    for (int i = 0; i < BLOCK_SIDE; i++)
        if (i < a->x.count)
            x[i] = load_flat(a->x.precision, a->x.field[i], entry, remaining);
    for (int j = 0; j < a->y.count; j++) {
        strip by_re = load_flat(a->y.precision, a->y.field[j], entry, remaining),
              by_im = strip_zero();
        UNROLL
        for (int i = 0; i < BLOCK_SIDE; i++) {
            by_re = strip_fma(by_re, weights[j][i].re, x[i]);
            by_im = strip_fma(by_im, weights[j][i].im, x[i]);
        }
        store_flat(a->y.precision, a->y.field[j], entry, remaining, by_re + strip_times_i(by_im));
    }
}

void VARIANT(block_axpy)(const void *args, void *stream)
{
    const struct block_args a = *(const struct block_args *)args;
    (void)stream;
    if (is_fixed_point(a.x.precision) || is_fixed_point(a.y.precision)) {
        for (int64_t i = 0, items = block_axpy_items(&a); i < items; i++)
            block_axpy_item(&a, i);
        return;
    }
    dcomplex weights[BLOCK_SIDE][BLOCK_SIDE] = {0};
    for (int j = 0; j < a.y.count; j++)
        for (int i = 0; i < a.x.count; i++)
            weights[j][i] = block_weight(&a, i, j);
    const int64_t entries = a.sites * a.entries, whole = entries - entries % STRIP_ENTRIES;
    for (int64_t entry = 0; entry < whole; entry += STRIP_ENTRIES)
        update_strip(&a, weights, entry, STRIP_ENTRIES);
    if (whole < entries)
        update_strip(&a, weights, whole, (int)(entries - whole));
}
