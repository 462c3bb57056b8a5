/* Problems on which an iteration stalls: each converges another way, or stops early and says why.
 */
#include "support/suite.h"

#include <float.h>

#include <math.h>

enum { METHODS = STARMG_CG + 1 };

static const ref_coords no_block;
static const ref_field no_guess;

static struct level light_staggered(starmg_operator_type type, double mass)
{
    struct model model = blank_model(type, STARMG_DOUBLE);
    use_thin_links(&model, generated_links(XYZT(4, 4, 4, 4), 10));
    model.options.mass = mass;
    model.options.boundary[3] = M_PI;
    return create_level(&model);
}

static starmg_solver *cg_for(const struct level *level, starmg_inner_precision precision)
{
    const starmg_solver_options options = {
        .size = sizeof options, .method = STARMG_CG, .inner_precision = precision};
    return create_solver(level->op, options);
}

static int schur_iterations(const struct level *level, starmg_solver *solver, unsigned parity)
{
    const starmg_solve_options options = {.form = parity | STARMG_FORM_ASYMMETRIC,
                                          .tolerance = 1e-8};
    const ref_field b = random_spinors(level->op, 1, 1);
    const struct solution s = attempt_solve(solver, 1, options, b, no_guess);
    ASSERT_OK(s.status);
    assert_residuals(level, options, b, &s);
    return s.result.iterations[0];
}

/* The two systems have one spectrum, and only their sources differ. */
START_TEST(odd_sites_take_as_long_as_even_ones)
{
    const struct level level = light_staggered(STARMG_HISQ, 0.005);
    starmg_solver *solver = cg_for(&level, STARMG_INNER_DEFAULT);
    const int even = schur_iterations(&level, solver, STARMG_FORM_SCHUR_EVEN);
    ck_assert_int_le(schur_iterations(&level, solver, STARMG_FORM_SCHUR_ODD), 1.1 * even);
}
END_TEST

/* The floor of the even-odd system lies near 1e-13 here, and that of M near 2e-16. */
START_TEST(cg_does_not_crawl_near_the_floor)
{
    static const double tolerances[] = {3e-13, 1e-13, 3e-14, 1e-17};
    const struct level level = light_staggered(STARMG_HISQ, 0.001);
    starmg_solver *solver = cg_for(&level, STARMG_INNER_DEFAULT);
    const int usual = assert_solves(solver, &level, 0, 1).result.iterations[0];
    const starmg_solve_options options = {.tolerance = tolerances[_i]};
    const struct solution s =
        attempt_solve(solver, 1, options, random_spinors(level.op, 1, 1), no_guess);
    const bool is_reachable = options.tolerance > 1e-15;
    ck_assert_int_eq(s.status, is_reachable ? STARMG_SUCCESS : STARMG_ERROR_NOT_CONVERGED);
    ck_assert_int_lt(s.result.iterations[0], (is_reachable ? 2 : 6) * usual);
    ck_assert_double_lt(s.result.true_residual[0], fmax(options.tolerance, 1e-15));
}
END_TEST

START_TEST(a_singular_operator_stops_early)
{
    const struct model model = free_model(XYZT(4, 4, 4, 4), 0.125);
    const struct level level = create_level(&model);
    starmg_solver_options how = small_multigrid(XYZT(2, 2, 2, 2), no_block, 4);
    how.method = next_choice(&_i, METHODS);
    /* A constant source is itself a zero mode. */
    const ref_field source = random_spinors(level.op, 1, 1);
    for (size_t k = 0; k < ref_length(source) && _i; k++)
        source.values[k] = 1;
    starmg_field *b = upload_spinors(source, 4, STARMG_DOUBLE), *x = new_field(spec_of(b));
    starmg_solve_result result = {.size = sizeof result};
    ASSERT_FAILS(starmg_solver_solve(create_solver(level.op, how), NULL, b, x, &result),
                 STARMG_ERROR_NOT_CONVERGED, "floor", "singular");
    ck_assert_int_lt(result.iterations[0], how.method == STARMG_BICGSTAB ? 2000 : 200);
}
END_TEST

static const struct {
    starmg_method method;
    double kappa, mu;
    unsigned form;
} supercritical[] = {
    {STARMG_MULTIGRID, 0.25, 0.05, 0},
    {STARMG_MULTIGRID, 0.25, 0.05, STARMG_FORM_NORMAL | STARMG_FORM_SCHUR_ODD},
    {STARMG_BICGSTAB, 0.177, 0.05 / (2 * 0.177), 0},
};

