/* Values that cannot be used get an error that says where they are, the same on every rank, and
 * leave the objects and the context as they were. */
#include "support/suite.h"

#include <math.h>
#include <string.h>

static const ref_coords dims = {{4, 6, 4, 2}};
static const ref_coords block = {{2, 2, 2, 2}};
static const ref_coords culprit = {{1, 2, 3, 0}};
static const char culprit_text[] = "(x, y, z, t) = (1, 2, 3, 0)";

static void clear_rows(ref_field f, size_t site, int first, int count)
{
    memset(ref_entry(f, site, first, 0), 0, sizeof *f.values * count * f.columns);
}

static starmg_status import(starmg_field *field, ref_field values)
{
    return starmg_field_import(field, local_part(field, values).values, STARMG_DOUBLE);
}

START_TEST(import_refuses_what_is_not_finite)
{
    starmg_precision precision = next_choice(&_i, PRECISIONS);
    starmg_field *field = upload_spinors(ref_random(dims, 12, 3, 1), 4, precision);
    ref_field before = download(field);
    ref_field values = ref_random(dims, 12, 3, 2);
    *ref_entry(values, ref_site(dims, culprit), 7, 2) = _i ? -INFINITY : NAN;
    ASSERT_FAILS(import(field, values), STARMG_ERROR_DATA, culprit_text);
    assert_same_bits("the field", download(field), before);
}
END_TEST

START_TEST(import_refuses_what_does_not_fit)
{
    ref_field values = ref_random(dims, 12, 1, 3);
    starmg_field *field = upload_spinors(values, 4, STARMG_SINGLE + _i);
    *ref_entry(values, ref_site(dims, culprit), 0, 0) = 1e60;
    ASSERT_FAILS(import(field, values), STARMG_ERROR_DATA, culprit_text);
}
END_TEST

static void assert_vectors_refused(starmg_operator *op, ref_field vectors)
{
    starmg_transfer *transfer = random_transfer(op, block, vectors.columns);
    ref_field before = stored_vectors(transfer);
    ASSERT_FAILS(starmg_transfer_set_vectors(transfer, upload_vectors(op, vectors)),
                 STARMG_ERROR_DATA, "vector 1", "aggregate");
    assert_same_bits("the transfer's vectors", stored_vectors(transfer), before);
    assert_galerkin(op, transfer, coarsen(op, transfer, coarsen_options(STARMG_COARSEN_PLAIN, 0)));
}

static starmg_operator *numbered_operator(int number)
{
    const starmg_operator_type types[] = {STARMG_WILSON, STARMG_STAGGERED, STARMG_COARSE};
    starmg_precision precision = next_choice(&number, PRECISIONS);
    test_label("%s, %s", type_name(types[number]), precision_name(precision));
    struct model model = random_model(types[number], precision, dims, 4);
    return create_operator(&model);
}

START_TEST(repeated_vector)
{
    starmg_operator *op = numbered_operator(_i);
    ref_field vectors = random_spinors(op, 3, 5);
    for (size_t i = 0; i < ref_length(vectors); i += 3)
        vectors.values[i + 1] = vectors.values[i];
    assert_vectors_refused(op, vectors);
}
END_TEST

START_TEST(vector_that_vanishes_on_one_aggregate)
{
    starmg_operator *op = numbered_operator(_i);
    ref_field vectors = random_spinors(op, 3, 6);
    size_t last = ref_volume(ref_coarse_dims(dims, block)) - 1;
    for (size_t site = 0; site < ref_volume(dims); site++)
        for (int row = 0; row < vectors.rows && ref_aggregate(dims, block, site) == last; row++)
            *ref_entry(vectors, site, row, 1) = 0;
    assert_vectors_refused(op, vectors);
}
END_TEST

/* An operator may invert its site term when it is created, or at the first use. */
static starmg_status create_and_coarsen(const struct model *model, starmg_graph graph)
{
    starmg_operator_options options = uploaded_options(model);
    starmg_operator *op = NULL, *coarse = NULL;
    starmg_status status = starmg_operator_create(test_context(), &options, &op);
    if (status != STARMG_SUCCESS)
        return status;
    starmg_coarsen_options how = coarsen_options(preconditioned_coarsening(options.type), graph);
    return starmg_operator_coarsen(op, random_transfer(op, block, 2), &how, &coarse);
}

