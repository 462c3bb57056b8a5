/* Solves of every operator, form and method, whose residuals the reference recomputes. */
#include "support/suite.h"

enum { METHODS = STARMG_CG + 1 };

static const ref_coords no_block;
static const ref_field no_guess;

/* Random long links are far rougher than real ones, so they get a mass to match. */
static struct level usual_level(starmg_operator_type type)
{
    struct model model = usual_model(type, STARMG_DOUBLE);
    model.options.mass *= has_long_links(type) ? 5 : 1;
    return create_level(&model);
}

START_TEST(every_operator_and_method)
{
    starmg_operator_type type = next_choice(&_i, OPERATOR_TYPES);
    test_label("%s, %s", type_name(type), method_name(_i));
    struct level level = usual_level(type);
    starmg_solver *solver = create_solver(level.op, usual_solver(type, _i));
    assert_solves(solver, &level, type % 2 ? STARMG_FORM_DAGGER : 0, 1 + _i % 2);
    if (_i == STARMG_MULTIGRID)
        assert_solver_galerkin(solver);
}
END_TEST

static const starmg_operator_type families[] = {STARMG_TWISTED_CLOVER, STARMG_STAGGERED,
                                                STARMG_COARSE};

static const unsigned factors[] = {0, STARMG_FORM_SCHUR_EVEN, STARMG_FORM_SCHUR_ODD,
                                   STARMG_FORM_SCHUR_EVEN | STARMG_FORM_ASYMMETRIC,
                                   STARMG_FORM_SCHUR_ODD | STARMG_FORM_ASYMMETRIC};

START_TEST(every_form)
{
    starmg_method method = (_i + _i / COUNT(families)) % METHODS;
    starmg_operator_type type = families[next_choice(&_i, COUNT(families))];
    test_label("%s, %s, form %u", type_name(type), method_name(method), factors[_i]);
    struct level level = usual_level(type);
    starmg_solver *solver = create_solver(level.op, usual_solver(type, method));
    assert_solves(solver, &level, factors[_i], 1);
    assert_solves(solver, &level, factors[_i] | STARMG_FORM_DAGGER, 1);
    assert_solves(solver, &level, factors[_i] | STARMG_FORM_NORMAL | _i % 2, 1);
}
END_TEST

START_TEST(every_inner_precision)
{
    starmg_operator_type type = families[_i % COUNT(families)];
    starmg_inner_precision precision = STARMG_INNER_HALF + _i / COUNT(families) % 3;
    starmg_solver_options options = usual_solver(type, _i < 9 ? STARMG_MULTIGRID : STARMG_BICGSTAB);
    options.inner_precision = precision;
    test_label("%s, %s, inner precision %d", type_name(type), method_name(options.method),
               precision);
    struct level level = usual_level(type);
    assert_solves(create_solver(level.op, options), &level, 0, 1);
}
END_TEST

static const struct {
    ref_coords dims, block, second_block;
    int even_odd[3];
} shapes[] = {
    {{{6, 6, 6, 6}}, {{2, 2, 2, 2}}, {{0}}, {1, 0}},
    {{{8, 8, 4, 12}}, {{4, 4, 4, 4}}, {{0}}, {1, 0}},
    {{{4, 4, 4, 8}}, {{2, 2, 2, 2}}, {{1, 1, 1, 2}}, {1, 1, 1}},
    {{{6, 4, 2, 12}}, {{3, 2, 1, 2}}, {{1, 2, 2, 2}}, {1, 1, 0}},
    {{{3, 4, 5, 6}}, {{3, 2, 1, 2}}, {{1, 1, 5, 3}}, {0, 0, 0}},
};

