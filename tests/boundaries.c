/* Open, Schroedinger-functional and open-SF boundaries in time, against the reference. */
#include "reference/boundaries.h"
#include "support/suite.h"

#include <math.h>

enum { KINDS = 3, OWN_CLOVER = STARMG_TWISTED_CLOVER + 1, VARIANTS };
static const ref_coords dims = {{4, 2, 6, 6}}, block = {{2, 2, 2, 3}};

/* Each kind of boundary for each Wilson type, and for a clover term that the host supplies. */
static struct model bounded_model(int number, starmg_precision precision)
{
    static const char *const names[KINDS] = {"open", "SF", "open-SF"};
    const int kind = next_choice(&number, KINDS), variant = next_choice(&number, VARIANTS);
    const starmg_operator_type type = variant == OWN_CLOVER ? STARMG_TWISTED_CLOVER : variant;
    test_label("%s, %s%s, %s", names[kind], type_name(type),
               variant == OWN_CLOVER ? " with the host's term" : "", precision_name(precision));
    struct model model = random_model(type, precision, dims, 1);
    starmg_operator_options *o = &model.options;
    o->time_boundary = STARMG_TIME_OPEN + kind;
    o->boundary[0] = 0.5;
    o->boundary[2] = -1.2;
    o->boundary[3] = 0;
    o->spread_boundary = 1;
    o->cf = 0.8;
    o->cf_prime = o->time_boundary == STARMG_TIME_OPEN_SF ? 1.3 : 0;
    if (o->time_boundary == STARMG_TIME_OPEN) {
        model.gauge = ref_opened(model.gauge);
    } else {
        o->phi_prime[0] = -M_PI;
        o->phi_prime[1] = M_PI / 3;
    }
    if (o->time_boundary == STARMG_TIME_SF)
        model.gauge = ref_with_boundary_values(model.gauge, 0, (const double[]){-M_PI / 3, 0});
    if (variant == OWN_CLOVER)
        supply_clover(&model, ref_clover_term(random_links(dims, 2), 0.1, 0.2));
    return model;
}

START_TEST(forms)
{
    test_setenv("STARMG_TILE", _i % 2 ? "2x2x3x1" : "");
    const struct model model = bounded_model(_i, _i % PRECISIONS);
    const struct level level = create_level(&model);
    assert_applies(&level, 0, 1);
    assert_applies(&level, STARMG_FORM_DAGGER, 1);
    assert_applies(&level, STARMG_FORM_SCHUR_EVEN, 1);
    assert_applies(&level, STARMG_FORM_SCHUR_ODD | STARMG_FORM_ASYMMETRIC, 1);
}
END_TEST

/* With the default cF a Wilson operator has no site term, and any links will do. */
START_TEST(defaults_on_periodic_links)
{
    struct model model = random_model(_i, STARMG_DOUBLE, XYZT(4, 2, 2, 4), 1);
    model.options.boundary[3] = 0;
    model.options.time_boundary = STARMG_TIME_OPEN;
    const struct level level = create_level(&model);
    assert_applies(&level, 0, 1);
    assert_applies(&level, STARMG_FORM_SCHUR_ODD, 1);
}
END_TEST

/* On unit links, a field that is constant on the inner slices of open time has a closed form. */
START_TEST(a_free_field)
{
    const double kappa = 0.1, cf = 1.4;
    struct model model = free_model(dims, kappa);
    model.options.time_boundary = STARMG_TIME_OPEN;
    model.options.cf = cf;
    const ref_field one = ref_identity(dims, 12), gt = ref_gamma(dims, 3);
    const ref_field expected = ref_sum(one, -8 * kappa, ref_on_slices(1, 4, one));
    ref_add(expected, kappa, ref_on_slices(1, 1, ref_sum(gt, 2 * cf - 1, one)));
    ref_add(expected, -kappa, ref_on_slices(4, 4, ref_sum(gt, 1 - 2 * cf, one)));
    assert_close("M 1", apply_operator(create_operator(&model), 0, one), expected, STARMG_DOUBLE);
}
END_TEST

START_TEST(coarsening)
{
    const struct model model = bounded_model(_i, STARMG_DOUBLE);
    const struct level level = create_level(&model);
    assert_coarsens(&level, random_transfer(level.op, block, 3),
                    plain_or_preconditioned(model.options.type, _i % 2));
}
END_TEST