START_TEST(singular_clover_block)
{
    starmg_graph graph = next_choice(&_i, GRAPHS);
    bool on_the_fly = next_choice(&_i, 2);
    struct model model = random_model(STARMG_CLOVER, _i, dims, 7);
    test_label("%s, %s, %s", precision_name(_i), graph_name(graph),
               on_the_fly ? "on the fly" : "stored");
    supply_clover(&model, ref_clover_term(model.gauge, 0.1, 0.1));
    model.options.inverse_on_the_fly = on_the_fly;
    clear_rows(model.clover, ref_site(dims, culprit), 6, 6);
    ASSERT_FAILS(create_and_coarsen(&model, graph), STARMG_ERROR_DATA, "singular", culprit_text);
    assert_context_works();
}
END_TEST

START_TEST(singular_coarse_site_term)
{
    struct model model = random_model(STARMG_COARSE, _i, dims, 8);
    clear_rows(model.x, ref_site(dims, culprit), 4, 1);
    ASSERT_FAILS(create_and_coarsen(&model, _i % GRAPHS), STARMG_ERROR_DATA, "singular",
                 culprit_text);

    starmg_operator *op = create_operator(&model);
    const starmg_field *part = NULL;
    ASSERT_FAILS(starmg_operator_field(op, STARMG_PART_XINV, &part), STARMG_ERROR_DATA,
                 culprit_text);
    ASSERT_FAILS(starmg_operator_field(op, STARMG_PART_YHAT, &part), STARMG_ERROR_DATA,
                 culprit_text);
    assert_context_works();
}
END_TEST

/* Without a mass, a cube is singular once its corner has no forward links. */
START_TEST(singular_kahler_dirac_block)
{
    struct model model = random_model(STARMG_STAGGERED, _i, dims, 9);
    model.options.mass = 0;
    clear_rows(model.gauge, ref_site(dims, XYZT(2, 4, 2, 0)), 0, 12);
    ASSERT_FAILS(create_and_coarsen(&model, _i % GRAPHS), STARMG_ERROR_DATA, "singular",
                 "(x, y, z, t) = (2, 4, 2, 0)");
    assert_context_works();
}
END_TEST

/* The input needs a copy, which the failure prevents, while the output has its tiles. */
START_TEST(failure_in_the_middle_of_a_graph)
{
    test_setenv("STARMG_TILE", "1x1x1x1");
    struct model model = random_model(STARMG_STAGGERED, STARMG_SINGLE, XYZT(8, 8, 8, 4), 10);
    model.options.mass = 0;
    starmg_operator *op = create_operator(&model);
    starmg_field *out = random_spinor_field(op, 1, 1);
    const ref_field before = download(out);
    const unsigned form = STARMG_FORM_SCHUR_EVEN | STARMG_FORM_ASYMMETRIC;
    ASSERT_FAILS(starmg_operator_apply(op, form, upload_spinors(before, 1, STARMG_DOUBLE), out),
                 STARMG_ERROR_DATA, "singular");
    assert_same_bits("the output", download(out), before);
}
END_TEST

static void assert_not_finite(starmg_field *field)
{
    ASSERT_FAILS(starmg_vector_compute(test_context(), STARMG_NORM2, STARMG_OPERANDS(.x = field),
                                       &(starmg_complex_d){0}),
                 STARMG_ERROR_DATA, "not finite");
}

