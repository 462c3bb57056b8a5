/* Heavy quarks, whose propagators fall by far more than the tolerance of a solve. The hopping
 * series adds no large terms that cancel, so it gives their tails to full relative accuracy. */
#include "support/suite.h"

#include "tests/reference/boundaries.h"

#include <math.h>

enum { METHODS = STARMG_CG + 1 };

static const ref_coords no_block;
static const ref_field no_guess;

/* M^-1 b = sum over n of (-A^-1 H)^n A^-1 b */
static ref_field hopping_series(const ref_stencil *m, ref_field b, int orders)
{
    const ref_field inverse = ref_inverse(m->site);
    const ref_field term = ref_product(inverse, b), sum = ref_copy(term);
    ref_stencil hops = *m;
    hops.site = ref_scaled(0, m->site);
    for (int order = 0; order < orders; order++) {
        const size_t mark = ref_mark();
        const ref_field next = ref_product(inverse, ref_apply(&hops, term));
        for (size_t k = 0; k < ref_length(term); k++)
            term.values[k] = -next.values[k];
        ref_add(sum, 1, term);
        ref_release(mark);
    }
    return sum;
}

static ref_field point_source(ref_coords dims, int rows)
{
    const ref_field b = ref_zero(dims, rows, 1);
    *ref_entry(b, 0, 0, 0) = 1;
    return b;
}

static double largest_entry(ref_field f)
{
    double largest = 0;
    for (size_t k = 0; k < ref_length(f); k++)
        largest = fmax(largest, cabs(f.values[k]));
    return largest;
}

/* The largest relative error of a time slice of a column. */
static double slice_error(ref_field x, ref_field exact)
{
    double worst = 0;
    for (int t = 0; t < x.dims.at[3]; t++)
        for (int j = 0; j < x.columns; j++) {
            const size_t mark = ref_mark();
            const ref_field found = ref_on_slices(t, t, ref_submatrix(x, 0, j, x.rows, 1));
            const ref_field wanted = ref_on_slices(t, t, ref_submatrix(exact, 0, j, x.rows, 1));
            const double scale = 1 / largest_entry(wanted);
            const double error =
                relative_error(ref_scaled(scale, found), ref_scaled(scale, wanted));
            worst = error <= worst ? worst : isnan(error) ? INFINITY : error;
            ref_release(mark);
        }
    return worst;
}

static starmg_solver *solver_for(const struct level *level, starmg_method method)
{
    starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 4), no_block, 4);
    options.method = method;
    options.allow_truncation = 1;
    return create_solver(level->op, options);
}

static struct solution solved(const struct level *level, starmg_solver *solver,
                              starmg_solve_options options, ref_field b)
{
    const struct solution s = attempt_solve(solver, level->info.spins, options, b, no_guess);
    ASSERT_OK(s.status);
    assert_residuals(level, options, b, &s);
    return s;
}

static struct level heavy_level(starmg_operator_type type, ref_coords dims)
{
    struct model model = random_model(type, STARMG_DOUBLE, dims, 1);
    model.options.kappa /= 4;
    model.options.mass *= 40;
    return create_level(&model);
}

START_TEST(a_heavy_clover_quark_on_a_thermalised_field)
{
    struct model model = blank_model(STARMG_CLOVER, STARMG_DOUBLE);
    use_thin_links(&model, generated_links(XYZT(4, 4, 4, 64), 4));
    model.options.kappa = 0.08;
    model.options.csw = 1.7;
    model.options.boundary[3] = M_PI;
    const struct level level = create_level(&model);
    const ref_field b = point_source(model.gauge.dims, 12);
    const ref_field exact = hopping_series(&level.twin, b, 100);
    ck_assert_double_lt(ref_norm(ref_on_slices(32, 32, exact)), 1e-20);
    for (starmg_method method = 0; method <= STARMG_CG; method++) {
        const struct solution s =
            solved(&level, solver_for(&level, method), (starmg_solve_options){0}, b);
        ck_assert_double_lt(slice_error(s.x, exact), 1e-6);
    }
}
END_TEST

static const starmg_operator_type types[] = {STARMG_TWISTED_CLOVER, STARMG_STAGGERED, STARMG_HISQ};

