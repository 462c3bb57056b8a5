/* Links that already hold signs, phases or boundary values do not silently give another operator,
 * and links that hold none are not refused. */
#include "reference/boundaries.h"
#include "support/suite.h"

#include <math.h>

static const ref_coords dims = {{4, 6, 2, 4}};

static ref_field su3_links(void)
{
    starmg_field *gauge =
        new_field(spec_like(ref_zero(dims, 12, 3), STARMG_FIELD_LINKS, 0, STARMG_DOUBLE));
    ASSERT_OK(starmg_field_randomise(gauge, 1));
    return download(gauge);
}

/* Each link times a phase that is uniform within +-width. */
static ref_field with_random_phases(ref_field links, double width, uint64_t seed)
{
    ref_field phased = ref_copy(links);
    for (size_t link = 0; link < ref_length(links) / 9; link++) {
        const double complex phase = cexp(I * width * (2 * ref_uniform(&seed) - 1));
        for (size_t k = 9 * link; k < 9 * link + 9; k++)
            phased.values[k] *= phase;
    }
    return phased;
}

/* Periodic along every axis. */
static struct model model_on(ref_field links, starmg_operator_type type)
{
    struct model model = random_model(type, STARMG_DOUBLE, links.dims, 1);
    use_thin_links(&model, links);
    model.options.boundary[3] = 0;
    return model;
}

/* The links pass through a field of that precision. */
static starmg_status try_create(const struct model *model, starmg_precision precision)
{
    starmg_operator_options options = model->options;
    options.gauge = upload(model->gauge, STARMG_FIELD_LINKS, 0, precision);
    starmg_operator *op;
    return starmg_operator_create(test_context(), &options, &op);
}

static void assert_used_as_given(struct model model)
{
    model.options.links_as_given = 1;
    const struct level level = create_level(&model);
    assert_applies(&level, 0, 1);
}

static starmg_gauge_info measured(ref_field links)
{
    starmg_gauge_info info = {.size = sizeof info};
    ASSERT_OK(starmg_gauge_measure(upload(links, STARMG_FIELD_LINKS, 0, STARMG_DOUBLE), &info));
    return info;
}

START_TEST(an_angle_twice)
{
    int number = _i;
    const int axis = next_choice(&number, 4), held_spread = next_choice(&number, 2),
              is_sign = next_choice(&number, 2);
    const starmg_precision precision = _i / 3 % PRECISIONS;
    test_label("%s along %c, %s, %s", is_sign ? "pi" : "0.5", "xyzt"[axis],
               held_spread ? "spread" : "on the boundary", precision_name(precision));
    test_setenv("STARMG_TILE", _i % 5 ? "" : "1x3x1x2");
    double theta[4] = {0};
    theta[axis] = is_sign ? M_PI : 0.5;
    const ref_field plain = ref_scaled(_i % 2 ? 1 : 0.4, su3_links());
    struct model model = model_on(held_spread ? ref_with_spread_boundary(plain, theta)
                                              : ref_with_boundary(plain, 1, theta),
                                  _i % 3 ? STARMG_CLOVER : STARMG_STAGGERED);
    const starmg_gauge_info info = measured(model.gauge);
    for (int mu = 0; mu < 4; mu++)
        ck_assert_double_eq(info.folded_boundary[mu], is_sign ? theta[mu] : 0);
    ck_assert(info.sign_folded == (is_sign && axis == 3) && !info.open && !info.staggered_phases);

    model.options.boundary[(axis + 1) % 4] = theta[axis];
    ASSERT_OK(try_create(&model, precision));
    model.options.boundary[axis] = theta[axis];
    model.options.spread_boundary = _i % 3 == 1;
    ASSERT_FAILS(try_create(&model, precision), STARMG_ERROR_ARGUMENT,
                 is_sign ? "antiperiodic sign" : "boundary phase",
                 test_format("boundary[%d]", axis), "links_as_given");
    assert_used_as_given(model);
}
END_TEST

/* Such as an imaginary chemical potential, with antiperiodic time on top. */
START_TEST(another_angle_is_legal)
{
    struct model model =
        model_on(ref_with_boundary(su3_links(), 1, (const double[]){0, 0, 0, 0.5}), STARMG_WILSON);
    model.options.boundary[3] = M_PI;
    ASSERT_OK(try_create(&model, STARMG_DOUBLE));
}
END_TEST

START_TEST(a_sign_among_scattered_determinants)
{
    struct model model = model_on(with_random_phases(su3_links(), 0.1, 1), STARMG_WILSON);
    model.options.boundary[3] = M_PI;
    ASSERT_OK(try_create(&model, STARMG_DOUBLE));
    model.gauge = ref_with_boundary(model.gauge, 1, model.options.boundary);
    ASSERT_FAILS(try_create(&model, STARMG_DOUBLE), STARMG_ERROR_ARGUMENT, "antiperiodic sign");
}
END_TEST