START_TEST(odd_levels_go_without_the_schur_form)
{
    test_label("%s", test_extents(shapes[_i].dims));
    struct model model = random_model(STARMG_CLOVER, STARMG_DOUBLE, shapes[_i].dims, 2);
    struct level level = create_level(&model);
    starmg_solver *solver =
        create_solver(level.op, small_multigrid(shapes[_i].block, shapes[_i].second_block, 4));
    starmg_solver_info info = solver_info(solver);
    ck_assert_int_eq(info.levels, shapes[_i].second_block.at[0] ? 3 : 2);
    ck_assert_mem_eq(info.even_odd, shapes[_i].even_odd, sizeof shapes[_i].even_odd);
    struct solution solution = assert_solves(solver, &level, _i % 2, 1);
    for (int l = 0; l < info.levels; l++) {
        ck_assert_int_ge(solution.result.level_iterations[l], solution.result.iterations[0]);
        ck_assert_double_gt(solution.result.level_seconds[l], 0);
    }
    assert_solver_galerkin(solver);
}
END_TEST

START_TEST(coarse_levels_match_the_reference)
{
    starmg_operator_type type = families[_i];
    struct level level = usual_level(type);
    starmg_solver_options options = usual_solver(type, STARMG_MULTIGRID);
    options.mu_factor[0] = 3;
    options.inner_precision = STARMG_INNER_SINGLE;
    starmg_solver *solver = create_solver(level.op, options);

    starmg_coarsen_options how = plain_or_preconditioned(type, true);
    how.mu_factor = 3;
    ref_field v = solver_part(solver, 0, STARMG_LEVEL_VECTORS);
    ref_transfer p = stored_transfer(create_transfer(level.op, usual_block(type), v));
    ref_coarse actual = {solver_part(solver, 1, STARMG_LEVEL_X),
                         solver_part(solver, 1, STARMG_LEVEL_Y)};
    assert_coarse_close("level 1", actual, expected_coarse(&level.twin, level.info.mu, p, &how),
                        STARMG_SINGLE);
}
END_TEST

static const char *smoother_name(int smoother)
{
    return starmg_name(STARMG_SMOOTHER_NAMES, smoother);
}

static int smoother_count(void)
{
    int count = 0;
    while (smoother_name(count))
        count++;
    return count;
}

/* The cycle must be a good preconditioner, so more smoothing has to save iterations. */
START_TEST(every_smoother)
{
    const starmg_operator_type type = families[next_choice(&_i, COUNT(families))];
    test_label("%s, %s", type_name(type), smoother_name(_i));
    struct level level = usual_level(type);
    starmg_solver_options options = usual_solver(type, STARMG_MULTIGRID);
    options.smoother[0] = options.smoother[1] = _i;
    options.smoothing[0] = 1;
    starmg_solver *solver = create_solver(level.op, options);
    const struct solution rough = assert_solves(solver, &level, 0, 2);
    assert_solves(solver, &level, STARMG_FORM_DAGGER, 1);

    options.smoothing[0] = 8;
    ASSERT_OK(starmg_solver_set_options(solver, &options));
    ck_assert_int_eq(options_in_use(solver).smoother[0], _i);
    const struct solution smooth = assert_solves(solver, &level, 0, 2);
    ck_assert_int_lt(smooth.result.iterations[0], rough.result.iterations[0]);
}
END_TEST

START_TEST(vectors_found_within_blocks_are_as_good)
{
    const struct model model = light_model(XYZT(8, 8, 8, 8));
    const struct level level = create_level(&model);
    starmg_solver_options options = small_multigrid(XYZT(4, 4, 4, 4), no_block, 8);
    int iterations[3];
    for (int run = 0; run < 3; run++) {
        options.setup_iterations[0] = run ? 64 : 1;
        for (int mu = 0; mu < 4; mu++)
            options.schwarz_block[0][mu] = run == 2 ? 8 : 0;
        iterations[run] =
            assert_solves(create_solver(level.op, options), &level, 0, 1).result.iterations[0];
    }
    test_label("%d, %d and %d iterations", iterations[0], iterations[1], iterations[2]);
    ck_assert_int_lt(iterations[2], iterations[0]);
    ck_assert_int_le(iterations[2], iterations[1] + 2);
}
END_TEST

