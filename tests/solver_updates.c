/* A solver that follows its operator through changes of mass and links. */
#include "support/suite.h"

static const ref_coords dims = {{4, 4, 4, 4}};

static starmg_solver_options three_levels(void)
{
    starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2), XYZT(1, 1, 2, 2), 8);
    options.smoothing[0] = 2;
    options.setup_iterations[0] = 32;
    return options;
}

static struct solution solve_at(starmg_solver *solver, struct model model, starmg_mass mass)
{
    model.options.kappa = mass.kappa;
    model.options.mu = mass.mu;
    model.options.mass = mass.mass;
    struct level level = create_level(&model);
    mass.size = sizeof mass;
    ASSERT_OK(starmg_solver_set_mass(solver, &mass));
    assert_solver_galerkin(solver);
    return assert_solves(solver, &level, 0, 1);
}

START_TEST(masses_come_back_to_the_same_bits)
{
    struct model model = light_model(dims);
    starmg_solver *solver = create_solver(create_operator(&model), three_levels());
    ref_field vectors = solver_part(solver, 1, STARMG_LEVEL_VECTORS);
    struct solution first = solve_at(solver, model, (starmg_mass){.kappa = 1 / 7.5, .mu = 0.01});
    solve_at(solver, model, (starmg_mass){.kappa = 1 / 7.5, .mu = -0.01});
    solve_at(solver, model, (starmg_mass){.kappa = 1 / 7.8});
    struct solution last = solve_at(solver, model, (starmg_mass){.kappa = 1 / 7.5, .mu = 0.01});
    assert_same_solution(&last, &first);
    assert_same_bits("V", solver_part(solver, 1, STARMG_LEVEL_VECTORS), vectors);
}
END_TEST

START_TEST(other_options_keep_the_vectors)
{
    struct model model = light_model(dims);
    struct level level = create_level(&model);
    starmg_solver *solver = create_solver(level.op, three_levels());
    int before = assert_solves(solver, &level, 0, 1).result.iterations[0];
    ref_field vectors = solver_part(solver, 0, STARMG_LEVEL_VECTORS);
    starmg_solver_options options = options_in_use(solver);
    options.smoothing[0] = 8;
    options.inner_precision = STARMG_INNER_HALF;
    ASSERT_OK(starmg_solver_set_options(solver, &options));
    ck_assert_int_lt(assert_solves(solver, &level, 0, 1).result.iterations[0], before / 2);
    assert_within("V", solver_part(solver, 0, STARMG_LEVEL_VECTORS), vectors, 1e-4);
}
END_TEST

START_TEST(a_staggered_mass)
{
    struct model model = usual_model(STARMG_ASQTAD, STARMG_DOUBLE);
    starmg_solver *solver = create_solver(create_operator(&model), usual_solver(STARMG_ASQTAD, _i));
    model.options.mass = 1.5;
    struct level level = create_level(&model);
    ASSERT_OK(starmg_solver_set_mass(solver, &(starmg_mass){sizeof(starmg_mass), .mass = 1.5}));
    assert_solves(solver, &level, 0, 1);
}
END_TEST

static ref_field moved_links(ref_field links, double step, uint64_t seed)
{
    ref_field moved = ref_zero(links.dims, links.rows, links.columns);
    ref_field kicked =
        ref_sum(links, step, ref_random(links.dims, links.rows, links.columns, seed));
    for (int mu = 0; mu < 4; mu++)
        ref_add_layer(moved, mu, 1, ref_unitarised(ref_layer(kicked, mu)));
    return moved;
}

