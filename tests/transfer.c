/* Null vectors and transfers: relaxation, orthonormalisation, restriction and prolongation. */
#include "support/suite.h"

enum { VECTORS = 6 };

/* One type for each number of spins. Odd aggregates give staggered chiralities unequal sizes. */
static const starmg_operator_type types[] = {STARMG_WILSON, STARMG_STAGGERED, STARMG_COARSE};
static const ref_coords dims = {{6, 2, 4, 6}};
static const ref_coords blocks[] = {{{2, 2, 4, 2}}, {{3, 1, 1, 3}}};

enum { EVERY_SHAPE = PRECISIONS * COUNT(types) * COUNT(blocks) };

struct setup {
    starmg_operator *op;
    starmg_precision precision;
    int spins;
    ref_coords block;
};

static struct setup create_setup(starmg_operator_type type, starmg_precision precision,
                                 ref_coords block)
{
    test_label("%s, %s, aggregates %s", type_name(type), precision_name(precision),
               test_extents(block));
    struct model model = random_model(type, precision, dims, 1);
    starmg_operator *op = create_operator(&model);
    return (struct setup){op, precision, operator_info(op).spins, block};
}

static struct setup numbered_setup(int number)
{
    starmg_precision precision = next_choice(&number, PRECISIONS);
    starmg_operator_type type = types[next_choice(&number, COUNT(types))];
    return create_setup(type, precision, blocks[number]);
}

static void assert_orthonormal(starmg_transfer *transfer, double tolerance)
{
    ref_transfer p = stored_transfer(transfer);
    ref_field gram = ref_restrict(p, p.columns);
    assert_within("P^+ P", gram, ref_identity(gram.dims, gram.rows), tolerance);
}

START_TEST(vectors_are_orthonormalised_in_order)
{
    struct setup s = numbered_setup(_i);
    ref_field vectors = random_spinors(s.op, VECTORS, 2);
    starmg_transfer *transfer = create_transfer(s.op, s.block, vectors);
    ref_field orthonormal = ref_orthonormalised(vectors, s.spins, s.block);
    assert_close("V", stored_vectors(transfer), orthonormal, s.precision);
    assert_orthonormal(transfer, precision_tolerance(s.precision));

    ref_field others = ref_orthonormalised(random_spinors(s.op, VECTORS, 3), s.spins, s.block);
    ASSERT_OK(starmg_transfer_set_vectors(transfer, upload_vectors(s.op, others)));
    assert_close("V that was orthonormal", stored_vectors(transfer), others, s.precision);
}
END_TEST

START_TEST(restrict_and_prolong)
{
    struct setup s = numbered_setup(_i);
    starmg_transfer *transfer = random_transfer(s.op, s.block, VECTORS);
    ref_transfer p = stored_transfer(transfer);
    int count = _i % 5 < 3 ? 1 : 4;
    starmg_precision precision = _i % 3 ? s.precision : STARMG_DOUBLE;
    starmg_field *fine = upload_spinors(random_spinors(s.op, count, 4), s.spins, precision);
    ref_field values = ref_random(ref_coarse_dims(dims, s.block), 2 * VECTORS, count, 5);
    starmg_field *coarse = upload_spinors(values, 2, precision);

    ASSERT_OK(starmg_transfer_restrict(transfer, fine, coarse));
    assert_close("P^+ f", download(coarse), ref_restrict(p, download(fine)), s.precision);
    ASSERT_OK(starmg_transfer_prolong(transfer, coarse, fine));
    assert_close("P c", download(fine), ref_prolong(p, download(coarse)), s.precision);
}
END_TEST

START_TEST(transfer_describes_itself)
{
    struct setup s = create_setup(STARMG_WILSON, STARMG_HALF, blocks[1]);
    starmg_transfer_info info = {.size = sizeof info};
    ASSERT_OK(starmg_transfer_describe(empty_transfer(s.op, s.block, VECTORS), &info));
    ck_assert_int_eq(info.precision, STARMG_HALF);
    ck_assert_int_eq(info.vectors, VECTORS);
    ck_assert_str_eq(test_extents(ref_coords_from(info.block)), "3x1x1x3");
    ck_assert_str_eq(test_extents(ref_coords_from(info.coarse_dims)), "2x2x4x2");
}
END_TEST

START_TEST(nearly_dependent_vectors)
{
    struct setup s = create_setup(STARMG_WILSON, _i, blocks[0]);
    ref_field vectors = ref_zero(dims, 12, 3);
    for (int k = 0; k < 3; k++) {
        ref_add_submatrix(vectors, 0, k, 1, random_spinors(s.op, 1, 6));
        ref_add_submatrix(vectors, 0, k, s.precision == STARMG_SINGLE ? 1e-5 : 1e-11,
                          random_spinors(s.op, 1, 7 + k));
    }
    starmg_transfer *transfer = empty_transfer(s.op, s.block, 3);
    ASSERT_OK(starmg_transfer_set_vectors(transfer, upload_spinors(vectors, 4, s.precision)));
    assert_orthonormal(transfer, precision_tolerance(s.precision));
}
END_TEST