START_TEST(a_plan_has_the_options_of_the_solver)
{
    const starmg_operator_type type = families[_i];
    struct level level = usual_level(type);
    starmg_problem problem = {.size = sizeof problem,
                              .type = type,
                              .colours = type == STARMG_COARSE ? level.info.colours : 0};
    memcpy(problem.dims, level.info.dims, sizeof problem.dims);
    starmg_solver_options given = usual_solver(type, STARMG_MULTIGRID),
                          planned = {.size = sizeof planned};
    given.smoothing[0] = 0;
    ASSERT_OK(starmg_solver_plan(test_context(), &problem, &given, &planned));
    const starmg_solver_options used = options_in_use(create_solver(level.op, given));
    ck_assert_int_eq(planned.smoothing[0], is_staggered(type) ? 12 : 6);
    ck_assert_int_eq(planned.levels, used.levels);
    ck_assert_mem_eq(planned.smoothing, used.smoothing, sizeof used.smoothing);
    ck_assert_mem_eq(planned.krylov, used.krylov, sizeof used.krylov);

    given.smoother[1] = smoother_count();
    ASSERT_FAILS(starmg_solver_plan(test_context(), &problem, &given, &planned),
                 STARMG_ERROR_ARGUMENT, "level 1: there is no smoother");
}
END_TEST

START_TEST(constants_have_names)
{
    ck_assert_str_eq(starmg_name(STARMG_PRECISION_NAMES, STARMG_QUARTER), "quarter");
    ck_assert_str_eq(starmg_name(STARMG_OPERATOR_TYPE_NAMES, STARMG_HISQ), "hisq");
    ck_assert_str_eq(starmg_name(STARMG_COARSENING_NAMES, STARMG_COARSEN_KD), "kd");
    ck_assert_str_eq(starmg_name(STARMG_GRAPH_NAMES, STARMG_GRAPH_STAGED), "staged");
    ck_assert_str_eq(starmg_name(STARMG_METHOD_NAMES, STARMG_CG), "cg");
    ck_assert_str_eq(starmg_name(STARMG_CRITERION_NAMES, STARMG_HEAVY_QUARK), "heavy-quark");
    ck_assert_str_eq(smoother_name(STARMG_MINIMAL_RESIDUAL), "mr");
    ck_assert_ptr_null(starmg_name(STARMG_METHOD_NAMES, STARMG_AUTOMATIC + 1));
    ck_assert_ptr_null(starmg_name(STARMG_METHOD_NAMES, 1000));
    ck_assert_ptr_null(starmg_name(STARMG_METHOD_NAMES, -1));
    ck_assert_ptr_null(starmg_name((starmg_names)-1, 0));
}
END_TEST

START_TEST(short_aggregates_need_truncation)
{
    struct level level = usual_level(STARMG_HISQ);
    starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2), no_block, 4);
    starmg_solver *solver = NULL;
    ASSERT_FAILS(starmg_solver_create(level.op, &options, &solver), STARMG_ERROR_ARGUMENT,
                 "truncation");
    options.allow_truncation = 1;
    assert_solves(create_solver(level.op, options), &level, 0, 1);
}
END_TEST

static const struct {
    starmg_operator_type type;
    ref_coords dims;
    int levels, block[4], vectors;
} defaults[] = {
    {STARMG_WILSON, {{8, 6, 4, 2}}, 2, {4, 3, 2, 2}, 24},
    {STARMG_HISQ, {{4, 4, 6, 4}}, 2, {4, 4, 6, 4}, 48},
    {STARMG_STAGGERED, {{4, 2, 2, 4}}, 2, {2, 2, 2, 2}, 12},
    {STARMG_COARSE, {{7, 7, 7, 7}}, 2, {1, 1, 1, 1}, 1},
    {STARMG_COARSE, {{7, 7, 7, 12}}, 3, {1, 1, 1, 2}, 3},
};

START_TEST(defaults_suit_the_lattice)
{
    test_label("%s on %s", type_name(defaults[_i].type), test_extents(defaults[_i].dims));
    struct model model = random_model(defaults[_i].type, STARMG_DOUBLE, defaults[_i].dims, 3);
    model.options.mass *= 5;
    struct level level = create_level(&model);
    starmg_solver *solver = NULL;
    ASSERT_OK(starmg_solver_create(level.op, NULL, &solver));
    starmg_solver_options used = options_in_use(solver);
    ck_assert_int_eq(used.levels, defaults[_i].levels);
    ck_assert_mem_eq(used.block[0], defaults[_i].block, sizeof used.block[0]);
    ck_assert_int_eq(used.vectors[0], defaults[_i].vectors);
    assert_solves(solver, &level, 0, 1);
}
END_TEST