/* The sources of the batch differ in their size and their slice. */
START_TEST(every_method_reaches_the_tail)
{
    const starmg_operator_type type = types[next_choice(&_i, COUNT(types))];
    test_label("%s, %s", type_name(type), method_name(_i));
    const struct level level = heavy_level(type, XYZT(2, 2, 2, 64));
    const ref_field noise = random_spinors(level.op, 1, 1), b = ref_zero(noise.dims, noise.rows, 2);
    ref_add_submatrix(b, 0, 0, 1, point_source(b.dims, b.rows));
    ref_add_submatrix(b, 0, 1, 1e-40, ref_on_slices(21, 21, noise));
    const ref_field exact = hopping_series(&level.twin, b, 80);
    starmg_solver *solver = solver_for(&level, _i);

    const struct solution s = solved(&level, solver, (starmg_solve_options){0}, b);
    ck_assert_double_lt(slice_error(s.x, exact), 1e-6);
    ck_assert_double_le(fmax(s.result.tail_residual[0], s.result.tail_residual[1]), 1e-8);

    const struct solution plain =
        solved(&level, solver, (starmg_solve_options){.criterion = STARMG_RESIDUAL}, b);
    ck_assert_double_gt(slice_error(plain.x, exact), 1e-3);
    ck_assert_int_lt(plain.result.iterations[0], s.result.iterations[0]);
}
END_TEST

/* With b on one parity alone, the asymmetric Schur system has M^-1 b on that parity as its
 * solution. */
START_TEST(the_tail_of_a_schur_system)
{
    const int parity = next_choice(&_i, 2);
    const struct level level = heavy_level(STARMG_CLOVER, XYZT(2, 2, 2, 48));
    const ref_field b = ref_on_parity(parity, ref_on_slices(0, 0, random_spinors(level.op, 1, 1)));
    const starmg_solve_options options = {
        .form = STARMG_FORM_ASYMMETRIC | (parity ? STARMG_FORM_SCHUR_ODD : STARMG_FORM_SCHUR_EVEN),
        .criterion = _i ? STARMG_HEAVY_QUARK : STARMG_SLICES};
    const struct solution s = solved(&level, solver_for(&level, STARMG_MULTIGRID), options, b);
    ck_assert_double_lt(slice_error(s.x, ref_on_parity(parity, hopping_series(&level.twin, b, 70))),
                        1e-6);
}
END_TEST

START_TEST(a_tail_too_small_to_square)
{
    struct model model = random_model(STARMG_WILSON, STARMG_DOUBLE, XYZT(2, 2, 2, 96), 1);
    model.options.kappa = 2e-5;
    const struct level level = create_level(&model);
    const ref_field b = point_source(model.gauge.dims, 12);
    const ref_field exact = hopping_series(&level.twin, b, 56);
    ck_assert_double_lt(largest_entry(ref_on_slices(48, 48, exact)), 1e-180);
    const struct solution s = solved(&level, solver_for(&level, _i), (starmg_solve_options){0}, b);
    ck_assert_double_lt(slice_error(s.x, exact), 1e-6);
}
END_TEST

/* (F + shift)^-1 b = sum over n of (-F / shift)^n b / shift */
START_TEST(a_large_shift_makes_a_steep_tail)
{
    const starmg_operator_type type = _i ? STARMG_STAGGERED : STARMG_WILSON;
    const struct model model = random_model(type, STARMG_DOUBLE, XYZT(2, 2, 2, 48), 1);
    const struct level level = create_level(&model);
    const starmg_solve_options options = {.form = STARMG_FORM_NORMAL, .shift = 1e6};
    const ref_field b = point_source(model.gauge.dims, _i ? 3 : 12), exact = ref_scaled(0, b);
    ref_field term = ref_scaled(1 / options.shift, b);
    for (int order = 0; order < 30; order++) {
        ref_add(exact, 1, term);
        term = ref_scaled(-1 / options.shift, expected_applied(&level.twin, options.form, term));
    }
    const struct solution s = solved(&level, solver_for(&level, STARMG_CG), options, b);
    ck_assert_double_lt(slice_error(s.x, exact), 1e-6);
}
END_TEST

static double site_norm(ref_field f, size_t site)
{
    double sum = 0;
    for (int row = 0; row < f.rows; row++)
        sum = hypot(sum, cabs(*ref_entry(f, site, row, 0)));
    return sum;
}

/* A screening correlator: the sum of |x|^2 over each slice across a long spatial axis. */
START_TEST(the_default_reaches_a_tail_in_space)
{
    ref_coords dims = XYZT(2, 2, 2, 4);
    dims.at[_i] = 48;
    const struct level level = heavy_level(STARMG_CLOVER, dims);
    const ref_field b = point_source(dims, 12), exact = hopping_series(&level.twin, b, 70);
    const struct solution s = solved(&level, solver_for(&level, _i), (starmg_solve_options){0}, b);
    double found[48] = {0}, wanted[48] = {0};
    for (size_t site = 0; site < ref_volume(dims); site++) {
        found[ref_position(dims, site).at[_i]] += pow(site_norm(s.x, site), 2);
        wanted[ref_position(dims, site).at[_i]] += pow(site_norm(exact, site), 2);
    }
    ck_assert_double_lt(wanted[24], 1e-30);
    for (int k = 0; k < 48; k++)
        ck_assert_double_eq_tol(found[k] / wanted[k], 1, 1e-6);
}
END_TEST

