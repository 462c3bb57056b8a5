/* The kernels of half precision: hops on the stencil, coarse batches, and transfers of 16-bit
 * spinors. */
#include "support/suite.h"

/* The usual batches have kernels of their own, and the last is wider than a warp. */
static const int widths[] = {1, 2, 12, 24, 37};

static void assert_some_forms(const struct level *level, int count, unsigned dagger)
{
    assert_applies(level, dagger, count);
    assert_applies(level, STARMG_FORM_SCHUR_EVEN | dagger, count);
    assert_applies(level, STARMG_FORM_SCHUR_ODD | STARMG_FORM_ASYMMETRIC | !dagger, count);
}

/* Their third rows are rebuilt, whatever phase or weight they have. */
START_TEST(unitary_links)
{
    const int count = widths[_i % COUNT(widths)];
    const starmg_operator_type type = _i % FINE_TYPES;
    test_label("%s, %d columns", type_name(type), count);
    const ref_coords dims = XYZT(4, 4, 2, 6);
    struct model model = random_model(type, STARMG_HALF, dims, 1);
    use_thin_links(&model, generated_links(dims, 1));
    model.options.boundary[1] = 0.3;
    model.options.anisotropy = type == STARMG_WILSON ? 1.7 : 0;
    const struct level level = create_level(&model);
    assert_some_forms(&level, count, _i % 2);
}
END_TEST

/* One link is nearly unitary, and one is zero. Rebuilding either would spoil their sites. */
START_TEST(a_few_other_links_among_unitary_ones)
{
    const ref_coords dims = XYZT(2, 2, 2, 4);
    struct model model = random_model(_i ? STARMG_STAGGERED : STARMG_WILSON, STARMG_HALF, dims, 1);
    const ref_field links = generated_links(dims, 1);
    *ref_entry(links, 5, 8, 1) += 0.1;
    for (int k = 0; k < 9; k++)
        *ref_entry(links, 9, k / 3, k % 3) = 0;
    use_thin_links(&model, links);
    const struct level level = create_level(&model);
    assert_applies(&level, 0, 1);
    assert_applies(&level, 0, 3);
}
END_TEST

/* On GPUs their Schur forms have a stencil too. One link misses being unitary by little. */
START_TEST(staggered_types_in_single_precision)
{
    const starmg_operator_type type = next_choice(&_i, 2) ? STARMG_HISQ : STARMG_STAGGERED;
    test_label("%s, %d columns", type_name(type), widths[_i]);
    const ref_coords dims = XYZT(10, 4, 4, 4);
    struct model model = random_model(type, STARMG_SINGLE, dims, 1);
    const ref_field links = generated_links(dims, 1);
    *ref_entry(links, 5, 8, 1) += 1e-3;
    for (int k = 0; k < 9; k++)
        *ref_entry(links, 9, k / 3, k % 3) = 0;
    use_thin_links(&model, links);
    model.options.boundary[1] = 0.3;
    const struct level level = create_level(&model);
    assert_some_forms(&level, widths[_i], _i % 2);
}
END_TEST

START_TEST(an_odd_extent)
{
    const struct model model =
        random_model(STARMG_TWISTED_CLOVER, STARMG_HALF, XYZT(3, 5, 2, 7), 1);
    const struct level level = create_level(&model);
    assert_applies(&level, _i % 2, widths[_i]);
}
END_TEST

/* Where x is divided, the stencil keeps the sites at its faces apart from those between them. */
START_TEST(a_lattice_that_is_long_in_x)
{
    const struct model model =
        random_model(_i ? STARMG_HISQ : STARMG_CLOVER, STARMG_HALF, XYZT(10, 4, 4, 4), 1);
    const struct level level = create_level(&model);
    assert_some_forms(&level, 1, 0);
}
END_TEST

START_TEST(coarse_batches)
{
    static const int colours[] = {8, 24, 64};
    const int count = (const int[]){2, 4, 12, 13}[next_choice(&_i, 4)];
    test_label("N = %d, %d columns", colours[_i], count);
    struct model model = random_coarse_model(STARMG_HALF, XYZT(2, 2, 2, 2), colours[_i], 3);
    const struct level level = create_level(&model);
    assert_some_forms(&level, count, count % 4 != 0);
}
END_TEST

