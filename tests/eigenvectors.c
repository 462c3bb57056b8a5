/* Low modes against a dense diagonalisation, their files, and what they do for a solver. */
#include "files_scratch.h"
#include "reference/spectrum.h"
#include "support/spinors.h"

#include <math.h>

enum {
    EVEN = STARMG_FORM_SCHUR_EVEN,
    ODD = STARMG_FORM_SCHUR_ODD,
    SQUARED = STARMG_FORM_SQUARED,
    NORMAL = STARMG_FORM_NORMAL,
    DAGGER = STARMG_FORM_DAGGER
};

static starmg_modes *find_modes(const starmg_operator *op, starmg_modes_options options)
{
    starmg_modes *modes = NULL;
    options.size = sizeof options;
    ASSERT_OK(starmg_modes_create(op, &options, &modes));
    return modes;
}

static starmg_modes_info info_of(const starmg_modes *modes)
{
    starmg_modes_info info = {.size = sizeof info};
    ASSERT_OK(starmg_modes_describe(modes, &info, NULL, NULL));
    return info;
}

static double *values_of(const starmg_modes *modes)
{
    double *values = ref_allocate(info_of(modes).count * sizeof *values);
    ASSERT_OK(starmg_modes_describe(modes, NULL, values, NULL));
    return values;
}

static ref_field vectors_of(const starmg_modes *modes, const starmg_operator *op)
{
    starmg_field *one = random_spinor_field(op, 1, 1);
    const ref_field all = ref_scaled(0, random_spinors(op, info_of(modes).count, 1));
    for (int k = 0; k < all.columns; k++) {
        ASSERT_OK(starmg_modes_vector(modes, k, one));
        ref_add_submatrix(all, 0, k, 1, download(one));
    }
    return all;
}

static struct model light_hisq(ref_coords dims)
{
    struct model model = blank_model(STARMG_HISQ, STARMG_DOUBLE);
    use_thin_links(&model, generated_links(dims, 4));
    model.options.mass = 0.01;
    return model;
}

static void assert_lowest_modes(const struct level *level, const starmg_modes *modes,
                                double tolerance)
{
    const starmg_modes_info info = info_of(modes);
    const int parity = info.form & (EVEN | ODD) ? schur_form(info.form).parity : -1;
    const ref_field v = vectors_of(modes, level->op),
                    images = expected_applied(&level->twin, info.form, v);
    const double *found = values_of(modes),
                 *dense =
                     ref_eigenvalues(expected_applied(&level->twin, info.form,
                                                      ref_unit_vectors(v.dims, v.rows, parity)),
                                     parity);
    for (int k = 0; k < info.count; k++) {
        const ref_field one = ref_submatrix(v, 0, k, v.rows, 1);
        ck_assert_double_eq_tol(found[k], dense[k], tolerance);
        ck_assert_double_lt(
            ref_norm(ref_sum(ref_submatrix(images, 0, k, v.rows, 1), -found[k], one)),
            10 * tolerance);
        for (int j = 0; j <= k; j++)
            ck_assert_double_lt(
                cabsl(ref_dot(ref_submatrix(v, 0, j, v.rows, 1), one).value - (j == k)), tolerance);
    }
}

START_TEST(hisq_on_a_thermalised_field)
{
    const struct model model = light_hisq(XYZT(4, 4, 4, 4));
    const struct level level = create_level(&model);
    assert_lowest_modes(&level, find_modes(level.op, (starmg_modes_options){.count = 24}), 1e-10);
}
END_TEST

static const struct {
    starmg_operator_type type;
    ref_coords dims;
    starmg_modes_options options;
} cases[] = {{STARMG_STAGGERED, {{2, 2, 4, 6}}, {.count = 10, .form = ODD | SQUARED}},
             {STARMG_CLOVER, {{2, 2, 2, 4}}, {.count = 9}},
             {STARMG_WILSON, {{3, 1, 2, 3}}, {.count = 1}},
             {STARMG_TWISTED_CLOVER,
              {{2, 2, 2, 4}},
              {.count = 48, .form = ODD | NORMAL | STARMG_FORM_ASYMMETRIC}},
             {STARMG_CLOVER_DOUBLET, {{2, 2, 2, 2}}, {.count = 5, .precision = STARMG_SINGLE}},
             {STARMG_ASQTAD, {{2, 2, 4, 4}}, {.count = 7, .form = NORMAL}},
             {STARMG_STAGGERED, {{2, 2, 2, 2}}, {.count = 6}},
             {STARMG_COARSE, {{1, 1, 1, 1}}, {.count = 1}}};

