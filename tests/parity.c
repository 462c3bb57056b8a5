/* Fields of one parity: copies to and from whole fields, and their use with operators and
 * transfers. */
#include "support/spinors.h"
#include "support/suite.h"

#include <math.h>

static starmg_field_spec on_sites(const starmg_field *like, starmg_sites sites)
{
    starmg_field_spec spec = spec_of(like);
    spec.sites = sites;
    return spec;
}

START_TEST(copies_take_and_put_back_one_parity)
{
    const int parity = next_choice(&_i, 2);
    const starmg_precision precision = next_choice(&_i, PRECISIONS);
    if (_i)
        test_setenv("STARMG_TILE", "3x1x2x3");
    starmg_field *whole = upload_spinors(ref_random(XYZT(6, 2, 4, 6), 3, 5, 1), 1, precision);
    starmg_field *half = stale_field(on_sites(whole, STARMG_EVEN_SITES + parity));
    starmg_field *other = stale_field(spec_of(whole));
    const ref_field wanted = ref_on_parity(parity, download(whole)),
                    rest = ref_on_parity(1 - parity, download(other));

    ASSERT_OK(starmg_field_copy(whole, half));
    ck_assert_double_eq(relative_error(download(half), wanted), 0);
    ASSERT_OK(starmg_field_copy(half, other));
    ck_assert_double_eq(relative_error(download(other), ref_sum(wanted, 1, rest)), 0);

    starmg_field *in_double = upload_spinors(rest, 1, STARMG_DOUBLE);
    ASSERT_OK(starmg_field_copy(half, in_double));
    ck_assert_double_eq(relative_error(download(in_double), download(other)), 0);
}
END_TEST

START_TEST(operators_and_transfers_take_them)
{
    const struct model model = random_model(_i, STARMG_DOUBLE, XYZT(4, 2, 4, 6), 1);
    const struct level level = create_level(&model);
    const starmg_field *like = random_spinor_field(level.op, 2, 1);
    starmg_field *even = random_field(on_sites(like, STARMG_EVEN_SITES), 2);
    starmg_field *out = stale_field(spec_of(even)),
                 *odd = stale_field(on_sites(like, STARMG_ODD_SITES));

    ASSERT_OK(starmg_operator_apply(level.op, STARMG_FORM_SCHUR_EVEN, even, out));
    assert_close("S", download(out),
                 expected_applied(&level.twin, STARMG_FORM_SCHUR_EVEN, download(even)),
                 STARMG_DOUBLE);
    ASSERT_OK(starmg_operator_apply(level.op, 0, even, odd));
    assert_close("H", download(odd), ref_on_parity(1, ref_apply(&level.twin, download(even))),
                 STARMG_DOUBLE);

    starmg_transfer *transfer = random_transfer(level.op, XYZT(2, 2, 2, 3), 3);
    starmg_field *whole = upload_spinors(download(even), level.info.spins, STARMG_DOUBLE);
    starmg_field *coarse = upload_spinors(ref_random(XYZT(2, 1, 2, 2), 6, 2, 3), 2, STARMG_DOUBLE);
    ASSERT_OK(starmg_transfer_restrict(transfer, whole, coarse));
    const ref_field restricted = download(coarse);
    ASSERT_OK(starmg_transfer_restrict(transfer, even, coarse));
    assert_close("P^+", download(coarse), restricted, STARMG_DOUBLE);
    ASSERT_OK(starmg_field_randomise(coarse, 4));
    ASSERT_OK(starmg_transfer_prolong(transfer, coarse, whole));
    ASSERT_OK(starmg_transfer_prolong(transfer, coarse, odd));
    assert_close("P", download(odd), ref_on_parity(1, download(whole)), STARMG_DOUBLE);
}
END_TEST

/* One tile of aggregates is even in x, although its layout does not promise that. */
START_TEST(a_coarsened_operator_takes_them)
{
    test_setenv("STARMG_TILE", "64x64x64x64");
    const struct model model = random_model(STARMG_CLOVER, STARMG_DOUBLE, XYZT(8, 4, 4, 4), 1);
    const struct level fine = create_level(&model);
    const struct level level = assert_coarsens(&fine, random_transfer(fine.op, XYZT(4, 2, 2, 2), 3),
                                               plain_or_preconditioned(STARMG_CLOVER, false));
    starmg_field *even =
        random_field(on_sites(random_spinor_field(level.op, 1, 1), STARMG_EVEN_SITES), 2);
    starmg_field *out = stale_field(spec_of(even));
    ASSERT_OK(starmg_operator_apply(level.op, STARMG_FORM_SCHUR_EVEN, even, out));
    assert_close("S", download(out),
                 expected_applied(&level.twin, STARMG_FORM_SCHUR_EVEN, download(even)),
                 STARMG_DOUBLE);
}
END_TEST

START_TEST(refusals)
{
    starmg_field *even = random_field(spinor_kind(0, STARMG_SINGLE), 1), *made = NULL;
    starmg_field_spec spec = spec_of(even);
    ASSERT_FAILS(starmg_field_copy(even, new_field(on_sites(even, STARMG_ODD_SITES))),
                 STARMG_ERROR_ARGUMENT, "even sites");
    ASSERT_FAILS(starmg_field_write(even, "unwritten.npy"), STARMG_ERROR_ARGUMENT, "both parities");

    const ref_field values = download(even);
    *ref_entry(values, ref_site(values.dims, XYZT(3, 1, 4, 2)), 5, 0) = NAN;
    ASSERT_FAILS(starmg_field_import(even, local_part(even, values).values, STARMG_DOUBLE),
                 STARMG_ERROR_DATA, "(3, 1, 4, 2)");

    spec.dims[2] = 5;
    ASSERT_FAILS(starmg_field_create(test_context(), &spec, &made), STARMG_ERROR_ARGUMENT,
                 "along z");
    spec.kind = STARMG_FIELD_LINKS;
    ASSERT_FAILS(starmg_field_create(test_context(), &spec, &made), STARMG_ERROR_ARGUMENT,
                 "only spinors");
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(copies_take_and_put_back_one_parity, 2 * PRECISIONS * 2, 3),
        TEST_SAMPLED(operators_and_transfers_take_them, OPERATOR_TYPES, 3),
        TEST(a_coarsened_operator_takes_them),
        TEST(refusals),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
