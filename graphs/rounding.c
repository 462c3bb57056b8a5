#include "graphs/rounding.h"

#include "codelets/convert.h"
#include "graphs/algebra.h"

static const char *const precision_names[PRECISIONS] = {"double", "single", "half", "quarter"};

/* A value that underflows is off by at most what rounding does to the smallest normal one. So a
 * column whose mean square reaches that size is as accurate as any. `first` is such a value: its
 * column is not zero, even if the squares underflow too. */
static void require_large_enough(const struct field *in, const double *norms2,
                                 enum precision precision, const struct fault *first,
                                 const char *what)
{
    const double least = smallest_normal(precision);
    const double entries = (double)volume(in->layout.dims) * in->shape.parts * in->shape.rows;
    for (int j = 0; j < in->shape.columns; j++)
        if ((norms2[j] > 0 || j == first->detail % in->shape.columns) &&
            norms2[j] < least * least * entries)
            error_set(
                &in->rt->error, STARMG_ERROR_DATA,
                "the values in column %d of %s are too small for %s precision, in which those "
                "below %.1e underflow; scale them up, or use double precision",
                j, what, precision_names[precision], least);
}

/* In fixed point the vectors of a batch share one scale on each site. */
static void require_every_column(const double *norms2, const struct field *out, const char *what)
{
    double kept[MAX_COLUMNS];
    algebra_column_norms2(out, kept);
    for (int j = 0; j < out->shape.columns; j++)
        if (kept[j] < norms2[j] / 2)
            error_set(&out->rt->error, STARMG_ERROR_DATA,
                      "the values in column %d of %s are too small beside the others for %s "
                      "precision, in which a site has one scale; give the columns like sizes, or "
                      "use single precision",
                      j, what, precision_names[out->precision]);
}

void convert_checked(const struct field *in, const struct field *out, const char *what)
{
    const bool narrows = out->precision > in->precision;
    const int columns = in->shape.columns;
    struct tally faults = tally_create(in, 1);
    struct tally underflows = narrows ? tally_create(in, 1) : (struct tally){0};
    FOR_TILES(t, out)
        insert_convert(in, out, &faults, &underflows, t);

    struct fault first;
    if (tally_finish_fault(&faults, &first))
        error_set(&in->rt->error, STARMG_ERROR_DATA,
                  "row %d, column %d of %s at %s is NaN, infinite or too large for the precision",
                  first.detail / columns, first.detail % columns, what, first.site);
    const bool has_underflow = narrows && tally_finish_fault(&underflows, &first);
    const bool shares_scales =
        narrows && is_fixed_point(out->precision) && in->shape.parts == 1 && columns > 1;
    if (!has_underflow && !shares_scales)
        return;
    double norms2[MAX_COLUMNS];
    algebra_column_norms2(in, norms2);
    if (has_underflow)
        require_large_enough(in, norms2, out->precision, &first, what);
    if (shares_scales)
        require_every_column(norms2, out, what);
}