START_TEST(each_update_solves_the_new_operator)
{
    struct model model = light_model(dims);
    starmg_operator *old = create_operator(&model);
    starmg_solver *solver = create_solver(old, three_levels());
    starmg_operator_destroy(old);
    ref_field before = solver_part(solver, 0, STARMG_LEVEL_VECTORS);
    model.gauge = moved_links(model.gauge, 0.1, 1);
    model.options.kappa = 0.13;
    struct level level = create_level(&model);
    ASSERT_OK(starmg_solver_update(solver, level.op, _i));
    assert_solver_galerkin(solver);
    struct solution updated = assert_solves(solver, &level, 0, 1);

    double change = relative_error(solver_part(solver, 0, STARMG_LEVEL_VECTORS), before);
    ck_assert(_i == STARMG_KEEP_VECTORS ? change == 0 : change > 0.01);
    if (_i == STARMG_NEW_VECTORS) {
        struct solution fresh =
            assert_solves(create_solver(level.op, three_levels()), &level, 0, 1);
        assert_same_solution(&updated, &fresh);
    }
    solve_at(solver, model, (starmg_mass){.kappa = 0.12});
}
END_TEST

/* What StarPU holds while a small task runs, and nothing else does. */
static double bytes_held(const starmg_field *probe)
{
    double norm2;
    ASSERT_OK(starmg_context_reset_statistics(test_context()));
    ASSERT_OK(starmg_field_norm2(probe, &norm2));
    return (double)test_statistics().peak_bytes;
}

START_TEST(fifty_refreshes_keep_up_with_a_fresh_setup)
{
    struct model model = light_model(dims);
    starmg_operator *op = create_operator(&model);
    starmg_field *probe = random_spinor_field(op, 1, 1);
    starmg_solver *solver = create_solver(op, three_levels());
    double early = 0;
    for (int step = 0; step < 50; step++) {
        model.gauge = moved_links(model.gauge, 0.02, step);
        starmg_operator_options options = uploaded_options(&model);
        starmg_operator_destroy(op);
        ASSERT_OK(starmg_operator_create(test_context(), &options, &op));
        starmg_field_destroy((starmg_field *)options.gauge);
        ASSERT_OK(starmg_solver_update(solver, op, STARMG_KEEP_VECTORS));
        ASSERT_OK(starmg_solver_update(solver, NULL, STARMG_REFRESH_VECTORS));
        early = step == 5 ? bytes_held(probe) : early;
    }
    ck_assert_double_le(bytes_held(probe), 1.25 * early);
    assert_solver_galerkin(solver);
    struct level level = create_level(&model);
    int followed = assert_solves(solver, &level, 0, 1).result.iterations[0];
    int fresh = assert_solves(create_solver(op, three_levels()), &level, 0, 1).result.iterations[0];
    test_label("%d iterations against %d", followed, fresh);
    ck_assert_double_le(followed, 1.2 * fresh);
}
END_TEST

START_TEST(a_hundred_solvers_leave_nothing_behind)
{
    struct model model = random_model(STARMG_CLOVER, STARMG_DOUBLE, XYZT(2, 2, 4, 4), 1);
    starmg_operator *op = create_operator(&model);
    starmg_field *b = random_spinor_field(op, 1, 1), *x = new_field(spec_of(b));
    starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2), XYZT(0, 0, 0, 0), 2);
    starmg_solve_options rough = {.size = sizeof rough, .tolerance = 1e-2};
    options.setup_iterations[0] = 2;
    double early = 0;
    for (int cycle = 0; cycle < 100; cycle++) {
        options.method = cycle % 3;
        starmg_solver *solver = create_solver(op, options);
        ASSERT_OK(starmg_solver_solve(solver, &rough, b, x, NULL));
        starmg_solver_destroy(solver);
        early = cycle == 9 ? bytes_held(b) : early;
    }
    ck_assert_double_le(bytes_held(b), 1.25 * early);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST(masses_come_back_to_the_same_bits),
        TEST_ONE_RANK(other_options_keep_the_vectors, 1),
        TEST_ONE_RANK(a_staggered_mass, STARMG_CG + 1),
        TEST_SAMPLED(each_update_solves_the_new_operator, STARMG_NEW_VECTORS + 1, 3),
        TEST_ONE_RANK(fifty_refreshes_keep_up_with_a_fresh_setup, 1),
        TEST_ONE_RANK(a_hundred_solvers_leave_nothing_behind, 1),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