START_TEST(light_twisted_quarks_get_a_longer_setup)
{
    const bool is_heavy = _i == 1, sets_the_work = _i == 2, is_longer = _i == 0;
    struct model model = random_model(STARMG_TWISTED_MASS, STARMG_DOUBLE, XYZT(4, 4, 4, 8), 3);
    model.options.mu = is_heavy ? 0.01 : -0.001;
    const struct level level = create_level(&model);
    starmg_solver_options options = {
        .size = sizeof options, .block = {{2, 2, 2, 2}, {1, 1, 1, 2}}, .vectors = {4, 4}};
    options.setup_iterations[0] = sets_the_work ? 96 : 0;
    starmg_solver *solver = create_solver(level.op, options);
    const starmg_solver_options used = options_in_use(solver);
    ck_assert_int_eq(used.deflation, 24 * is_longer);
    ck_assert_int_eq(used.setup_iterations[0], is_longer ? 192 : 96);
    ck_assert_int_eq(used.setup_iterations[1], is_longer ? 128 : 64);
    ck_assert_int_eq(used.smoothing[0], is_longer ? 10 : 6);
    assert_solves(solver, &level, 0, 1);
}
END_TEST

/* Filtered vectors become constant on a free field, and so depend on each other. BiCGStab nearly
 * breaks down on its few distinct eigenvalues. */
START_TEST(a_free_field)
{
    struct model model = free_model(XYZT(4, 4, 4, 4), 0.1249);
    struct level level = create_level(&model);
    starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2), no_block, 16);
    options.method = _i;
    options.setup_iterations[0] = 64;
    ck_assert_int_lt(
        assert_solves(create_solver(level.op, options), &level, 0, 1).result.iterations[0], 1000);
}
END_TEST

START_TEST(sources_of_any_size_share_a_batch)
{
    static const double sizes[] = {1, 1e-30, 0, 1e30};
    struct level level = usual_level(STARMG_CLOVER);
    starmg_solver *solver = create_solver(level.op, usual_solver(STARMG_CLOVER, _i));
    ref_field one = random_spinors(level.op, 1, 1), b = ref_zero(one.dims, one.rows, COUNT(sizes));
    for (int j = 0; j < COUNT(sizes); j++)
        ref_add_submatrix(b, 0, j, sizes[j], random_spinors(level.op, 1, j));
    starmg_solve_options options = {0};
    struct solution solution = attempt_solve(solver, 4, options, b, no_guess);
    ASSERT_OK(solution.status);
    assert_residuals(&level, options, b, &solution);
    ck_assert_int_eq(solution.result.iterations[2], 0);
    ck_assert_double_eq(ref_norm(ref_submatrix(solution.x, 0, 2, one.rows, 1)), 0);
}
END_TEST

START_TEST(a_guess_saves_iterations)
{
    struct level level = usual_level(STARMG_CLOVER);
    starmg_solver *solver = create_solver(level.op, usual_solver(STARMG_CLOVER, _i));
    ref_field b = random_spinors(level.op, 2, 1);
    starmg_solve_options tight = {0};
    struct solution cold = attempt_solve(solver, 4, tight, b, no_guess);
    struct solution rough =
        attempt_solve(solver, 4, (starmg_solve_options){.tolerance = 1e-6}, b, no_guess);
    ck_assert_double_gt(rough.result.true_residual[0], 1e-10);

    ref_field guess = ref_copy(rough.x);
    ref_add_submatrix(guess, 0, 1, 1, ref_submatrix(ref_sum(cold.x, -1, rough.x), 0, 1, b.rows, 1));
    struct solution warm = attempt_solve(solver, 4, tight, b, guess);
    ASSERT_OK(warm.status);
    assert_residuals(&level, tight, b, &warm);
    ck_assert_int_lt(warm.result.iterations[0], cold.result.iterations[0]);
    ck_assert_int_eq(warm.result.iterations[1], 0);
}
END_TEST

