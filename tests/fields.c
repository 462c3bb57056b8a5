/* Fields by themselves: storage formats, import and export, random values and gauge fields. */
#include "support/suite.h"

#include <math.h>

static const ref_coords dims = {{5, 2, 3, 4}};

static const struct shape {
    const char *name;
    starmg_field_kind kind;
    int spins;
    int rows;
    int columns;
} shapes[] = {
    {"spinor", STARMG_FIELD_SPINOR, 4, 12, 1},
    {"staggered vectors", STARMG_FIELD_VECTORS, 1, 3, 7},
    {"coarse vectors", STARMG_FIELD_VECTORS, 2, 10, 24},
    {"links", STARMG_FIELD_LINKS, 0, 12, 3},
    {"clover", STARMG_FIELD_CLOVER, 0, 12, 6},
    {"X", STARMG_FIELD_COARSE_SITE, 2, 6, 6},
    {"Y", STARMG_FIELD_COARSE_LINKS, 2, 8 * 6, 6},
};

enum { EVERY_FIELD = PRECISIONS * COUNT(shapes) };

struct sample {
    starmg_precision precision;
    ref_field values;
    starmg_field *field; /* holds the values */
};

static struct sample numbered_sample(int number)
{
    starmg_precision precision = next_choice(&number, PRECISIONS);
    const struct shape *shape = &shapes[number];
    test_label("%s, %s", shape->name, precision_name(precision));
    ref_field values = ref_random(dims, shape->rows, shape->columns, 1);
    return (struct sample){precision, values, upload(values, shape->kind, shape->spins, precision)};
}

static void import(starmg_field *field, ref_field values)
{
    ASSERT_OK(starmg_field_import(field, local_part(field, values).values, STARMG_DOUBLE));
}

START_TEST(import_then_export)
{
    struct sample s = numbered_sample(_i);
    ck_assert_double_eq(ref_norm(download(new_field(spec_of(s.field)))), 0);
    if (s.precision == STARMG_DOUBLE)
        assert_same_bits("values", download(s.field), s.values);
    else
        assert_close("values", download(s.field), s.values, s.precision);
}
END_TEST

START_TEST(import_and_export_floats)
{
    struct sample s = numbered_sample(_i);
    ref_field local = local_part(s.field, s.values);
    float complex *floats = ref_allocate(ref_length(local) * sizeof *floats);
    starmg_field *copy = new_field(spec_of(s.field));
    ASSERT_OK(starmg_field_export(s.field, floats, STARMG_SINGLE));
    ASSERT_OK(starmg_field_import(copy, floats, STARMG_SINGLE));

    ref_field stored = local_part(s.field, download(s.field));
    for (size_t i = 0; i < ref_length(local); i++)
        local.values[i] = floats[i];
    if (ref_length(local) > 0)
        assert_close("exported floats", local, stored, STARMG_SINGLE);
    assert_close("imported floats", download(copy), download(s.field), STARMG_SINGLE);
}
END_TEST

START_TEST(every_site_has_its_own_scale)
{
    struct sample s = numbered_sample(_i);
    ref_field weights = ref_zero(dims, 1, 1);
    for (size_t site = 0; site < ref_volume(dims); site++)
        weights.values[site] = pow(10, (double)(site % 25) - 12);
    import(s.field, ref_weighted(weights, s.values));
    assert_close("values", ref_weighted(ref_inverse(weights), download(s.field)), s.values,
                 s.precision);
}
END_TEST

START_TEST(copy_between_precisions)
{
    struct sample s = numbered_sample(_i);
    starmg_field_spec spec = spec_of(s.field);
    for (spec.precision = 0; spec.precision <= STARMG_QUARTER; spec.precision++) {
        starmg_field *copy = stale_field(spec);
        ASSERT_OK(starmg_field_copy(s.field, copy));
        assert_close(precision_name(spec.precision), download(copy), download(s.field),
                     spec.precision);
    }
}
END_TEST

START_TEST(norm)
{
    struct sample s = numbered_sample(_i);
    double norm2 = 0;
    ASSERT_OK(starmg_field_norm2(s.field, &norm2));
    double tolerance =
        precision_tolerance(s.precision == STARMG_DOUBLE ? STARMG_DOUBLE : STARMG_SINGLE);
    ck_assert_double_eq_tol(sqrt(norm2) / ref_norm(download(s.field)), 1, tolerance);
}
END_TEST

static double fixed_value(const void *integers, starmg_precision precision, size_t index)
{
    return precision == STARMG_HALF ? ((const int16_t *)integers)[index]
                                    : ((const int8_t *)integers)[index];
}

START_TEST(export_under_one_scale)
{
    starmg_precision precision = STARMG_HALF + next_choice(&_i, 2);
    struct sample s = numbered_sample(_i * PRECISIONS + precision);
    const double peak = 3;
    s.values.values[ref_length(s.values) - 1] = -peak;
    import(s.field, s.values);
    ref_field stored = local_part(s.field, download(s.field));
    void *integers = ref_allocate(ref_length(stored) * 2 * sizeof(int16_t));
    double scale = 0;
    ASSERT_OK(starmg_field_export_fixed(s.field, integers, &scale));

    ck_assert_double_eq_tol(scale * (precision == STARMG_HALF ? INT16_MAX : INT8_MAX), peak, 1e-5);
    for (size_t i = 0; i < ref_length(stored); i++) {
        double complex exported = fixed_value(integers, precision, 2 * i) +
                                  I * fixed_value(integers, precision, 2 * i + 1);
        double complex error = exported - stored.values[i] / scale;
        if (!(fabs(creal(error)) < 0.51 && fabs(cimag(error)) < 0.51))
            ck_abort_msg("value %zu is off by %g units", i, cabs(error));
    }
}
END_TEST

