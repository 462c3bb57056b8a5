/* Identities that the library must satisfy on its own, with no reference operator involved. */
#include "support/suite.h"

#include <string.h>

enum { VECTORS = 4 };

/* g5, which for a staggered field is the sign of the site. */
static ref_field chirality_flipped(ref_field psi, int spins)
{
    if (spins == 1)
        return ref_sum(ref_on_parity(0, psi), -1, ref_on_parity(1, psi));
    return ref_product(ref_gamma5(psi.dims, psi.rows), psi);
}

/* g5 M g5 = M^+ + 2 i twist g5 */
static void assert_g5_hermitian(starmg_operator *op, double twist)
{
    int spins = operator_info(op).spins;
    ref_field psi = random_spinors(op, 1, 1);
    ref_field flipped = chirality_flipped(psi, spins);
    ref_field mirrored = chirality_flipped(apply_operator(op, 0, flipped), spins);
    ref_field adjoint = apply_operator(op, STARMG_FORM_DAGGER, psi);
    assert_close("g5 M g5", mirrored, ref_sum(adjoint, 2 * I * twist, flipped), STARMG_DOUBLE);
}

START_TEST(g5_hermiticity_survives_plain_coarsening)
{
    starmg_operator_type type = _i;
    struct model model = usual_model(type, STARMG_DOUBLE);
    test_label("%s", type_name(type));
    double twist = 2 * model.options.kappa * model.options.mu;
    starmg_operator *op = create_operator(&model);
    assert_g5_hermitian(op, twist);

    starmg_coarsen_options options = plain_or_preconditioned(type, false);
    options.mu_factor = is_twisted(type) ? 2 : 0;
    starmg_operator *coarse = coarsen(op, random_transfer(op, usual_block(type), VECTORS), options);
    twist *= 1 + options.mu_factor;
    ck_assert_double_eq_tol(operator_info(coarse).twist, twist, 1e-14);
    assert_g5_hermitian(coarse, twist);
}
END_TEST

/* g(x) U_mu(x) g(x + mu)^+ */
static ref_field transformed_links(ref_field g, ref_field links)
{
    ref_field transformed = ref_zero(links.dims, 12, 3);
    for (int mu = 0; mu < 4; mu++) {
        ref_field ahead = ref_adjoint(ref_shifted(g, mu, 1));
        ref_add_layer(transformed, mu, 1, ref_product(g, ref_product(ref_layer(links, mu), ahead)));
    }
    return transformed;
}

static ref_field transformed_spinors(ref_field g, ref_field psi)
{
    ref_field transformed = ref_zero(psi.dims, psi.rows, psi.columns);
    for (int row = 0; row < psi.rows; row += 3)
        ref_add_submatrix(transformed, row, 0, 1,
                          ref_product(g, ref_submatrix(psi, row, 0, 3, psi.columns)));
    return transformed;
}

START_TEST(gauge_covariance)
{
    starmg_operator_type type = next_choice(&_i, FINE_TYPES);
    starmg_coarsen_options options = plain_or_preconditioned(type, _i);
    ref_coords dims = usual_dims(type), block = usual_block(type);
    struct model model = usual_model(type, STARMG_DOUBLE);
    label_coarsening(&model, options.coarsening);
    use_thin_links(&model, random_links(dims, 2));
    starmg_operator *op = create_operator(&model);
    ref_field g = ref_unitarised(ref_random(dims, 3, 3, 3));
    use_thin_links(&model, transformed_links(g, model.gauge));
    starmg_operator *rotated = create_operator(&model);

    ref_field v = random_spinors(op, VECTORS, 4);
    ref_field gv = transformed_spinors(g, v);
    assert_close("M v", apply_operator(rotated, 0, gv),
                 transformed_spinors(g, apply_operator(op, 0, v)), STARMG_DOUBLE);
    assert_coarse_close("after a gauge transformation",
                        stored_coarse(coarsen(rotated, create_transfer(op, block, gv), options)),
                        stored_coarse(coarsen(op, create_transfer(op, block, v), options)),
                        STARMG_DOUBLE);
}
END_TEST