START_TEST(transfers)
{
    const int count = (const int[]){1, 3, 12}[next_choice(&_i, 3)];
    const int vectors = (const int[]){5, 8}[next_choice(&_i, 2)];
    const starmg_precision precision = next_choice(&_i, 2) ? STARMG_HALF : STARMG_SINGLE;
    const ref_coords dims = XYZT(6, 2, 4, 4), block = _i ? XYZT(3, 1, 2, 2) : XYZT(2, 2, 4, 2);
    test_label("%s, N = %d, %d columns", precision_name(precision), vectors, count);
    const struct model model = random_model(STARMG_WILSON, precision, dims, 1);
    starmg_operator *op = create_operator(&model);
    starmg_transfer *transfer = random_transfer(op, block, vectors);
    const ref_transfer p = stored_transfer(transfer);
    starmg_field *fine = random_spinor_field(op, count, 4);
    starmg_field *coarse = upload_spinors(
        ref_random(ref_coarse_dims(dims, block), 2 * vectors, count, 5), 2, STARMG_SINGLE);

    ASSERT_OK(starmg_transfer_restrict(transfer, fine, coarse));
    assert_close("P^+ f", download(coarse), ref_restrict(p, download(fine)), STARMG_SINGLE);
    ASSERT_OK(starmg_field_randomise(fine, 6));
    ASSERT_OK(starmg_transfer_prolong(transfer, coarse, fine));
    assert_close("P c", download(fine), ref_prolong(p, download(coarse)), precision);
}
END_TEST

/* Both parities' transfers, the inverse on the stencil and GCR's block operations serve only the
 * solver. A fault in any of them would cost iterations. */
START_TEST(a_cycle_is_as_good_as_in_single_precision)
{
    struct model model = light_model(XYZT(4, 4, 4, 8));
    model.options.mu = _i == 2 ? 0.01 : 0;
    const struct level level = create_level(&model);
    starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2), XYZT(1, 1, 1, 2), 8);
    options.smoothing[0] = 2;
    int iterations[2];
    for (int run = 0; run < 2; run++) {
        options.inner_precision = run ? STARMG_INNER_HALF : STARMG_INNER_SINGLE;
        const unsigned form = _i == 1 ? STARMG_FORM_DAGGER | STARMG_FORM_SCHUR_ODD : 0;
        iterations[run] = assert_solves(create_solver(level.op, options), &level, form,
                                        (const int[]){1, 4, 3}[_i])
                              .result.iterations[0];
    }
    test_label("%d and %d iterations", iterations[0], iterations[1]);
    ck_assert_int_le(iterations[1], iterations[0] + 2);
}
END_TEST

/* The stencil has every hop, so the check must do without it. */
START_TEST(the_galerkin_check_leaves_out_truncated_hops)
{
    const struct model model = random_model(STARMG_HISQ, STARMG_DOUBLE, XYZT(4, 4, 4, 8), 1);
    const struct level level = create_level(&model);
    starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2 + 2 * _i), XYZT(0, 0, 0, 0), 4);
    options.inner_precision = STARMG_INNER_HALF;
    options.allow_truncation = 1;
    assert_solver_galerkin(create_solver(level.op, options));
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(unitary_links, 3 * FINE_TYPES, 4),
        TEST_ONE_RANK(a_few_other_links_among_unitary_ones, 2),
        TEST_CASES(staggered_types_in_single_precision, 2 * 3),
        TEST_SAMPLED(an_odd_extent, 3, 2),
        TEST_CASES(a_lattice_that_is_long_in_x, 2),
        TEST_SAMPLED(coarse_batches, 12, 5),
        TEST_SAMPLED(transfers, 24, 11),
        TEST_SAMPLED(a_cycle_is_as_good_as_in_single_precision, 3, 3),
        TEST_ONE_RANK(the_galerkin_check_leaves_out_truncated_hops, 2),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