START_TEST(the_heavy_quark_residual_follows_every_axis)
{
    const ref_coords dims = XYZT(48, 2, 2, 4);
    const struct level level = heavy_level(STARMG_CLOVER, dims);
    const ref_field b = point_source(dims, 12), exact = hopping_series(&level.twin, b, 70);
    const starmg_solve_options options = {.criterion = STARMG_HEAVY_QUARK, .tail_tolerance = 1e-9};
    const struct solution s = solved(&level, solver_for(&level, _i), options, b);
    const ref_field error = ref_sum(s.x, -1, exact);
    const ref_field r = ref_sum(b, -1, ref_apply(&level.twin, s.x));
    double squares = 0;
    for (size_t site = 0; site < ref_volume(dims); site++) {
        ck_assert_double_lt(site_norm(error, site), 1e-6 * site_norm(exact, site));
        squares += pow(site_norm(r, site) / site_norm(s.x, site), 2);
    }
    const double residual = sqrt(squares / (double)ref_volume(dims));
    ck_assert_double_le(s.result.tail_residual[0], 1e-9);
    ck_assert_double_eq_tol(s.result.tail_residual[0], residual, 1e-3 * residual + 1e-15);
}
END_TEST

/* The second source is a point, but the quark is light. */
START_TEST(ordinary_solves_take_no_further_iteration)
{
    const struct model model = light_model(XYZT(4, 4, 4, 8));
    const struct level level = create_level(&model);
    const ref_field b = random_spinors(level.op, 2, 1);
    ref_add_submatrix(b, 0, 1, -1, ref_submatrix(b, 0, 1, 12, 1));
    *ref_entry(b, 0, 0, 1) = 1;
    starmg_solver *solver = solver_for(&level, _i);
    const struct solution s = solved(&level, solver, (starmg_solve_options){0}, b);
    const struct solution plain =
        solved(&level, solver, (starmg_solve_options){.criterion = STARMG_RESIDUAL}, b);
    assert_same_solution(&s, &plain);
    ck_assert_double_gt(s.result.tail_residual[1], 0);
}
END_TEST

START_TEST(a_tail_that_is_not_reached_is_an_error)
{
    const struct level level = heavy_level(STARMG_WILSON, XYZT(2, 2, 2, 64));
    starmg_solver *solver = solver_for(&level, STARMG_BICGSTAB);
    const ref_field point = point_source(XYZT(2, 2, 2, 64), 12);
    starmg_solve_options options = {.size = sizeof options, .criterion = STARMG_RESIDUAL};
    options.max_iterations = solved(&level, solver, options, point).result.iterations[0] + 1;
    starmg_field *b = upload_spinors(point, 4, STARMG_DOUBLE), *x = new_field(spec_of(b));

    options.criterion = STARMG_SLICES;
    ASSERT_FAILS(starmg_solver_solve(solver, &options, b, x, NULL), STARMG_ERROR_NOT_CONVERGED,
                 "slice residual", "allow more");
    options.max_iterations = 0;
    options.criterion = STARMG_HEAVY_QUARK;
    options.tail_tolerance = 1e-20;
    ASSERT_FAILS(starmg_solver_solve(solver, &options, b, x, NULL), STARMG_ERROR_NOT_CONVERGED,
                 "heavy-quark residual", "floor");
    options.tail_tolerance = NAN;
    ASSERT_FAILS(starmg_solver_solve(solver, &options, b, x, NULL), STARMG_ERROR_ARGUMENT,
                 "tail tolerance");
    options.tail_tolerance = 0;
    options.criterion = 3;
    ASSERT_FAILS(starmg_solver_solve(solver, &options, b, x, NULL), STARMG_ERROR_ARGUMENT,
                 "criterion");
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_ONE_RANK(a_heavy_clover_quark_on_a_thermalised_field, 1),
        TEST_SAMPLED(every_method_reaches_the_tail, COUNT(types) * METHODS, 4),
        TEST_SAMPLED(the_tail_of_a_schur_system, 4, 3),
        TEST_ONE_RANK(a_tail_too_small_to_square, METHODS),
        TEST_ONE_RANK(a_large_shift_makes_a_steep_tail, 2),
        TEST_SAMPLED(the_default_reaches_a_tail_in_space, METHODS, 3),
        TEST_SAMPLED(the_heavy_quark_residual_follows_every_axis, METHODS, 3),
        TEST_ONE_RANK(ordinary_solves_take_no_further_iteration, METHODS),
        TEST(a_tail_that_is_not_reached_is_an_error),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
