/* X and Y of both graphs against the reference, for every operator, precision and option. */
#include "support/suite.h"

enum { VECTORS = 5 };

static void assert_model_coarsens(const struct model *model, ref_coords block,
                                  starmg_coarsen_options options)
{
    label_coarsening(model, options.coarsening);
    struct level fine = create_level(model);
    assert_coarsens(&fine, random_transfer(fine.op, block, VECTORS), options);
}

static void assert_usual_block_coarsens(const struct model *model, starmg_coarsen_options options)
{
    assert_model_coarsens(model, usual_block(model->options.type), options);
}

START_TEST(every_operator_and_precision)
{
    starmg_precision precision = next_choice(&_i, PRECISIONS);
    starmg_operator_type type = next_choice(&_i, OPERATOR_TYPES);
    struct model model = usual_model(type, precision);
    assert_usual_block_coarsens(&model, plain_or_preconditioned(type, _i));
}
END_TEST

/* The mass follows the links, and the clover term does not, so that A and K stay well conditioned.
 */
static void scale_links(struct model *model, double factor)
{
    ref_field *const links[] = {&model->gauge, &model->fat_links, &model->long_links, &model->y};
    if (has_clover(model->options.type))
        supply_clover(model, ref_clover_term(model->gauge, 0.13, 0.13));
    for (int i = 0; i < COUNT(links); i++)
        if (links[i]->values)
            *links[i] = ref_scaled(factor, *links[i]);
    model->options.mass *= factor;
}

static const starmg_operator_type families[] = {STARMG_TWISTED_CLOVER, STARMG_ASQTAD,
                                                STARMG_COARSE};

START_TEST(scaled_links)
{
    starmg_precision precision = next_choice(&_i, PRECISIONS);
    double factor = next_choice(&_i, 2) ? 1e3 : 1e-3;
    starmg_operator_type type = families[next_choice(&_i, COUNT(families))];
    ref_coords dims = has_long_links(type) ? XYZT(4, 4, 4, 8) : usual_dims(type);
    struct model model = random_model(type, precision, dims, 2);
    test_label("by %g", factor);
    scale_links(&model, factor);
    assert_usual_block_coarsens(&model, plain_or_preconditioned(type, _i));
}
END_TEST

START_TEST(mu_factor)
{
    const starmg_operator_type types[] = {STARMG_TWISTED_MASS, STARMG_TWISTED_CLOVER,
                                          STARMG_COARSE};
    starmg_operator_type type = types[next_choice(&_i, COUNT(types))];
    struct model model = usual_model(type, next_choice(&_i, 2));
    model.options.mu = -0.3;
    starmg_coarsen_options options = plain_or_preconditioned(type, _i);
    options.mu_factor = 2.5;
    assert_usual_block_coarsens(&model, options);
}
END_TEST

START_TEST(inverse_on_the_fly)
{
    starmg_precision precision = next_choice(&_i, PRECISIONS);
    struct model model = usual_model(_i ? STARMG_TWISTED_CLOVER : STARMG_CLOVER, precision);
    model.options.inverse_on_the_fly = 1;
    assert_usual_block_coarsens(&model, plain_or_preconditioned(model.options.type, true));
}
END_TEST

START_TEST(anisotropy)
{
    struct model model = usual_model(STARMG_TWISTED_CLOVER, next_choice(&_i, 2));
    model.options.anisotropy = 0.6;
    model.options.csw_time = 0.7;
    assert_usual_block_coarsens(&model, plain_or_preconditioned(model.options.type, _i));
}
END_TEST

/* Hermitian, with eigenvalues near +1 and -1: Cholesky can factor only its square. */
static ref_field indefinite_clover(ref_coords dims)
{
    ref_field clover = ref_zero(dims, 12, 6);
    for (int chirality = 0; chirality < 2; chirality++) {
        ref_field noise = ref_random(dims, 6, 6, chirality);
        ref_add_layer(clover, chirality, 1, ref_gamma5(dims, 6));
        ref_add_layer(clover, chirality, 0.08, ref_sum(noise, 1, ref_adjoint(noise)));
    }
    return clover;
}

START_TEST(supplied_clover)
{
    starmg_operator_type type = next_choice(&_i, 2) ? STARMG_TWISTED_CLOVER : STARMG_CLOVER;
    struct model model = usual_model(type, next_choice(&_i, 2));
    supply_clover(&model, indefinite_clover(usual_dims(type)));
    model.options.inverse_on_the_fly = _i == 2;
    assert_usual_block_coarsens(&model, plain_or_preconditioned(type, _i > 0));
}
END_TEST