START_TEST(every_kind_of_operator)
{
    const struct model model = random_model(cases[_i].type, STARMG_DOUBLE, cases[_i].dims, 1);
    const struct level level = create_level(&model);
    test_label("%s", type_name(cases[_i].type));
    assert_lowest_modes(&level, find_modes(level.op, cases[_i].options),
                        cases[_i].options.precision ? 2e-6 : 1e-10);
}
END_TEST

/* Its lowest eigenvalues come 24 times, which is more than a block holds. */
START_TEST(a_free_field_has_all_its_copies)
{
    struct model model = free_model(XYZT(2, 2, 2, 16), 0);
    model.options.type = STARMG_STAGGERED;
    const struct level level = create_level(&model);
    assert_lowest_modes(&level, find_modes(level.op, (starmg_modes_options){.count = 30}), 1e-10);
}
END_TEST

/* These have so few eigenvalues that the Krylov space runs out: the first has only one. Others end
 * within a level of many copies. */
static const struct {
    starmg_operator_type type;
    ref_coords dims;
    double boundary[4];
    starmg_modes_options options;
} free_cases[] = {{STARMG_STAGGERED, {{4, 4, 4, 4}}, {1, 1, 1, 1}, {.count = 64}},
                  {STARMG_HISQ, {{4, 4, 4, 4}}, {0}, {.count = 96}},
                  {STARMG_STAGGERED, {{4, 4, 4, 8}}, {0}, {.count = 8, .precision = STARMG_SINGLE}},
                  {STARMG_STAGGERED, {{4, 4, 4, 8}}, {0, 0, 0, 1}, {.count = 20}},
                  {STARMG_HISQ,
                   {{4, 4, 4, 8}},
                   {1, 1, 1, 1},
                   {.count = 115, .precision = STARMG_SINGLE, .tolerance = 1.5e-6}}};

START_TEST(free_fields_with_few_eigenvalues)
{
    struct model model = free_model(free_cases[_i].dims, 0);
    model.options.type = free_cases[_i].type;
    for (int mu = 0; mu < 4; mu++)
        model.options.boundary[mu] = M_PI * free_cases[_i].boundary[mu];
    const struct level level = create_level(&model);
    const starmg_modes *modes = find_modes(level.op, free_cases[_i].options);
    assert_lowest_modes(&level, modes, free_cases[_i].options.precision ? 2e-6 : 1e-10);
    ck_assert_int_lt(info_of(modes).applications, 100000);
}
END_TEST

static ref_field some_vectors(void)
{
    const struct model model = random_model(STARMG_STAGGERED, STARMG_DOUBLE, XYZT(4, 2, 2, 6), 1);
    starmg_operator *op = create_operator(&model);
    return vectors_of(find_modes(op, (starmg_modes_options){.count = 2, .tolerance = 1e-3}), op);
}

START_TEST(the_same_bits_under_any_setting)
{
    assert_same_bits_under(_i, some_vectors);
}
END_TEST

/* ---- Deflation ---- */

static starmg_solver *plain_cg(const starmg_operator *op)
{
    return create_solver(
        op, (starmg_solver_options){sizeof(starmg_solver_options), .method = STARMG_CG});
}

static void assert_gains(starmg_solver *deflated, const struct level *level, unsigned form)
{
    const int with = assert_solves(deflated, level, form, 3).result.iterations[0];
    const int without = assert_solves(plain_cg(level->op), level, form, 3).result.iterations[0];
    test_label("%d for %d", with, without);
    ck_assert_int_lt(with, without * 3 / 4);
}

