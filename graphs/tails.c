#include "graphs/tails.h"

#include "codelets/tails.h"
#include "graphs/sums.h"
#include "runtime/handle.h"

static int slices_times_columns(const struct field *field)
{
    return slice_count(field->layout.dims) * field->shape.columns;
}

void slice_peaks(const struct field *fields, int count, double *peaks)
{
    const int words = slices_times_columns(fields);
    struct tally tally = tally_create(fields, count * words);
    for (int i = 0; i < count; i++)
        FOR_TILES(t, fields)
            insert_peaks(&fields[i], &tally, i * words, t);
    tally_finish_peaks(&tally, peaks);
}

void heavy_quark_sums(const struct field *x, const struct field *r, double *sums)
{
    struct sums total = real_sums_over(x, x->shape.columns);
    FOR_TILES(t, x)
        insert_heavy_quark(x, r, sums_next_zeros(&total), t);
    sums_read_reals(&total, sums);
}

struct field masked_residual(const struct field *r, const double *weights, const struct field *x,
                             double ratio)
{
    const struct field out = field_like(r, DOUBLE);
    starpu_data_handle_t buffer =
        constants_create(r->rt, weights, slices_times_columns(r) * sizeof *weights);
    FOR_TILES(t, &out)
        insert_mask(r, buffer, x, ratio, &out, t);
    constants_release(r->rt, buffer);
    return out;
}