START_TEST(thin_links_with_boundary_phases)
{
    starmg_operator_type type = next_choice(&_i, FINE_TYPES);
    ref_coords dims = XYZT(4, 6, 4, 4);
    struct model model = random_model(type, _i, dims, 3);
    use_thin_links(&model, random_links(dims, 4));
    for (int axis = 0; axis < 4; axis++)
        model.options.boundary[axis] = 0.7 * axis - 1;
    model.options.u0 = type == STARMG_ASQTAD ? 0.86 : 0;
    assert_model_coarsens(&model, XYZT(4, 3, 4, 4), plain_or_preconditioned(type, false));
}
END_TEST

START_TEST(supplied_staggered_links)
{
    struct model model = blank_model(STARMG_STAGGERED, STARMG_DOUBLE);
    model.fat_links = random_links(usual_dims(STARMG_STAGGERED), 5);
    model.options.mass = 0.05;
    assert_usual_block_coarsens(&model, plain_or_preconditioned(STARMG_STAGGERED, _i));
}
END_TEST

START_TEST(truncation_drops_only_short_axes)
{
    static const struct {
        ref_coords block;
        bool kahler_dirac;
    } rows[] = {
        {{{2, 2, 2, 2}}, false}, {{{2, 2, 2, 2}}, true},  {{{2, 3, 4, 4}}, false},
        {{{4, 2, 4, 2}}, true},  {{{4, 6, 1, 4}}, false}, {{{4, 3, 4, 4}}, false},
    };
    struct model model = random_model(STARMG_HISQ, STARMG_DOUBLE, XYZT(4, 6, 4, 8), 6);
    starmg_coarsen_options options = plain_or_preconditioned(STARMG_HISQ, rows[_i].kahler_dirac);
    options.allow_truncation = 1;
    test_label("aggregates %s", test_extents(rows[_i].block));
    assert_model_coarsens(&model, rows[_i].block, options);
}
END_TEST

/* Sizes with kernels of their own, and their neighbours. */
static const struct {
    starmg_operator_type type;
    starmg_precision precision;
    bool preconditioned;
    ref_coords dims;
    ref_coords block;
    int vectors;
} sizes[] = {
    {STARMG_CLOVER, STARMG_SINGLE, false, {{8, 4, 4, 12}}, {{4, 4, 4, 4}}, 24},
    {STARMG_CLOVER, STARMG_SINGLE, true, {{4, 8, 4, 4}}, {{4, 4, 4, 4}}, 24},
    {STARMG_CLOVER, STARMG_HALF, false, {{4, 4, 8, 4}}, {{4, 4, 4, 4}}, 24},
    {STARMG_TWISTED_CLOVER, STARMG_DOUBLE, false, {{4, 4, 4, 8}}, {{2, 4, 4, 4}}, 24},
    {STARMG_WILSON, STARMG_SINGLE, false, {{8, 4, 4, 4}}, {{4, 4, 4, 4}}, 32},
    {STARMG_CLOVER, STARMG_HALF, true, {{4, 2, 6, 4}}, {{4, 2, 3, 2}}, 32},
    {STARMG_TWISTED_MASS, STARMG_SINGLE, true, {{6, 3, 3, 4}}, {{3, 3, 3, 4}}, 20},
    {STARMG_CLOVER, STARMG_SINGLE, false, {{6, 2, 2, 4}}, {{2, 2, 2, 2}}, 1},
    {STARMG_CLOVER, STARMG_SINGLE, false, {{6, 2, 2, 4}}, {{2, 2, 2, 2}}, 33},
    {STARMG_CLOVER, STARMG_SINGLE, true, {{2, 6, 2, 4}}, {{2, 2, 2, 4}}, 64},
    {STARMG_CLOVER, STARMG_SINGLE, false, {{2, 2, 6, 2}}, {{2, 2, 2, 2}}, 96},
    {STARMG_STAGGERED, STARMG_SINGLE, false, {{4, 2, 2, 6}}, {{2, 2, 2, 2}}, 24},
    {STARMG_HISQ, STARMG_SINGLE, true, {{4, 4, 4, 8}}, {{4, 4, 4, 4}}, 64},
    {STARMG_ASQTAD, STARMG_SINGLE, false, {{8, 4, 4, 4}}, {{4, 4, 4, 4}}, 96},
};

START_TEST(production_sizes)
{
    struct model model = random_model(sizes[_i].type, sizes[_i].precision, sizes[_i].dims, 7);
    starmg_coarsen_options options =
        plain_or_preconditioned(sizes[_i].type, sizes[_i].preconditioned);
    label_coarsening(&model, options.coarsening);
    test_label("N = %d", sizes[_i].vectors);
    struct level fine = create_level(&model);
    assert_coarsens(&fine, random_transfer(fine.op, sizes[_i].block, sizes[_i].vectors), options);
}
END_TEST