START_TEST(staggered_modes_serve_each_parity_and_mass)
{
    struct model model = random_model(STARMG_STAGGERED, STARMG_DOUBLE, XYZT(4, 4, 2, 4), 1);
    model.options.mass = 0.01;
    const struct level first = create_level(&model);
    starmg_solver *solver = plain_cg(first.op);
    starmg_modes *modes =
        find_modes(first.op, (starmg_modes_options){.count = 32, .precision = STARMG_SINGLE});
    ASSERT_OK(starmg_solver_deflate(solver, modes));
    starmg_modes_destroy(modes);
    assert_gains(solver, &first, _i ? ODD | STARMG_FORM_ASYMMETRIC : 0);
    model.options.mass = _i ? 0 : 0.05;
    const struct level second = create_level(&model);
    ASSERT_OK(starmg_solver_set_mass(
        solver, &(starmg_mass){sizeof(starmg_mass), .mass = model.options.mass}));
    assert_gains(solver, &second, _i ? EVEN | SQUARED : ODD | SQUARED);

    model.gauge = random_links(model.gauge.dims, 2);
    const struct level other = create_level(&model);
    ASSERT_OK(starmg_solver_update(solver, other.op, STARMG_KEEP_VECTORS));
    const struct solution dropped = assert_solves(solver, &other, EVEN | SQUARED, 1),
                          fresh = assert_solves(plain_cg(other.op), &other, EVEN | SQUARED, 1);
    assert_same_solution(&dropped, &fresh);
}
END_TEST

START_TEST(wilson_modes_serve_the_adjoint_too)
{
    struct model model = random_model(STARMG_WILSON, STARMG_DOUBLE, XYZT(2, 2, 4, 4), 1);
    model.options.kappa = 0.17;
    const struct level level = create_level(&model);
    starmg_solver *solver = plain_cg(level.op);
    ASSERT_OK(
        starmg_solver_deflate(solver, find_modes(level.op, (starmg_modes_options){.count = 40})));
    assert_gains(solver, &level, 0);
    assert_gains(solver, &level, DAGGER);
    assert_gains(solver, &level, EVEN | NORMAL);
    assert_solves(solver, &level, ODD, 1);
    const starmg_solver_options in_double = {sizeof in_double, STARMG_CG,
                                             .inner_precision = STARMG_INNER_DOUBLE};
    ASSERT_OK(starmg_solver_set_options(solver, &in_double));
    assert_gains(solver, &level, 0);
}
END_TEST

START_TEST(modes_deflate_the_last_level)
{
    struct model model = light_model(XYZT(4, 4, 4, 8));
    model.options.kappa = 0.14;
    model.options.mu = 0.01;
    const struct level level = create_level(&model);
    starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2), XYZT(0, 0, 0, 0), 8);
    options.smoothing[1] = 1;
    starmg_solver *solver = create_solver(level.op, options);
    const unsigned form = _i ? DAGGER : 0;
    const int64_t without = assert_solves(solver, &level, form, 2).result.level_iterations[1];
    options.deflation = 48;
    ASSERT_OK(starmg_solver_set_options(solver, &options));
    const struct solution with = assert_solves(solver, &level, form, 2);
    test_label("%d for %d", (int)with.result.level_iterations[1], (int)without);
    ck_assert_int_lt(with.result.level_iterations[1], without * 3 / 4);

    scratch_begin();
    ASSERT_OK(starmg_solver_save(solver, scratch_path("setup")));
    ASSERT_OK(starmg_solver_load(level.op, scratch_path("setup"), NULL, &solver));
    const struct solution loaded = assert_solves(solver, &level, form, 2);
    assert_same_solution(&loaded, &with);
}
END_TEST

/* ---- Files and refusals ---- */

