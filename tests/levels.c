/* Coarse operators as operators in their own right: deeper levels, Xinv and Yhat. */
#include "support/suite.h"

static void assert_inverse_parts(starmg_operator *coarse)
{
    starmg_precision precision = operator_info(coarse).precision;
    ref_coarse stored = stored_coarse(coarse);
    assert_close("Xinv", operator_part(coarse, STARMG_PART_XINV), ref_inverse(stored.x), precision);
    assert_close("Yhat", operator_part(coarse, STARMG_PART_YHAT), ref_yhat(stored), precision);
}

enum { DEPTH = 3 };

static const struct {
    starmg_operator_type type;
    bool preconditioned[DEPTH];
    double mu_factor;
} hierarchies[] = {
    {STARMG_CLOVER, {false, false, false}, 0},
    {STARMG_CLOVER, {true, false, true}, 0},
    {STARMG_WILSON, {false, true, false}, 0},
    {STARMG_TWISTED_CLOVER, {false, false, false}, 1.5},
    {STARMG_TWISTED_MASS, {false, true, false}, 0.5},
    {STARMG_STAGGERED, {false, false, false}, 0},
    {STARMG_STAGGERED, {true, false, false}, 0},
};

START_TEST(three_levels_deep)
{
    const ref_coords blocks[DEPTH] = {{{2, 2, 2, 2}}, {{1, 2, 1, 2}}, {{3, 1, 1, 1}}};
    const int vectors[DEPTH] = {4, 7, 3};
    starmg_precision precision = next_choice(&_i, PRECISIONS);
    struct model model = random_model(hierarchies[_i].type, precision, XYZT(6, 4, 2, 8), 1);
    test_label("%s, %s", type_name(model.options.type), precision_name(precision));

    struct level level = create_level(&model);
    bool symmetric = true;
    for (int depth = 0; depth < DEPTH; depth++) {
        starmg_coarsen_options options =
            plain_or_preconditioned(level.info.type, hierarchies[_i].preconditioned[depth]);
        options.graph = (_i + depth) % GRAPHS;
        options.mu_factor = hierarchies[_i].mu_factor;
        test_label("%s", coarsening_name(options.coarsening));
        level = assert_coarsens(&level, random_transfer(level.op, blocks[depth], vectors[depth]),
                                options);

        symmetric = symmetric && options.coarsening == STARMG_COARSEN_PLAIN;
        ck_assert_int_eq(level.info.symmetric != 0, symmetric);
        ck_assert_int_eq(level.info.type, STARMG_COARSE);
        ck_assert_int_eq(level.info.precision, precision);
        ck_assert_int_eq(level.info.colours, vectors[depth]);
        ck_assert_double_eq(level.info.mu, model.options.mu);
        ck_assert_double_eq(level.info.kappa,
                            is_staggered(model.options.type) ? -1 : model.options.kappa);
    }
}
END_TEST

START_TEST(imported_symmetric_operator)
{
    struct model model = usual_model(STARMG_COARSE, next_choice(&_i, PRECISIONS));
    make_symmetric(&model, next_choice(&_i, 2) ? 0.2 : 0);
    starmg_coarsen_options options = plain_or_preconditioned(STARMG_COARSE, _i);
    label_coarsening(&model, options.coarsening);
    struct level fine = create_level(&model);
    assert_coarsens(&fine, random_transfer(fine.op, XYZT(2, 1, 2, 4), 6), options);
}
END_TEST

static const struct {
    int colours;
    int vectors;
    ref_coords dims;
    starmg_precision precision;
    bool symmetric;
    bool even_odd;
} sizes[] = {
    {24, 24, {{4, 1, 2, 3}}, STARMG_SINGLE, true, false},
    {24, 32, {{4, 3, 1, 2}}, STARMG_SINGLE, false, true},
    {32, 64, {{6, 1, 1, 2}}, STARMG_HALF, true, true},
    {96, 96, {{2, 1, 1, 2}}, STARMG_SINGLE, true, false},
    {96, 96, {{4, 1, 1, 1}}, STARMG_DOUBLE, false, true},
};

START_TEST(many_colours_on_both_sides)
{
    struct model model =
        random_coarse_model(sizes[_i].precision, sizes[_i].dims, sizes[_i].colours, 2);
    if (sizes[_i].symmetric)
        make_symmetric(&model, 0);
    starmg_coarsen_options options = plain_or_preconditioned(STARMG_COARSE, sizes[_i].even_odd);
    label_coarsening(&model, options.coarsening);
    test_label("N = %d to %d", sizes[_i].colours, sizes[_i].vectors);
    struct level fine = create_level(&model);
    starmg_transfer *transfer = random_transfer(fine.op, XYZT(2, 1, 1, 1), sizes[_i].vectors);
    assert_inverse_parts(assert_coarsens(&fine, transfer, options).op);
}
END_TEST

START_TEST(inverse_and_preconditioned_links)
{
    starmg_precision precision = next_choice(&_i, PRECISIONS);
    struct model model = random_coarse_model(precision, XYZT(3, 1, 2, 5), _i ? 7 : 1, 3);
    test_label("%s", precision_name(precision));
    assert_inverse_parts(create_operator(&model));
}
END_TEST

/* With X's chiral blocks off the diagonal, elimination must pivot. */
START_TEST(inverse_of_a_site_term_with_zero_diagonal)
{
    struct model model = random_coarse_model(_i, XYZT(2, 3, 1, 2), 4, 4);
    ref_field block = ref_submatrix(model.x, 0, 0, 4, 4);
    model.x = ref_zero(model.x.dims, 8, 8);
    ref_add_submatrix(model.x, 0, 4, 1, block);
    ref_add_submatrix(model.x, 4, 0, -1, ref_adjoint(block));
    assert_inverse_parts(create_operator(&model));
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(three_levels_deep, PRECISIONS * COUNT(hierarchies), 7),
        TEST_SAMPLED(imported_symmetric_operator, PRECISIONS * 2 * 2, 7),
        TEST_ONE_RANK(many_colours_on_both_sides, COUNT(sizes)),
        TEST_SAMPLED(inverse_and_preconditioned_links, PRECISIONS * 2, 3),
        TEST_ONE_RANK(inverse_of_a_site_term_with_zero_diagonal, 2),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