static ref_coarse coarsened_with(struct setup s, ref_field vectors)
{
    starmg_transfer *transfer = empty_transfer(s.op, s.block, vectors.columns);
    ASSERT_OK(starmg_transfer_set_vectors(transfer, upload_spinors(vectors, s.spins, s.precision)));
    return stored_coarse(coarsen(s.op, transfer, plain_or_preconditioned(STARMG_WILSON, false)));
}

START_TEST(scale_of_the_vectors_does_not_matter)
{
    double factor = next_choice(&_i, 2) ? 1e12 : 1e-12;
    struct setup s = create_setup(STARMG_CLOVER, _i, blocks[0]);
    ref_field vectors = random_spinors(s.op, VECTORS, 10);
    ref_coarse expected = coarsened_with(s, vectors);
    assert_coarse_close(test_format("vectors times %g", factor),
                        coarsened_with(s, ref_scaled(factor, vectors)), expected, s.precision);
}
END_TEST

/* |M v| / |v| of one vector. */
static double roughness(const ref_stencil *m, ref_field vectors, int k)
{
    ref_field v = ref_submatrix(vectors, 0, k, vectors.rows, 1);
    return ref_norm(ref_apply(m, v)) / ref_norm(v);
}

START_TEST(relaxation_smooths_every_vector)
{
    starmg_operator_type type = next_choice(&_i, OPERATOR_TYPES);
    struct model model = random_model(type, _i, dims, 11);
    test_label("%s, %s", type_name(type), precision_name(model.options.precision));
    struct level level = create_level(&model);
    starmg_field *vectors = random_spinor_field(level.op, 3, 12);
    ref_field before = download(vectors);

    starmg_relax_options options = {.size = sizeof options, .iterations = 6};
    ASSERT_OK(starmg_operator_relax(level.op, &options, vectors));
    ref_field after = download(vectors);
    for (int k = 0; k < 3; k++)
        ck_assert_double_lt(roughness(&level.twin, after, k), roughness(&level.twin, before, k));
}
END_TEST

/* A second call goes no further than the first did, if the reduction ended that. */
START_TEST(relaxation_stops_at_its_reduction)
{
    struct model model =
        random_model(_i ? STARMG_STAGGERED : STARMG_CLOVER, STARMG_DOUBLE, dims, 11);
    struct level level = create_level(&model);
    ref_field after[2], before = download(random_spinor_field(level.op, 2, 12));
    for (int run = 0; run < 2; run++) {
        starmg_field *vectors = upload_vectors(level.op, before);
        const starmg_relax_options options = {
            .size = sizeof options, .iterations = 200 << run, .reduction = 1e-4};
        ASSERT_OK(starmg_operator_relax(level.op, &options, vectors));
        after[run] = download(vectors);
    }
    ck_assert_double_le(ref_norm(ref_apply(&level.twin, after[0])),
                        1e-4 * ref_norm(ref_apply(&level.twin, before)));
    ck_assert_double_gt(ref_norm(after[0]), 0);
    assert_close("vectors", after[1], after[0], STARMG_DOUBLE);
}
END_TEST

/* Filtering leaves little but the twelve constant spinors, of which an aggregate has six. */
START_TEST(relaxed_vectors_of_a_free_field_are_independent)
{
    struct model model = free_model(XYZT(4, 4, 4, 4), 0.12);
    model.options.precision = _i;
    starmg_operator *op = create_operator(&model);
    starmg_field *vectors = random_spinor_field(op, 24, 12);
    ASSERT_OK(starmg_operator_relax(op, NULL, vectors));
    ASSERT_OK(starmg_transfer_set_vectors(empty_transfer(op, XYZT(2, 2, 2, 2), 24), vectors));
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(vectors_are_orthonormalised_in_order, EVERY_SHAPE, 5),
        TEST_SAMPLED(restrict_and_prolong, EVERY_SHAPE, 5),
        TEST(transfer_describes_itself),
        TEST_CASES(nearly_dependent_vectors, 2),
        TEST_ONE_RANK(scale_of_the_vectors_does_not_matter, 2 * PRECISIONS),
        TEST_SAMPLED(relaxation_stops_at_its_reduction, 2, 2),
        TEST_ONE_RANK(relaxed_vectors_of_a_free_field_are_independent, 2),
        TEST_SAMPLED(relaxation_smooths_every_vector, OPERATOR_TYPES * 3, 11),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