/* Scaling by 1e300 overflows, and scaling that by zero leaves NaN. */
START_TEST(nan_survives_fixed_point)
{
    const struct model model = random_model(STARMG_WILSON, STARMG_SINGLE, dims, 11);
    starmg_operator *op = create_operator(&model);
    starmg_field *bad = random_spinor_field(op, 1, 1),
                 *fixed = upload_spinors(download(bad), 4, STARMG_HALF + _i);
    starmg_field *other = upload_spinors(download(bad), 4, STARMG_HALF + _i);
    ASSERT_OK(starmg_vector_compute(test_context(), STARMG_SCALE,
                                    STARMG_OPERANDS(.x = bad, .a.re = 1e300), NULL));
    ASSERT_OK(starmg_vector_compute(test_context(), STARMG_SCALE, STARMG_OPERANDS(.x = bad), NULL));

    ASSERT_FAILS(starmg_field_copy(bad, fixed), STARMG_ERROR_DATA, "NaN");
    ASSERT_OK(starmg_operator_apply(op, 0, bad, fixed));
    assert_not_finite(fixed);
    ASSERT_OK(starmg_vector_compute(test_context(), STARMG_AXPY,
                                    STARMG_OPERANDS(.x = fixed, .y = other), NULL));
    assert_not_finite(other);
    ASSERT_FAILS(starmg_operator_relax(op, NULL, bad), STARMG_ERROR_DATA, "vector 0 is not finite");
    ASSERT_FAILS(starmg_field_export(fixed, ref_zero(dims, 12, 1).values, STARMG_DOUBLE),
                 STARMG_ERROR_DATA, "NaN");
}
END_TEST

START_TEST(an_overflow_is_never_a_result)
{
    starmg_field *bad = upload_spinors(ref_random(dims, 12, 1, 13), 4, STARMG_HALF);
    void *array = ref_zero(dims, 12, 1).values;
    double value = 7;
    ASSERT_OK(starmg_vector_compute(test_context(), STARMG_SCALE,
                                    STARMG_OPERANDS(.x = bad, .a.re = 1e300), NULL));
    ASSERT_FAILS(starmg_field_norm2(bad, &value), STARMG_ERROR_DATA, "not finite");
    ASSERT_FAILS(starmg_field_export_fixed(bad, array, &value), STARMG_ERROR_DATA, "not finite");
    ck_assert(value == 7);

    starmg_halo *halo;
    const starmg_halo_options along_y = {.size = sizeof along_y, .axes = 2};
    ASSERT_OK(starmg_halo_create(bad, &along_y, &halo));
    ASSERT_OK(starmg_halo_pack(halo, bad));
    ASSERT_FAILS(starmg_halo_export(halo, 1, STARMG_FACE_LOW, array, STARMG_SINGLE),
                 STARMG_ERROR_DATA, "not finite");

    const starmg_field *huge =
        upload(ref_scaled(1e100, random_links(dims, 14)), STARMG_FIELD_LINKS, 0, STARMG_DOUBLE);
    ASSERT_FAILS(
        starmg_gauge_measure(huge, &(starmg_gauge_info){.size = sizeof(starmg_gauge_info)}),
        STARMG_ERROR_DATA, "plaquette");
}
END_TEST

START_TEST(export_refuses_what_does_not_fit)
{
    const ref_field values = ref_random(dims, 12, 1, 12);
    *ref_entry(values, ref_site(dims, culprit), 0, 0) = 1e60;
    ASSERT_FAILS(starmg_field_export(upload_spinors(values, 4, STARMG_DOUBLE),
                                     ref_zero(dims, 12, 1).values, STARMG_SINGLE),
                 STARMG_ERROR_DATA, culprit_text);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(import_refuses_what_is_not_finite, PRECISIONS * 2, 3),
        TEST_SAMPLED(import_refuses_what_does_not_fit, PRECISIONS - 1, 3),
        TEST(export_refuses_what_does_not_fit),
        TEST(an_overflow_is_never_a_result),
        TEST(failure_in_the_middle_of_a_graph),
        TEST_CASES(nan_survives_fixed_point, 2),
        TEST_SAMPLED(repeated_vector, PRECISIONS * 3, 5),
        TEST_SAMPLED(vector_that_vanishes_on_one_aggregate, PRECISIONS * 3, 5),
        TEST_SAMPLED(singular_clover_block, GRAPHS * 2 * PRECISIONS, 7),
        TEST_SAMPLED(singular_coarse_site_term, PRECISIONS, 3),
        TEST_SAMPLED(singular_kahler_dirac_block, PRECISIONS, 3),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