/* A GPU has kernels for this N alone. */
START_TEST(wilson_types_of_the_usual_size)
{
    const starmg_operator_type types[] = {STARMG_WILSON, STARMG_TWISTED_MASS, STARMG_TWISTED_CLOVER,
                                          STARMG_CLOVER_DOUBLET};
    const ref_coords lattices[] = {{{8, 4, 4, 4}}, {{4, 8, 4, 4}}, {{4, 4, 8, 4}}, {{4, 4, 4, 8}}};
    int row = next_choice(&_i, COUNT(types));
    struct model model = random_model(types[row], next_choice(&_i, 2) ? STARMG_HALF : STARMG_SINGLE,
                                      lattices[row], 11);
    starmg_coarsen_options options = plain_or_preconditioned(types[row], _i == 1);
    if (_i == 2 && types[row] != STARMG_WILSON)
        model.options.odd_shift = 0.2;
    label_coarsening(&model, options.coarsening);
    struct level fine = create_level(&model);
    assert_coarsens(&fine, random_transfer(fine.op, XYZT(4, 4, 4, 4), 24), options);
}
END_TEST

/* An aggregate's first sites then say nothing about the size of its later ones. */
START_TEST(vectors_that_grow_within_an_aggregate)
{
    struct model model = random_model(STARMG_CLOVER, next_choice(&_i, 3), XYZT(4, 4, 4, 8), 8);
    int count = next_choice(&_i, 2) ? 24 : VECTORS;
    ref_coords dims = model.gauge.dims;
    ref_field growth = ref_zero(dims, 1, 1);
    for (size_t site = 0; site < ref_volume(dims); site++)
        growth.values[site] = pow(_i ? 40 : 1 / 40.0, ref_position(dims, site).at[2]);
    struct level fine = create_level(&model);
    ref_field vectors = ref_weighted(growth, random_spinors(fine.op, count, 9));
    assert_coarsens(&fine, create_transfer(fine.op, XYZT(4, 4, 4, 4), vectors),
                    plain_or_preconditioned(STARMG_CLOVER, false));
}
END_TEST

START_TEST(coarse_operator_of_the_usual_size)
{
    struct model model = random_coarse_model(next_choice(&_i, 3), XYZT(2, 2, 4, 2), 24, 10);
    struct level fine = create_level(&model);
    assert_coarsens(&fine, random_transfer(fine.op, XYZT(2, 2, 2, 2), 24),
                    plain_or_preconditioned(STARMG_COARSE, _i));
}
END_TEST

START_TEST(zero_links_on_the_last_slice)
{
    struct model model = usual_model(STARMG_CLOVER, _i);
    ref_coords dims = model.gauge.dims;
    ref_field last_slice = ref_zero(dims, 1, 1);
    for (size_t site = 0; site < ref_volume(dims); site++)
        last_slice.values[site] = ref_position(dims, site).at[3] == dims.at[3] - 1;
    ref_add_layer(model.gauge, 3, -1, ref_weighted(last_slice, ref_layer(model.gauge, 3)));
    model.options.links_as_given = 1;
    assert_usual_block_coarsens(&model, plain_or_preconditioned(STARMG_CLOVER, true));
}
END_TEST

START_TEST(field_with_open_boundaries)
{
    const char *path = test_data("gauge/openqcd_8x8x8x8_open.oqcd");
    starmg_field *gauge = NULL;
    ASSERT_OK(starmg_gauge_read(test_context(), path, NULL, &gauge, NULL));
    struct model model = usual_model(STARMG_CLOVER, STARMG_SINGLE);
    use_thin_links(&model, download(gauge));
    model.options.links_as_given = 1;
    assert_model_coarsens(&model, XYZT(4, 4, 4, 4), plain_or_preconditioned(STARMG_CLOVER, false));
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(every_operator_and_precision, PRECISIONS * OPERATOR_TYPES * 2, 5),
        TEST_ONE_RANK(scaled_links, PRECISIONS * 2 * COUNT(families) * 2),
        TEST_ONE_RANK(mu_factor, 3 * 2 * 2),
        TEST_SAMPLED(inverse_on_the_fly, PRECISIONS * 2, 5),
        TEST_ONE_RANK(anisotropy, 2 * 2),
        TEST_SAMPLED(supplied_clover, 2 * 2 * 3, 7),
        TEST_SAMPLED(thin_links_with_boundary_phases, FINE_TYPES * 2, 3),
        TEST_ONE_RANK(supplied_staggered_links, 2),
        TEST_SAMPLED(truncation_drops_only_short_axes, 6, 3),
        TEST_SAMPLED(production_sizes, COUNT(sizes), 7),
        TEST_SAMPLED(wilson_types_of_the_usual_size, 4 * 2 * 3, 5),
        TEST_ONE_RANK(vectors_that_grow_within_an_aggregate, 3 * 2 * 2),
        TEST_ONE_RANK(coarse_operator_of_the_usual_size, 3 * 2),
        TEST_ONE_RANK(zero_links_on_the_last_slice, PRECISIONS),
        TEST_ONE_RANK(field_with_open_boundaries, 1),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