/* Beyond the critical kappa the spectrum surrounds the origin. */
START_TEST(cg_takes_over_beyond_the_critical_kappa)
{
    struct model model = free_model(XYZT(4, 4, 4, 4), supercritical[_i].kappa);
    model.options.type = STARMG_TWISTED_MASS;
    model.options.mu = supercritical[_i].mu;
    if (supercritical[_i].method == STARMG_MULTIGRID)
        model.gauge = generated_links(XYZT(4, 4, 4, 4), 4);
    const struct level level = create_level(&model);
    starmg_solver_options how = small_multigrid(XYZT(2, 2, 2, 2), no_block, 4);
    how.method = supercritical[_i].method;
    const struct solution s =
        assert_solves(create_solver(level.op, how), &level, supercritical[_i].form, 1);
    ck_assert_int_gt(s.result.fallback_iterations, 0);
    ck_assert_int_lt(s.result.iterations[0] - s.result.fallback_iterations, 1000);
}
END_TEST

/* With one poor vector and hardly any smoothing, multigrid is slow. CG on even sites is not. */
static starmg_solver *slow_multigrid(const struct level *level, starmg_inner_precision precision)
{
    starmg_solver_options how = small_multigrid(XYZT(4, 4, 4, 4), no_block, 1);
    how.smoothing[0] = 1;
    how.krylov[0] = 1;
    how.inner_precision = precision;
    return create_solver(level->op, how);
}

START_TEST(cg_takes_over_from_slow_staggered_multigrid)
{
    const struct level level = light_staggered(STARMG_STAGGERED, 0.005);
    const int alone =
        assert_solves(cg_for(&level, STARMG_INNER_DEFAULT), &level, 0, 1).result.iterations[0];
    const struct solution s =
        assert_solves(slow_multigrid(&level, STARMG_INNER_DEFAULT), &level, 0, 1);
    ck_assert_int_gt(s.result.fallback_iterations, 0);
    ck_assert_int_lt(s.result.fallback_iterations, 1.3 * alone);
}
END_TEST

/* Both hop to one parity, which multigrid itself never does here. */
START_TEST(a_shifted_solve_changes_no_bit_of_a_later_fallback)
{
    const struct level level = light_staggered(STARMG_STAGGERED, 0.005);
    starmg_solver *solver = slow_multigrid(&level, STARMG_INNER_SINGLE);
    const struct solution before = assert_solves(solver, &level, 0, 1);
    ck_assert_int_gt(before.result.fallback_iterations, 0);
    const starmg_solve_options shifted = {.form = STARMG_FORM_SCHUR_EVEN, .shift = 1};
    ASSERT_OK(attempt_solve(solver, 1, shifted, random_spinors(level.op, 1, 1), no_guess).status);
    assert_same_bits("x", assert_solves(solver, &level, 0, 1).x, before.x);
}
END_TEST

/* The floor is in units of what rounding x to double precision must leave. */
START_TEST(a_squared_system_reaches_the_rounding_of_its_solution)
{
    struct model model = light_model(XYZT(4, 4, 4, 4));
    model.options.mu = 0.001;
    starmg_operator *op = create_operator(&model);
    starmg_solver *solver =
        create_solver(op, small_multigrid(XYZT(2, 2, 2, 2), XYZT(0, 0, 0, 0), 8));
    const starmg_solve_options options = {
        .form = STARMG_FORM_NORMAL, .tolerance = 1e-18, .criterion = STARMG_RESIDUAL};
    const ref_field b = random_spinors(op, 1, 1);
    const struct solution found = attempt_solve(solver, 4, options, b, (ref_field){0});
    const double floor =
        found.result.true_residual[0] * ref_norm(b) / ref_norm(found.x) / DBL_EPSILON;
    test_label("%.2f", floor);
    ck_assert_double_lt(floor, 0.8);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_ONE_RANK(a_squared_system_reaches_the_rounding_of_its_solution, 1),
        TEST(odd_sites_take_as_long_as_even_ones),
        TEST_ONE_RANK(cg_does_not_crawl_near_the_floor, 4),
        TEST_ONE_RANK(a_singular_operator_stops_early, 2 * METHODS),
        TEST_SAMPLED(cg_takes_over_beyond_the_critical_kappa, COUNT(supercritical), 3),
        TEST_ONE_RANK(cg_takes_over_from_slow_staggered_multigrid, 1),
        TEST_ONE_RANK(a_shifted_solve_changes_no_bit_of_a_later_fallback, 1),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