/* The textbook convention, in which eta_x = 1 and eta_t counts all three other axes. */
static ref_field with_other_staggered_phases(ref_field links)
{
    ref_field phased = ref_copy(links);
    for (size_t site = 0; site < ref_volume(dims); site++)
        for (int row = 0; row < 12; row++)
            for (int nu = 0; nu < row / 3; nu++)
                for (int column = 0; column < 3; column++)
                    *ref_entry(phased, site, row, column) *=
                        ref_position(dims, site).at[nu] % 2 ? -1 : 1;
    return phased;
}

START_TEST(staggered_phases)
{
    const ref_field plain = _i % 3 ? su3_links() : free_model(dims, 0.1).gauge;
    const ref_field phased =
        _i % 2 ? with_other_staggered_phases(plain) : ref_with_staggered_phases(plain);
    const struct model model =
        model_on(ref_with_boundary(phased, 1, (const double[]){0, 0, 0, M_PI}), _i);
    test_label("%s", type_name(_i));
    ck_assert(measured(model.gauge).staggered_phases);
    ASSERT_FAILS(try_create(&model, _i % PRECISIONS), STARMG_ERROR_ARGUMENT, "staggered phases",
                 "rephase(OFF)");
    if (!has_long_links(_i))
        assert_used_as_given(model);
}
END_TEST

/* Unit links, their negatives, and random ones in U(3), down to the smallest lattices. */
START_TEST(links_that_hold_nothing)
{
    const ref_coords lattices[] = {dims, XYZT(2, 2, 2, 2), XYZT(1, 1, 2, 2), XYZT(3, 1, 5, 2)};
    const ref_field unit = free_model(lattices[_i], 0.1).gauge;
    for (int seed = 0; seed < 20; seed++) {
        const ref_field links = seed == 0             ? unit
                                : seed == 1 && _i < 2 ? ref_scaled(-1, unit)
                                                      : with_random_phases(unit, M_PI, seed);
        struct model model = model_on(links, STARMG_WILSON);
        for (int mu = 0; mu < 4; mu++)
            model.options.boundary[mu] = M_PI;
        ASSERT_OK(try_create(&model, STARMG_DOUBLE));
    }
}
END_TEST

START_TEST(open_links)
{
    struct model model = model_on(ref_opened(su3_links()), _i);
    const starmg_gauge_info info = measured(model.gauge);
    ck_assert(info.open && !info.sign_folded && !info.staggered_phases);
    if (is_staggered(_i)) {
        ASSERT_OK(try_create(&model, STARMG_DOUBLE));
        return;
    }
    ASSERT_FAILS(try_create(&model, _i % PRECISIONS), STARMG_ERROR_ARGUMENT, "links are open",
                 "STARMG_TIME_OPEN", "links_as_given");
    assert_used_as_given(model);
    model.options.time_boundary = STARMG_TIME_OPEN_SF;
    ASSERT_FAILS(try_create(&model, STARMG_DOUBLE), STARMG_ERROR_ARGUMENT, "links are open");
}
END_TEST

START_TEST(links_of_a_schroedinger_functional)
{
    struct model model =
        model_on(ref_with_boundary_values(su3_links(), 0, (const double[]){_i, 0}), STARMG_CLOVER);
    ASSERT_FAILS(try_create(&model, STARMG_DOUBLE), STARMG_ERROR_ARGUMENT, "STARMG_TIME_SF");
    model.options.time_boundary = STARMG_TIME_SF;
    ASSERT_OK(try_create(&model, STARMG_DOUBLE));
    model.gauge = ref_with_spread_boundary(model.gauge, (const double[]){0, 0.5, 0, 0});
    ASSERT_FAILS(try_create(&model, STARMG_DOUBLE), STARMG_ERROR_ARGUMENT, "unset_ud_phase");
}
END_TEST

START_TEST(fat_links_without_long_ones)
{
    struct model model = random_model(STARMG_ASQTAD + _i, STARMG_DOUBLE, dims, 1);
    model.long_links = (ref_field){0};
    const starmg_operator_options options = uploaded_options(&model);
    starmg_operator *op;
    ASSERT_FAILS(starmg_operator_create(test_context(), &options, &op), STARMG_ERROR_ARGUMENT,
                 "Naik", "STARMG_STAGGERED");
    model.options.type = STARMG_STAGGERED;
    const struct level level = create_level(&model);
    assert_applies(&level, 0, 1);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {TEST_SAMPLED(an_angle_twice, 16, 3),
                                 TEST_ONE_RANK(another_angle_is_legal, 1),
                                 TEST(a_sign_among_scattered_determinants),
                                 TEST_SAMPLED(staggered_phases, FINE_TYPES, 2),
                                 TEST_ONE_RANK(links_that_hold_nothing, 4),
                                 TEST_SAMPLED(open_links, FINE_TYPES, 2),
                                 TEST_CASES(links_of_a_schroedinger_functional, 2),
                                 TEST_ONE_RANK(fat_links_without_long_ones, 2)};
    return test_main(argc, argv, tests, COUNT(tests));
}