START_TEST(saved_modes_come_back_whole)
{
    struct model model = random_model(_i ? STARMG_CLOVER : STARMG_HISQ, STARMG_DOUBLE,
                                      _i ? XYZT(2, 2, 2, 4) : XYZT(4, 4, 4, 6), 1);
    starmg_operator *op = create_operator(&model);
    const int count = _i || test_exchanges() ? 3 : 100;
    starmg_modes *saved = find_modes(
                     op, (starmg_modes_options){.count = count,
                                                .precision = _i ? STARMG_DOUBLE : STARMG_SINGLE,
                                                .tolerance = 1e-3}),
                 *loaded;
    scratch_begin();
    const char *path = scratch_path("modes");
    ASSERT_OK(starmg_modes_save(saved, path));
    model.options.mass *= 2;
    ASSERT_OK(starmg_modes_load(create_operator(&model), path, &loaded));
    assert_same_bits("vectors", vectors_of(loaded, op), vectors_of(saved, op));
    ck_assert_double_eq_tol(values_of(loaded)[count - 1] - values_of(saved)[count - 1],
                            3 * pow(model.options.mass, 2), 1e-14);

    ASSERT_OK(starmg_modes_save(
        find_modes(op, (starmg_modes_options){.count = 1, .tolerance = 1e-2}), path));
    ck_assert_str_eq(scratch_list("modes"), "modes.json modes0.npy ");
    scratch_put("modes/modes0.npy", blob_flip_bit(scratch_get("modes/modes0.npy"), 300));
    ASSERT_FAILS(starmg_modes_load(op, path, &loaded), STARMG_ERROR_FILE, "modes0.npy", "checksum");
    ASSERT_FAILS(starmg_modes_check_save(test_context(), path), STARMG_ERROR_FILE, "modes0.npy");
    ck_assert_ptr_null(loaded);
}
END_TEST

START_TEST(what_does_not_fit_is_refused)
{
    struct model model = random_model(STARMG_CLOVER, STARMG_DOUBLE, XYZT(2, 2, 2, 4), 1);
    starmg_operator *op = create_operator(&model);
    starmg_modes *modes = find_modes(op, (starmg_modes_options){.count = 1, .tolerance = 1e-2}),
                 *none;
    starmg_modes_options options = {sizeof options, .count = 49};
    ASSERT_FAILS(starmg_modes_create(op, &options, &none), STARMG_ERROR_ARGUMENT, "from 1 to 48");
    options = (starmg_modes_options){sizeof options, 1, .form = EVEN};
    ASSERT_FAILS(starmg_modes_create(op, &options, &none), STARMG_ERROR_ARGUMENT, "normal form");
    options = (starmg_modes_options){sizeof options, 1, .tolerance = 1e-30, .max_restarts = 1};
    ASSERT_FAILS(starmg_modes_create(op, &options, &none), STARMG_ERROR_NOT_CONVERGED, "residual",
                 "more restarts");
    options.max_restarts = 0;
    ASSERT_FAILS(starmg_modes_create(op, &options, &none), STARMG_ERROR_NOT_CONVERGED,
                 "no longer falls");
    ck_assert_ptr_null(none);
    ASSERT_FAILS(starmg_modes_vector(modes, 1, random_spinor_field(op, 1, 1)),
                 STARMG_ERROR_ARGUMENT, "k must");

    scratch_begin();
    ASSERT_OK(starmg_modes_save(modes, scratch_path("modes")));
    model.options.kappa = 0.1;
    op = create_operator(&model);
    ASSERT_FAILS(starmg_solver_deflate(plain_cg(op), modes), STARMG_ERROR_ARGUMENT, "kappa = 0.12");
    ASSERT_FAILS(starmg_modes_load(op, scratch_path("modes"), &none), STARMG_ERROR_ARGUMENT,
                 "kappa = 0.12");
    ASSERT_FAILS(starmg_modes_load(op, scratch_path(""), &none), STARMG_ERROR_FILE,
                 "has no modes.json");
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_ONE_RANK(hisq_on_a_thermalised_field, 1),
        TEST_SAMPLED(every_kind_of_operator, COUNT(cases), 5),
        TEST_ONE_RANK(a_free_field_has_all_its_copies, 1),
        TEST_ONE_RANK(free_fields_with_few_eigenvalues, COUNT(free_cases)),
        TEST_SAMPLED(the_same_bits_under_any_setting, BIT_SETTINGS, 8),
        TEST_SAMPLED(staggered_modes_serve_each_parity_and_mass, 2, 2),
        TEST_ONE_RANK(wilson_modes_serve_the_adjoint_too, 1),
        TEST_ONE_RANK(modes_deflate_the_last_level, 2),
        TEST_SAMPLED(saved_modes_come_back_whole, 2, 2),
        TEST(what_does_not_fit_is_refused),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
