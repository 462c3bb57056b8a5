/* A field that is too small for a precision is refused wherever it would be rounded to it. Small
 * values beside larger ones are not. */
#include "support/arrays.h"
#include "support/suite.h"

#include <math.h>

static const ref_coords dims = {{4, 2, 2, 6}};

static starmg_status import(starmg_field *field, ref_field values)
{
    return starmg_field_import(field, local_part(field, values).values, STARMG_DOUBLE);
}

static starmg_status export_floats(const starmg_field *field, ref_field like)
{
    return starmg_field_export(field, ref_copy(like).values, STARMG_SINGLE);
}

/* Three random spinors, the middle one times `factor`. */
static ref_field batch_with(double factor)
{
    ref_field batch = ref_random(dims, 12, 3, 1);
    for (size_t k = 1; k < ref_length(batch); k += 3)
        batch.values[k] *= factor;
    return batch;
}

START_TEST(a_tiny_vector)
{
    /* The first keeps only a few digits, and the square of the last is zero in double. */
    static const double sizes[] = {1e-42, 1e-50, 1e-200};
    const starmg_precision precision = STARMG_SINGLE + next_choice(&_i, 3);
    const double size = sizes[next_choice(&_i, COUNT(sizes))];
    test_label("%g in %s%s", size, precision_name(precision), _i ? ", in a batch" : "");
    const ref_field values = _i ? batch_with(size) : ref_scaled(size, ref_random(dims, 12, 1, 1));
    const char *const column = _i ? "column 1" : "column 0";
    const starmg_field *wide = upload_spinors(values, 4, STARMG_DOUBLE);
    starmg_field_spec spec = spec_of(wide);
    spec.precision = precision;
    starmg_field *narrow = stale_field(spec);
    const ref_field before = download(narrow);

    ASSERT_FAILS(import(narrow, values), STARMG_ERROR_DATA, "too small", column,
                 precision_name(precision));
    ASSERT_FAILS(import_from((struct storage){0}, values, narrow), STARMG_ERROR_DATA, "too small");
    ASSERT_FAILS(starmg_field_copy(wide, narrow), STARMG_ERROR_DATA, "too small", column);
    assert_same_bits("the field", download(narrow), before);
    ASSERT_FAILS(export_floats(wide, values), STARMG_ERROR_DATA, "too small", column, "single");
}
END_TEST

/* Half and quarter give all vectors of a batch one scale on each site. */
START_TEST(a_vector_far_below_the_others)
{
    const ref_field values = batch_with(1e-7);
    const starmg_field *floats = upload_spinors(values, 4, STARMG_SINGLE);
    starmg_field *narrow = upload_spinors(batch_with(0), 4, STARMG_HALF + _i);
    ASSERT_FAILS(import(narrow, values), STARMG_ERROR_DATA, "column 1", "beside the others");
    ASSERT_FAILS(starmg_field_copy(floats, narrow), STARMG_ERROR_DATA, "beside the others");
}
END_TEST

START_TEST(a_tail_may_underflow)
{
    const starmg_precision precision = STARMG_SINGLE + _i;
    const ref_field values = ref_random(dims, 12, 2, 1), decay = ref_zero(dims, 1, 1);
    for (size_t site = 0; site < ref_volume(dims); site++)
        decay.values[site] = pow(1e-12, 1 + ref_position(dims, site).at[3]);
    const ref_field propagator = ref_weighted(decay, values);
    assert_close("the propagator", download(upload_spinors(propagator, 4, precision)), propagator,
                 precision);
    ASSERT_OK(export_floats(upload_spinors(propagator, 4, STARMG_DOUBLE), propagator));
}
END_TEST

/* It is the values after an array's scale that count. */
START_TEST(a_scaled_array)
{
    const ref_field values = ref_random(dims, 12, 1, 1);
    struct storage floats = {.array = {.precision = STARMG_SINGLE, .scale = 1e-50}};
    starmg_field *narrow = upload_spinors(values, 4, STARMG_SINGLE);
    ASSERT_FAILS(import_from(floats, values, narrow), STARMG_ERROR_DATA, "too small");
    assert_exports(floats, upload_spinors(ref_scaled(1e-50, values), 4, STARMG_DOUBLE), values,
                   precision_tolerance(STARMG_SINGLE));

    starmg_array array = floats.array;
    array.size = sizeof array;
    array.data = ref_copy(values).values;
    ASSERT_FAILS(starmg_field_export_array(narrow, &array), STARMG_ERROR_DATA, "too large");
    array.scale = 1e50;
    ASSERT_FAILS(starmg_field_export_array(narrow, &array), STARMG_ERROR_DATA, "too small");
}
END_TEST

START_TEST(operators_and_transfers)
{
    struct model model = random_model(STARMG_WILSON, STARMG_DOUBLE, dims, 1);
    starmg_operator *exact = create_operator(&model);
    model.options.precision = STARMG_SINGLE + _i;
    starmg_operator *op = create_operator(&model);
    starmg_field *tiny = upload_spinors(ref_scaled(1e-50, batch_with(1)), 4, STARMG_DOUBLE);
    ASSERT_FAILS(starmg_operator_apply(op, 0, tiny, stale_field(spec_of(tiny))), STARMG_ERROR_DATA,
                 "the input", "too small");
    ASSERT_FAILS(
        starmg_operator_apply(exact, 0, tiny, upload_spinors(batch_with(1), 4, STARMG_SINGLE + _i)),
        STARMG_ERROR_DATA, "the result", "too small");
    ASSERT_FAILS(starmg_transfer_set_vectors(empty_transfer(op, XYZT(2, 2, 2, 2), 3), tiny),
                 STARMG_ERROR_DATA, "null vectors", "too small");

    model.gauge = ref_scaled(1e-50, model.gauge);
    const starmg_operator_options options = uploaded_options(&model);
    ASSERT_FAILS(starmg_operator_create(test_context(), &options, &op), STARMG_ERROR_DATA,
                 "the links", "too small");
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {TEST_SAMPLED(a_tiny_vector, 18, 5),
                                 TEST_CASES(a_vector_far_below_the_others, 2),
                                 TEST_CASES(a_tail_may_underflow, 3), TEST(a_scaled_array),
                                 TEST_CASES(operators_and_transfers, 3)};
    return test_main(argc, argv, tests, COUNT(tests));
}
