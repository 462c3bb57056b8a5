/* Every form of every operator against the reference, and the fields that operators lend. */
#include "support/suite.h"

static const unsigned schur_forms[] = {
    STARMG_FORM_SCHUR_EVEN,
    STARMG_FORM_SCHUR_ODD,
    STARMG_FORM_SCHUR_EVEN | STARMG_FORM_ASYMMETRIC,
    STARMG_FORM_SCHUR_ODD | STARMG_FORM_ASYMMETRIC,
};

enum { EVERY_OPERATOR = PRECISIONS * OPERATOR_TYPES };

static ref_coords dims_for(starmg_operator_type type)
{
    return has_long_links(type) ? XYZT(4, 8, 2, 6) : XYZT(4, 2, 4, 6);
}

static struct model numbered_model(int number)
{
    starmg_precision precision = next_choice(&number, PRECISIONS);
    test_label("%s, %s", type_name(number), precision_name(precision));
    return random_model(number, precision, dims_for(number), 1);
}

static struct level numbered_level(int number)
{
    struct model model = numbered_model(number);
    return create_level(&model);
}

/* Cases take turns between single spinors and batches. */
static int width(int number)
{
    return number % 3 ? 1 : 3;
}

static void assert_applies_with_adjoint(const struct level *level, unsigned form, int count)
{
    assert_applies(level, form, count);
    assert_applies(level, form | STARMG_FORM_DAGGER, count);
}

static void assert_preconditions(const struct level *level, unsigned form, int count)
{
    starmg_field *in = random_spinor_field(level->op, count, 2);
    starmg_field *out = stale_field(spec_of(in));
    for (unsigned dagger = 0; dagger <= STARMG_FORM_DAGGER; dagger++) {
        ASSERT_OK(starmg_operator_precondition(level->op, form | dagger, in, out));
        assert_close(test_format("preconditioner of form %u", form | dagger), download(out),
                     expected_preconditioned(&level->twin, form | dagger, download(in)),
                     level->info.precision);
    }
}

static void assert_every_form(const struct level *level, int count)
{
    assert_applies_with_adjoint(level, 0, count);
    for (int i = 0; i < COUNT(schur_forms); i++)
        assert_applies_with_adjoint(level, schur_forms[i], count);
    assert_applies(level, STARMG_FORM_NORMAL | (count > 1 ? schur_forms[1] : STARMG_FORM_DAGGER),
                   count);
    assert_preconditions(level, 0, count);
    if (is_staggered(level->info.type)) {
        assert_applies_with_adjoint(level, STARMG_FORM_KD, count);
        assert_preconditions(level, STARMG_FORM_KD, count);
    }
}

START_TEST(every_form)
{
    struct level level = numbered_level(_i);
    assert_every_form(&level, width(_i));
}
END_TEST

START_TEST(every_form_with_the_inverse_on_the_fly)
{
    starmg_operator_type type = next_choice(&_i, 2) ? STARMG_TWISTED_CLOVER : STARMG_CLOVER;
    struct model model = random_model(type, _i, dims_for(type), 2);
    model.options.inverse_on_the_fly = 1;
    struct level level = create_level(&model);
    assert_every_form(&level, 2);
}
END_TEST

START_TEST(prepare_and_reconstruct)
{
    struct level level = numbered_level(_i);
    starmg_field *b = random_spinor_field(level.op, width(_i), 3);
    starmg_field *y = random_spinor_field(level.op, width(_i), 4);
    starmg_field *out = stale_field(spec_of(b));
    for (int i = 0; i < COUNT(schur_forms); i++) {
        ref_schur_form form = schur_form(schur_forms[i]);
        ASSERT_OK(starmg_operator_prepare(level.op, schur_forms[i], b, out));
        assert_close(test_format("source of form %u", schur_forms[i]), download(out),
                     ref_schur_source(&level.twin, form, download(b)), level.info.precision);
        ASSERT_OK(starmg_operator_reconstruct(level.op, schur_forms[i], b, y, out));
        assert_close(test_format("solution of form %u", schur_forms[i]), download(out),
                     ref_schur_solution(&level.twin, form, download(b), download(y)),
                     level.info.precision);
    }
}
END_TEST

/* With b = M x, the part of x on one parity solves the Schur system, and gives back the rest. */
START_TEST(schur_system_solves_the_full_one)
{
    struct level level = numbered_level(_i * PRECISIONS + STARMG_DOUBLE);
    unsigned form = schur_forms[_i % COUNT(schur_forms)];
    ref_field x = random_spinors(level.op, 1, 5);
    ref_field half = ref_on_parity(schur_form(form).parity, x);
    starmg_field *b =
        upload_spinors(apply_operator(level.op, 0, x), level.info.spins, STARMG_DOUBLE);
    starmg_field *y = upload_spinors(half, level.info.spins, STARMG_DOUBLE);
    starmg_field *out = stale_field(spec_of(b));

    ASSERT_OK(starmg_operator_prepare(level.op, form, b, out));
    assert_close("S y", apply_operator(level.op, form, half), download(out), STARMG_DOUBLE);
    ASSERT_OK(starmg_operator_reconstruct(level.op, form, b, y, out));
    assert_close("x", download(out), x, STARMG_DOUBLE);
}
END_TEST