START_TEST(local_boxes_cover_the_lattice_once)
{
    test_open_context(MPI_COMM_WORLD, test_grid(_i));
    starmg_field *field = numbered_sample(0).field;
    ref_coords origin, extent;
    ASSERT_OK(starmg_field_local_box(field, origin.at, extent.at));
    uint64_t sites = ref_volume(extent);
    MPI_Allreduce(MPI_IN_PLACE, &sites, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    ck_assert_uint_eq(sites, ref_volume(dims));

    ref_coords place = ref_position(test_grid(_i), test_rank());
    for (int axis = 0; axis < 4 && ref_volume(extent) > 0; axis++) {
        ck_assert_int_le(origin.at[axis] + extent.at[axis], dims.at[axis]);
        ck_assert(place.at[axis] > 0 || origin.at[axis] == 0);
    }
}
END_TEST

static ref_field randomised(starmg_field *field, uint64_t seed)
{
    ASSERT_OK(starmg_field_randomise(field, seed));
    return download(field);
}

START_TEST(random_values_are_uniform)
{
    starmg_field *field = numbered_sample(2 * PRECISIONS + _i).field;
    ref_field values = randomised(field, 5);
    double count = (double)ref_length(values);
    double complex sum = 0;
    double largest = 0;
    for (size_t i = 0; i < ref_length(values); i++) {
        sum += values.values[i];
        largest = fmax(largest, fmax(fabs(creal(values.values[i])), fabs(cimag(values.values[i]))));
    }
    ck_assert_double_le(largest, 1 + 1e-6);
    ck_assert_double_lt(cabs(sum) / count, 4 / sqrt(count));
    ck_assert_double_eq_tol(pow(ref_norm(values), 2) / count, 2.0 / 3, 2 / sqrt(count));

    assert_same_bits("the same seed", randomised(field, 5), values);
    ck_assert_double_gt(relative_error(randomised(field, 6), values), 1.3);
}
END_TEST

static ref_field determinant(ref_field u)
{
    ref_field result = ref_zero(u.dims, 1, 1);
    for (size_t site = 0; site < ref_volume(u.dims); site++) {
        const double complex *e = ref_entry(u, site, 0, 0);
        for (int i = 0; i < 3; i++) {
            int j = (i + 1) % 3, k = (i + 2) % 3;
            result.values[site] += e[i] * (e[3 + j] * e[6 + k] - e[3 + k] * e[6 + j]);
        }
    }
    return result;
}

static void assert_special_unitary(ref_field links)
{
    for (int mu = 0; mu < 4; mu++) {
        ref_field u = ref_layer(links, mu);
        assert_close("U^+ U", ref_product(ref_adjoint(u), u), ref_identity(u.dims, 3),
                     STARMG_DOUBLE);
        assert_close("det U", determinant(u), ref_identity(u.dims, 1), STARMG_DOUBLE);
    }
}

static starmg_gauge_info measure(const starmg_field *gauge)
{
    starmg_gauge_info info = {.size = sizeof info};
    ASSERT_OK(starmg_gauge_measure(gauge, &info));
    return info;
}

START_TEST(random_links_are_in_su3)
{
    starmg_field *gauge = upload(random_links(dims, 2), STARMG_FIELD_LINKS, 0, STARMG_DOUBLE);
    ref_field links = randomised(gauge, 3);
    assert_special_unitary(links);
    ck_assert_double_lt(fabs(ref_plaquette(links)), 0.05);

    ck_assert(!measure(gauge).sign_folded);
    import(gauge, ref_with_boundary(links, 1, (const double[]){0, 0, 0, M_PI}));
    ck_assert(measure(gauge).sign_folded);
}
END_TEST

START_TEST(plaquette_and_link_trace)
{
    ref_field links = random_links(dims, 4);
    double trace = 0;
    for (int mu = 0; mu < 4; mu++)
        trace += ref_mean_trace(ref_layer(links, mu)) / 4;
    starmg_gauge_info info = measure(upload(links, STARMG_FIELD_LINKS, 0, STARMG_DOUBLE));
    ck_assert_double_eq_tol(info.plaquette, ref_plaquette(links), 1e-13);
    ck_assert_double_eq_tol(info.link_trace, trace, 1e-13);
}
END_TEST

/* The plaquette at beta = 6 is known from large lattices, and at beta = 1 from the strong-coupling
 * series beta / 18 + beta^2 / 216. */
START_TEST(heatbath_thermalises)
{
    starmg_generate_options options = {
        .size = sizeof options, .dims = {6, 6, 6, 8}, .beta = _i ? 1 : 0, .sweeps = _i ? 5 : 30};
    starmg_field *gauge = NULL;
    ASSERT_OK(starmg_gauge_generate(test_context(), &options, &gauge));
    ref_field links = download(gauge);
    assert_special_unitary(links);
    ck_assert_double_eq_tol(ref_plaquette(links), _i ? 1.0 / 18 + 1.0 / 216 : 0.594, 0.01);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(import_then_export, EVERY_FIELD, 3),
        TEST_SAMPLED(import_and_export_floats, EVERY_FIELD, 9),
        TEST_ONE_RANK(every_site_has_its_own_scale, EVERY_FIELD),
        TEST_SAMPLED(copy_between_precisions, EVERY_FIELD, 9),
        TEST_SAMPLED(norm, EVERY_FIELD, 9),
        TEST_SAMPLED(export_under_one_scale, 2 * COUNT(shapes), 3),
        TEST_CASES(local_boxes_cover_the_lattice_once, 4),
        TEST_ONE_RANK(random_values_are_uniform, PRECISIONS),
        TEST(random_links_are_in_su3),
        TEST(plaquette_and_link_trace),
        TEST_ONE_RANK(heatbath_thermalises, 2),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