START_TEST(staged_equals_fused)
{
    starmg_operator_type type = next_choice(&_i, OPERATOR_TYPES);
    starmg_coarsen_options options = plain_or_preconditioned(type, _i);
    struct model model = usual_model(type, STARMG_SINGLE);
    label_coarsening(&model, options.coarsening);
    starmg_operator *op = create_operator(&model);
    starmg_transfer *transfer = random_transfer(op, usual_block(type), 24);
    ref_coarse fused = stored_coarse(coarsen(op, transfer, options));
    options.graph = STARMG_GRAPH_STAGED;
    assert_coarse_close("staged", stored_coarse(coarsen(op, transfer, options)), fused,
                        STARMG_SINGLE);
}
END_TEST

START_TEST(galerkin_check_notices_other_links)
{
    starmg_precision precision = next_choice(&_i, 3);
    starmg_operator_type type = _i;
    struct model model = usual_model(type, precision);
    struct model other = random_model(type, precision, usual_dims(type), 5);
    test_label("%s, %s", type_name(type), precision_name(precision));
    starmg_operator *op = create_operator(&model);
    starmg_transfer *transfer = random_transfer(op, usual_block(type), VECTORS);
    starmg_operator *stale = NULL;
    ASSERT_OK(starmg_operator_coarsen(create_operator(&other), transfer, NULL, &stale));

    double error = 0;
    ASSERT_FAILS(starmg_operator_check_galerkin(op, transfer, stale, 1, &error), STARMG_ERROR_CHECK,
                 "Galerkin");
    ck_assert_double_gt(error, 10 * precision_tolerance(precision));
}
END_TEST

/* Too large for the reference to be quick. */
static const struct {
    ref_coords dims;
    ref_coords block;
    int vectors;
} large[] = {
    {{{8, 8, 8, 8}}, {{4, 4, 4, 4}}, 1},   {{{8, 8, 8, 8}}, {{4, 4, 4, 4}}, 7},
    {{{8, 8, 8, 8}}, {{4, 4, 4, 4}}, 33},  {{{6, 6, 6, 6}}, {{2, 2, 2, 2}}, 8},
    {{{8, 8, 4, 12}}, {{4, 4, 4, 4}}, 24}, {{{10, 10, 10, 10}}, {{2, 2, 2, 2}}, 4},
    {{{8, 8, 8, 8}}, {{4, 4, 4, 4}}, 96},
};

static starmg_field *randomised(starmg_field_spec spec, ref_coords dims)
{
    spec.size = sizeof spec;
    memcpy(spec.dims, dims.at, sizeof spec.dims);
    return stale_field(spec);
}

START_TEST(galerkin_on_larger_lattices)
{
    ref_coords dims = large[_i].dims;
    test_label("%s by %s, N = %d", test_extents(dims), test_extents(large[_i].block),
               large[_i].vectors);
    starmg_operator_options options = blank_model(STARMG_CLOVER, STARMG_SINGLE).options;
    options.gauge = randomised((starmg_field_spec){.kind = STARMG_FIELD_LINKS}, dims);
    options.kappa = 1 / 7.5;
    options.csw = 1.769;
    starmg_operator *op = NULL;
    ASSERT_OK(starmg_operator_create(test_context(), &options, &op));

    starmg_field_spec vectors = {.kind = STARMG_FIELD_VECTORS,
                                 .precision = STARMG_SINGLE,
                                 .spins = 4,
                                 .colours = 3,
                                 .vectors = large[_i].vectors};
    starmg_transfer *transfer = empty_transfer(op, large[_i].block, vectors.vectors);
    ASSERT_OK(starmg_transfer_set_vectors(transfer, randomised(vectors, dims)));
    assert_galerkin(op, transfer,
                    coarsen(op, transfer, plain_or_preconditioned(STARMG_CLOVER, false)));
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_ONE_RANK(g5_hermiticity_survives_plain_coarsening, FINE_TYPES),
        TEST_ONE_RANK(gauge_covariance, FINE_TYPES * 2),
        TEST_ONE_RANK(staged_equals_fused, OPERATOR_TYPES * 2),
        TEST_SAMPLED(galerkin_check_notices_other_links, 3 * OPERATOR_TYPES, 11),
        TEST_SAMPLED(galerkin_on_larger_lattices, COUNT(large), 5),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