/* The boundary terms follow kappa, and a solution vanishes where quarks do. */
START_TEST(solves_at_two_masses)
{
    struct model model = bounded_model(_i, STARMG_DOUBLE);
    struct level level = create_level(&model);
    starmg_solver *solver = create_solver(level.op, small_multigrid(block, XYZT(0, 0, 0, 0), 4));
    assert_solves(solver, &level, 0, 1);

    const starmg_mass mass = {sizeof mass, .kappa = 0.09, .mu = -model.options.mu};
    if (model.clover.values) {
        const ref_field one = ref_clover_term(model.gauge, 0, 0);
        model.clover =
            ref_sum(one, mass.kappa / model.options.kappa, ref_sum(model.clover, -1, one));
    }
    model.options.kappa = mass.kappa;
    model.options.mu = mass.mu;
    level = create_level(&model);
    ASSERT_OK(starmg_solver_set_mass(solver, &mass));
    assert_solver_galerkin(solver);

    const int last = dims.at[3] - 1 - (model.options.time_boundary == STARMG_TIME_OPEN);
    const ref_field b = ref_on_slices(1, last, random_spinors(level.op, 1, 3));
    const starmg_solve_options options = {.size = sizeof options, .tolerance = 1e-10};
    const struct solution solution = attempt_solve(solver, 4, options, b, (ref_field){0});
    ASSERT_OK(solution.status);
    assert_residuals(&level, options, b, &solution);
    assert_within("x inside", ref_on_slices(1, last, solution.x), solution.x, 1e-10);
}
END_TEST

/* No hop joins the two ends of time, so a heavy quark's propagator falls all the way to the far
 * one. The hopping series has it to full relative accuracy. */
START_TEST(the_tail_reaches_the_far_boundary)
{
    const ref_coords thin = XYZT(2, 2, 2, 24);
    struct model model = random_model(STARMG_WILSON, STARMG_DOUBLE, thin, 1);
    model.options.kappa = 0.02;
    model.options.boundary[3] = 0;
    model.options.cf = 1.2;
    model.options.time_boundary = STARMG_TIME_OPEN + next_choice(&_i, 2);
    const starmg_solve_options options = {.size = sizeof options,
                                          .criterion = _i ? STARMG_HEAVY_QUARK : STARMG_SLICES};
    const struct level level = create_level(&model);
    const ref_field b = ref_on_slices(1, 1, random_spinors(level.op, 1, 2));
    const ref_field series = ref_copy(b);
    for (int order = 0; order < 60; order++) {
        const size_t mark = ref_mark();
        ref_add(series, 1, ref_sum(b, -1, ref_apply(&level.twin, series)));
        ref_release(mark);
    }
    starmg_solver *solver =
        create_solver(level.op, small_multigrid(XYZT(2, 2, 2, 4), XYZT(0, 0, 0, 0), 4));
    const struct solution solution = attempt_solve(solver, 4, options, b, (ref_field){0});
    ASSERT_OK(solution.status);
    for (int t = 1; t < thin.at[3] - (model.options.time_boundary == STARMG_TIME_OPEN); t++)
        assert_within(test_format("slice %d", t), ref_on_slices(t, t, solution.x),
                      ref_on_slices(t, t, series), 1e-6);
}
END_TEST

static const struct {
    starmg_operator_options options;
    int time;
    const char *words;
} mistakes[] = {
    {{.time_boundary = 4}, 4, "time_boundary"},
    {{.cf = 1.1}, 4, "set time_boundary"},
    {{.cf_prime = 1.1}, 4, "set time_boundary"},
    {{.time_boundary = STARMG_TIME_OPEN, .cf = NAN}, 4, "cf must be finite"},
    {{.time_boundary = STARMG_TIME_OPEN, .phi_prime = {0, 1}}, 4, "phi_prime"},
    {{.time_boundary = STARMG_TIME_SF, .boundary = {0, 0, 0, M_PI}}, 4, "boundary[3]"},
    {{.time_boundary = STARMG_TIME_OPEN}, 3, "4 or more"},
    {{.time_boundary = STARMG_TIME_OPEN, .type = STARMG_STAGGERED}, 4, "no time_boundary"}};

START_TEST(a_mistake)
{
    starmg_operator_options options = mistakes[_i].options;
    options.size = sizeof options;
    options.kappa = is_staggered(options.type) ? 0 : 0.1;
    options.gauge = upload(random_links(XYZT(4, 2, 2, mistakes[_i].time), 1), STARMG_FIELD_LINKS, 0,
                           STARMG_DOUBLE);
    starmg_operator *op;
    ASSERT_FAILS(starmg_operator_create(test_context(), &options, &op), STARMG_ERROR_ARGUMENT,
                 mistakes[_i].words);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {TEST_SAMPLED(forms, KINDS * VARIANTS, 2),
                                 TEST_ONE_RANK(defaults_on_periodic_links, 4),
                                 TEST(a_free_field),
                                 TEST_SAMPLED(coarsening, KINDS * VARIANTS, 4),
                                 TEST_SAMPLED(solves_at_two_masses, KINDS * VARIANTS, 4),
                                 TEST_CASES(the_tail_reaches_the_far_boundary, 4),
                                 TEST_ONE_RANK(a_mistake, COUNT(mistakes))};
    return test_main(argc, argv, tests, COUNT(tests));
}