START_TEST(fields_in_other_precisions)
{
    starmg_precision in_precision = next_choice(&_i, PRECISIONS);
    starmg_precision out_precision = next_choice(&_i, PRECISIONS);
    struct level level = numbered_level(STARMG_CLOVER * PRECISIONS + _i);
    test_label("%s to %s", precision_name(in_precision), precision_name(out_precision));
    ref_field values = random_spinors(level.op, 2, 6);
    starmg_field *in = upload_spinors(values, 4, in_precision);
    starmg_field *out = upload_spinors(values, 4, out_precision);

    ASSERT_OK(starmg_operator_apply(level.op, 0, in, out));
    assert_close("M in", download(out), ref_apply(&level.twin, download(in)),
                 out_precision > level.info.precision ? out_precision : level.info.precision);
}
END_TEST

START_TEST(wide_batches)
{
    struct level level = numbered_level(_i * PRECISIONS + STARMG_SINGLE);
    assert_applies(&level, 0, _i % 2 ? 24 : 37);
}
END_TEST

/* One spinor has kernels of its own, which take a large matrix's columns in several sweeps. */
START_TEST(large_coarse_matrices)
{
    static const int colours[] = {8, 11, 24, 34};
    starmg_precision precision = next_choice(&_i, PRECISIONS);
    test_label("%s, N = %d", precision_name(precision), colours[_i]);
    struct model model = random_coarse_model(precision, XYZT(2, 2, 2, 4), colours[_i], 3);
    struct level level = create_level(&model);
    assert_applies_with_adjoint(&level, 0, 1);
    assert_applies(&level, schur_forms[_i], 1);
}
END_TEST

START_TEST(lent_links)
{
    struct model model = numbered_model(_i);
    starmg_operator_options *options = &model.options;
    if (has_long_links(options->type))
        use_thin_links(&model, random_links(XYZT(4, 2, 4, 6), 7));
    if (options->type != STARMG_COARSE)
        options->boundary[0] = 0.4;
    if (options->type == STARMG_WILSON)
        options->anisotropy = 1.7;

    struct hopping expected = model_hopping(&model);
    starmg_operator *op = create_operator(&model);
    assert_close("links", operator_part(op, STARMG_PART_LINKS), expected.links, options->precision);
    if (has_long_links(options->type))
        assert_close("long links", operator_part(op, STARMG_PART_LONG_LINKS), expected.long_links,
                     options->precision);
    if (options->type == STARMG_COARSE)
        assert_close("X", operator_part(op, STARMG_PART_X), model.x, options->precision);
}
END_TEST

START_TEST(operator_outlives_its_links)
{
    struct model model = numbered_model(STARMG_CLOVER * PRECISIONS + STARMG_DOUBLE);
    starmg_field *gauge = upload(model.gauge, STARMG_FIELD_LINKS, 0, STARMG_DOUBLE);
    starmg_operator_options options = model.options;
    options.gauge = gauge;
    struct level level = {.twin = model_stencil(&model, model_hopping(&model))};
    ASSERT_OK(starmg_operator_create(test_context(), &options, &level.op));
    level.info = operator_info(level.op);

    ASSERT_OK(starmg_field_randomise(gauge, 8));
    starmg_field_destroy(gauge);
    assert_applies(&level, STARMG_FORM_SCHUR_ODD, 1);
}
END_TEST

/* A GPU has a kernel of its own for one spinor of eight colours or more. */
START_TEST(every_form_with_many_coarse_colours)
{
    starmg_precision precision = next_choice(&_i, PRECISIONS);
    int colours = _i ? 8 : 11;
    test_label("N = %d, %s", colours, precision_name(precision));
    struct model model = random_coarse_model(precision, XYZT(4, 2, 2, 4), colours, 1);
    struct level level = create_level(&model);
    assert_every_form(&level, 1);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(every_form, EVERY_OPERATOR, 7),
        TEST_SAMPLED(every_form_with_many_coarse_colours, 2 * PRECISIONS, 4),
        TEST_ONE_RANK(every_form_with_the_inverse_on_the_fly, 2 * PRECISIONS),
        TEST_SAMPLED(prepare_and_reconstruct, EVERY_OPERATOR, 11),
        TEST_ONE_RANK(schur_system_solves_the_full_one, OPERATOR_TYPES),
        TEST_ONE_RANK(fields_in_other_precisions, PRECISIONS * PRECISIONS * PRECISIONS),
        TEST_SAMPLED(wide_batches, OPERATOR_TYPES, 3),
        TEST_SAMPLED(large_coarse_matrices, PRECISIONS * 4, 7),
        TEST_SAMPLED(lent_links, EVERY_OPERATOR, 7),
        TEST(operator_outlives_its_links),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