START_TEST(schur_systems_take_fields_of_one_parity)
{
    struct level level = usual_level(STARMG_CLOVER);
    starmg_solver *solver = create_solver(level.op, usual_solver(STARMG_CLOVER, STARMG_MULTIGRID));
    starmg_field *whole = random_spinor_field(level.op, 1, 4);
    starmg_field_spec spec = spec_of(whole);
    spec.sites = _i ? STARMG_ODD_SITES : STARMG_EVEN_SITES;
    starmg_field *b = new_field(spec), *x = stale_field(spec);
    ASSERT_OK(starmg_field_copy(whole, b));
    starmg_solve_options options = {.size = sizeof options, .form = factors[1 + _i]};
    struct solution solution = {.result.size = sizeof solution.result};
    ASSERT_OK(starmg_solver_solve(solver, &options, b, x, &solution.result));
    solution.x = download(x);
    assert_residuals(&level, options, download(whole), &solution);
}
END_TEST

static int iterations_with(const struct level *level, starmg_solver_options options)
{
    return assert_solves(create_solver(level->op, options), level, 0, 1).result.iterations[0];
}

/* With a weak smoother, the iterations show how good the vectors are. */
START_TEST(better_vectors_save_iterations)
{
    struct model model = light_model(XYZT(4, 4, 4, 8));
    model.options.boundary[3] = 0;
    struct level level = create_level(&model);
    starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2), no_block, 12);
    options.smoothing[0] = 2;
    options.setup_iterations[0] = 1;
    int rough = iterations_with(&level, options);
    options.bootstrap_iterations = 3;
    ck_assert_int_lt(iterations_with(&level, options), 0.8 * rough);
    options.bootstrap_iterations = 0;
    options.setup_iterations[0] = 32;
    ck_assert_int_lt(iterations_with(&level, options), 0.8 * rough);
}
END_TEST

START_TEST(the_history_ends_at_the_tolerance)
{
    struct level level = usual_level(STARMG_WILSON);
    starmg_solver_options options = usual_solver(STARMG_WILSON, STARMG_MULTIGRID);
    options.smoothing[0] = 1;
    options.krylov[0] = _i ? 3 : 0;
    struct solution s = assert_solves(create_solver(level.op, options), &level, 0, 1);
    ck_assert_int_eq(s.steps, s.result.iterations[0]);
    ck_assert_int_gt(s.steps, 6);
    for (int k = 1; k < s.steps; k++)
        ck_assert_double_lt(s.history[k], s.history[k - 1]);
    ck_assert_double_eq_tol(s.history[s.steps - 1], s.result.true_residual[0], 1e-13);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(every_operator_and_method, OPERATOR_TYPES * METHODS, 7),
        TEST_SAMPLED(every_form, COUNT(families) * COUNT(factors), 8),
        TEST_SAMPLED(every_inner_precision, 18, 10),
        TEST_SAMPLED(odd_levels_go_without_the_schur_form, COUNT(shapes), 3),
        TEST_SAMPLED(coarse_levels_match_the_reference, COUNT(families), 3),
        TEST_SAMPLED(every_smoother, COUNT(families) * smoother_count(), 4),
        TEST_ONE_RANK(vectors_found_within_blocks_are_as_good, 1),
        TEST_ONE_RANK(a_plan_has_the_options_of_the_solver, COUNT(families)),
        TEST_ONE_RANK(constants_have_names, 1),
        TEST_ONE_RANK(short_aggregates_need_truncation, 1),
        TEST_ONE_RANK(defaults_suit_the_lattice, COUNT(defaults)),
        TEST_ONE_RANK(light_twisted_quarks_get_a_longer_setup, 3),
        TEST_ONE_RANK(a_free_field, METHODS),
        TEST_SAMPLED(sources_of_any_size_share_a_batch, METHODS, 3),
        TEST_ONE_RANK(a_guess_saves_iterations, METHODS),
        TEST_SAMPLED(schur_systems_take_fields_of_one_parity, 2, 2),
        TEST_ONE_RANK(better_vectors_save_iterations, 1),
        TEST_ONE_RANK(the_history_ends_at_the_tolerance, 2),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
