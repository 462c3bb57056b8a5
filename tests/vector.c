/* Every vector operation against formulas on the reference's fields, and sums in long double. */
#include "support/spinors.h"
#include "support/suite.h"

#include <math.h>
#include <string.h>

enum { X, Y, Z, W, U, V, FIELDS, OPS = STARMG_XPAYPBZ + 1 };

/* Capitals are the fields that are updated, and the coefficients that are complex. */
static const struct {
    const char *letters;
    int results;
    char higher; /* the field that may have a higher precision */
} ops[OPS] = {
    [STARMG_NORM1] = {"x", 1, 0},
    [STARMG_NORM2] = {"x", 1, 0},
    [STARMG_REAL_DOT] = {"xy", 1, 0},
    [STARMG_DOT] = {"xy", 1, 0},
    [STARMG_DOT_NORM] = {"xy", 2, 0},
    [STARMG_TWO_NORMS_REAL_DOT] = {"xyz", 3, 0},
    [STARMG_THREE_NORMS_REAL_DOT] = {"xyz", 4, 0},
    [STARMG_HEAVY_QUARK_RESIDUAL] = {"xz", 3, 0},
    [STARMG_HEAVY_QUARK_RESIDUAL_OF_SUM] = {"xyz", 3, 0},
    [STARMG_AXPBY_NORM] = {"xyZab", 1, 0},
    [STARMG_AXPY_REAL_DOT] = {"xYa", 1, 0},
    [STARMG_AXPY_NORM] = {"xYA", 1, 0},
    [STARMG_AXPY_DOT] = {"xYzA", 1, 0},
    [STARMG_SCALE_AXPY_NORM] = {"XyZaB", 1, 0},
    [STARMG_MR_STEP] = {"XYzA", 1, 0},
    [STARMG_CG_STEP] = {"xYa", 2, 'y'},
    [STARMG_BICGSTAB_STEP] = {"xYZwuAB", 2, 'z'},
    [STARMG_CG3_RESIDUAL_START] = {"XYza", 1, 0},
    [STARMG_CG3_RESIDUAL_STEP] = {"XYzab", 1, 0},
    [STARMG_CG3_START] = {"XYZWva", 1, 0},
    [STARMG_CG3_STEP] = {"XYZWvab", 1, 0},
    [STARMG_ZERO] = {"X", 0, 0},
    [STARMG_SCALE] = {"XA", 0, 0},
    [STARMG_AXPY] = {"xYA", 0, 'y'},
    [STARMG_XPAY] = {"xYA", 0, 0},
    [STARMG_AXPBY] = {"xyZAB", 0, 0},
    [STARMG_AXPBYPZ] = {"xyZAB", 0, 'z'},
    [STARMG_CG_DIRECTION] = {"XYzAB", 0, 'y'},
    [STARMG_XPAYPBZ] = {"xyZAB", 0, 0},
};

static const char small[] = "xyzwuvab", capital[] = "XYZWUVAB";

static bool has_capital(starmg_vector_op op, int k)
{
    return strchr(ops[op].letters, capital[k]) != NULL;
}

static bool uses(starmg_vector_op op, int k)
{
    return has_capital(op, k) || strchr(ops[op].letters, small[k]);
}

struct fields {
    ref_field of[FIELDS];
};

static ref_field blend(double complex b, ref_field next, ref_field previous)
{
    return ref_sum(ref_scaled(b, next), 1 - b, previous);
}

static struct fields updated(starmg_vector_op op, struct fields old, double complex a,
                             double complex b)
{
    const ref_field x = old.of[X], y = old.of[Y], z = old.of[Z], w = old.of[W], v = old.of[V];
    switch (op) {
    case STARMG_AXPBY_NORM:
    case STARMG_AXPBY:
        return (struct fields){{[Z] = ref_sum(ref_scaled(a, x), b, y)}};
    case STARMG_SCALE_AXPY_NORM:
        return (struct fields){{[X] = ref_scaled(a, x), [Z] = ref_sum(y, b * a, x)}};
    case STARMG_MR_STEP:
        return (struct fields){{[X] = ref_sum(x, -a, z), [Y] = ref_sum(y, a, x)}};
    case STARMG_BICGSTAB_STEP:
        return (struct fields){{[Y] = ref_sum(y, -b, w), [Z] = ref_sum(ref_sum(z, a, x), b, y)}};
    case STARMG_CG3_RESIDUAL_START:
        return (struct fields){{ref_sum(x, -a, z), x}};
    case STARMG_CG3_RESIDUAL_STEP:
        return (struct fields){{blend(b, ref_sum(x, -a, z), y), x}};
    case STARMG_CG3_START:
        return (struct fields){{ref_sum(x, a, y), ref_sum(y, -a, v), x, y}};
    case STARMG_CG3_STEP:
        return (struct fields){
            {blend(b, ref_sum(x, a, y), z), blend(b, ref_sum(y, -a, v), w), x, y}};
    case STARMG_ZERO:
    case STARMG_SCALE:
        return (struct fields){{ref_scaled(a, x)}};
    case STARMG_XPAY:
        return (struct fields){{[Y] = ref_sum(x, a, y)}};
    case STARMG_AXPBYPZ:
        return (struct fields){{[Z] = ref_sum(ref_sum(z, a, x), b, y)}};
    case STARMG_XPAYPBZ:
        return (struct fields){{[Z] = ref_sum(ref_sum(x, a, y), b, z)}};
    case STARMG_CG_DIRECTION:
        return (struct fields){{ref_sum(z, b, x), ref_sum(y, a, x)}};
    default:
        return has_capital(op, Y) ? (struct fields){{[Y] = ref_sum(y, a, x)}} : old;
    }
}

static ref_total norm2(ref_field f)
{
    return ref_real_dot(f, f);
}

static ref_total expected_result(starmg_vector_op op, int k, struct fields now, ref_field old_y,
                                 int parity)
{
    const ref_field y = now.of[Y], z = now.of[Z];
    const ref_field x =
        op == STARMG_HEAVY_QUARK_RESIDUAL_OF_SUM ? ref_sum(now.of[X], 1, y) : now.of[X];
    switch (op) {
    case STARMG_NORM1:
        return ref_norm1(x);
    case STARMG_REAL_DOT:
    case STARMG_AXPY_REAL_DOT:
        return ref_real_dot(x, y);
    case STARMG_DOT:
    case STARMG_DOT_NORM:
        return k == 0 ? ref_dot(x, y) : norm2(x);
    case STARMG_TWO_NORMS_REAL_DOT:
    case STARMG_THREE_NORMS_REAL_DOT:
        return k == 0 ? norm2(x) : k == 1 ? norm2(y) : k == 2 ? ref_real_dot(y, z) : norm2(z);
    case STARMG_HEAVY_QUARK_RESIDUAL:
    case STARMG_HEAVY_QUARK_RESIDUAL_OF_SUM:
        return k == 0 ? norm2(x) : k == 1 ? norm2(z) : ref_mean_ratio(x, z, parity);
    case STARMG_AXPBY_NORM:
    case STARMG_SCALE_AXPY_NORM:
        return norm2(z);
    case STARMG_AXPY_DOT:
        return ref_dot(z, y);
    case STARMG_BICGSTAB_STEP:
        return k == 0 ? ref_dot(now.of[U], y) : norm2(y);
    case STARMG_AXPY_NORM:
    case STARMG_CG_STEP:
    case STARMG_CG3_START:
    case STARMG_CG3_STEP:
        return k == 0 ? norm2(y) : ref_real_dot(y, ref_sum(y, -1, old_y));
    default:
        return norm2(x);
    }
}

struct call {
    starmg_vector_op op;
    starmg_field *field[FIELDS];
    double complex a, b;
};

static struct call random_call(starmg_vector_op op, starmg_field_spec spec, starmg_precision higher)
{
    struct call call = {op, .a = uses(op, FIELDS) * 0.7 - 0.4 * I * has_capital(op, FIELDS),
                        .b = uses(op, FIELDS + 1) * -1.3 + 0.6 * I * has_capital(op, FIELDS + 1)};
    for (int k = 0; k < FIELDS; k++) {
        starmg_field_spec own = spec;
        own.precision = small[k] == ops[op].higher ? higher : spec.precision;
        call.field[k] = uses(op, k) ? random_field(own, k) : NULL;
    }
    return call;
}

static starmg_status compute(const struct call *c, starmg_complex_d *results)
{
    return starmg_vector_compute(test_context(), c->op,
                                 STARMG_OPERANDS(.x = c->field[X], .y = c->field[Y],
                                                 .z = c->field[Z], .w = c->field[W],
                                                 .u = c->field[U], .v = c->field[V],
                                                 .a = {.re = creal(c->a), .im = cimag(c->a)},
                                                 .b = {.re = creal(c->b), .im = cimag(c->b)}),
                                 results);
}

static struct fields contents(const struct call *call)
{
    struct fields fields = {0};
    for (int k = 0; k < FIELDS; k++)
        if (call->field[k])
            fields.of[k] = download(call->field[k]);
    return fields;
}

/* One rounding to the storage format: half a unit of the site's largest number in fixed point. */
static void assert_stored(const char *what, ref_field actual, ref_field expected,
                          starmg_precision precision)
{
    static const double rounding[PRECISIONS] = {1e-15, 6e-8, 1.0 / 32767, 1.0 / 127};
    if (ref_norm(expected) == 0)
        ck_assert_double_eq(ref_norm(actual), 0);
    else
        assert_within(what, actual, expected, rounding[precision]);
}

static void assert_call_is_right(const struct call *call)
{
    starmg_complex_d results[4];
    const struct fields old = contents(call), expected = updated(call->op, old, call->a, call->b);
    ASSERT_OK(compute(call, results));
    const struct fields now = contents(call);
    for (int k = 0; k < FIELDS; k++) {
        const char *what = test_format("%c after operation %d", small[k], call->op);
        if (has_capital(call->op, k))
            assert_stored(what, now.of[k], expected.of[k], spec_of(call->field[k]).precision);
        else if (call->field[k] && !(has_capital(call->op, Z) && call->field[k] == call->field[Z]))
            assert_same_bits(what, now.of[k], old.of[k]);
    }
    const int parity = (int)spec_of(call->field[X]).sites - 1;
    for (int k = 0; k < ops[call->op].results; k++)
        assert_total(test_format("result %d of operation %d", k, call->op), results[k],
                     expected_result(call->op, k, now, old.of[Y], parity));
}

START_TEST(every_operation)
{
    const starmg_precision precision = next_choice(&_i, PRECISIONS);
    test_label("kind %d, %s", _i, precision_name(precision));
    for (int op = 0; op < OPS; op++) {
        const struct call call = random_call(op, spinor_kind(_i, precision), precision);
        assert_call_is_right(&call);
    }
}
END_TEST

START_TEST(solution_in_a_higher_precision)
{
    const starmg_precision low = STARMG_SINGLE + next_choice(&_i, PRECISIONS - 1);
    for (int op = 0; op < OPS; op++) {
        for (starmg_precision high = 0; high < low && ops[op].higher; high++) {
            const struct call call = random_call(op, spinor_kind(_i, low), high);
            assert_call_is_right(&call);
        }
    }
}
END_TEST

/* On a GPU, fine spinors have kernels of their own where the sites fill whole thread blocks. */
START_TEST(the_fields_of_a_solver)
{
    starmg_field_spec spec = spinor_kind(_i == 2 ? 2 : 0, _i % 2 ? STARMG_HALF : STARMG_SINGLE);
    memcpy(spec.dims, (const int[]){4, 4, 4, 8}, sizeof spec.dims);
    for (int op = 0; op < OPS; op++) {
        const struct call call = random_call(op, spec, _i == 3 ? STARMG_HALF : STARMG_SINGLE);
        assert_call_is_right(&call);
    }
}
END_TEST

/* Each thread block then takes several groups of sites, and the last block fewer. */
START_TEST(more_sites_than_a_gpu_takes_at_once)
{
    require_gpu();
    starmg_field_spec spec = spinor_kind(4, STARMG_SINGLE);
    memcpy(spec.dims, (const int[]){10, 14, 10, 14}, sizeof spec.dims);
    const struct call call = random_call(STARMG_BICGSTAB_STEP, spec, STARMG_SINGLE);
    assert_call_is_right(&call);
}
END_TEST

static void import(starmg_field *field, ref_field values)
{
    ASSERT_OK(starmg_field_import(field, local_part(field, values).values, STARMG_DOUBLE));
}

START_TEST(sites_of_any_size_and_empty_ones)
{
    starmg_field_spec spec = spinor_kind(0, _i);
    spec.dims[3] = 48;
    ref_field weights = ref_zero(ref_coords_from(spec.dims), 1, 1);
    for (size_t site = 0; site < ref_volume(weights.dims); site++)
        weights.values[site] = site % 7 ? pow(10, (double)(site % 51) - 25) : 0;
    for (int op = 1; op < OPS; op += 2) {
        const struct call call = random_call(op, spec, _i);
        for (int k = 0; k < FIELDS; k++)
            if (call.field[k])
                import(call.field[k], ref_weighted(weights, download(call.field[k])));
        assert_call_is_right(&call);
    }
}
END_TEST

/* Sites of up to 2^500 cancel in pairs, and leave two small ones that no floating-point sum would
 * keep. */
START_TEST(ill_conditioned_sum)
{
    const ref_coords dims = XYZT(6, 4, 10, 12);
    const size_t half = ref_volume(dims) / 2;
    const int range = _i ? 120 : 500;
    ref_field x = ref_random(dims, 12, 1, 1), y = ref_random(dims, 12, 1, 2);
    for (size_t i = 0; i < 12 * half; i++) {
        x.values[i] *= i < 12 ? 0 : ldexp(1, (int)(i / 12 * 37 % (2 * range)) - range);
        x.values[i + 12 * half] = -x.values[i];
        y.values[i + 12 * half] = y.values[i];
    }
    x.values[0] = 0x3p-100;
    x.values[12 * half] = 0x1p-125 * I;
    y.values[0] = y.values[12 * half] = 1 + I;
    starmg_field *fields[] = {upload_spinors(x, 4, _i), upload_spinors(y, 4, _i)};
    starmg_complex_d dot[2];
    ASSERT_OK(starmg_vector_compute(test_context(), STARMG_DOT,
                                    STARMG_OPERANDS(.x = fields[0], .y = fields[1]), dot));
    const starmg_block_operands block = {sizeof block, 1, 1, fields, fields + 1, NULL};
    ASSERT_OK(starmg_block_compute(test_context(), STARMG_BLOCK_DOT, &block, dot + 1));
    /* In a hybrid run the two sites of a pair may be rounded by different processors. */
    if (test_workers().cpu_workers > 0 && test_workers().cuda_workers > 0)
        test_skip("CPU and CUDA workers agree only to tolerance");
    for (int k = 0; k < 2; k++) {
        ck_assert_double_eq(dot[k].re, 0x3p-100 + 0x1p-125);
        ck_assert_double_eq(dot[k].im, 0x3p-100 - 0x1p-125);
    }
}
END_TEST

static void assert_refused(const struct call *call, const char *word)
{
    const struct fields before = contents(call);
    ASSERT_FAILS(compute(call, (starmg_complex_d[4]){0}), STARMG_ERROR_ARGUMENT, word);
    for (int k = 0; k < FIELDS; k++)
        if (call->field[k])
            assert_same_bits("a field", download(call->field[k]), before.of[k]);
}

START_TEST(aliases_are_right_or_refused)
{
    for (int op = 0; op < OPS; op++) {
        const struct call distinct = random_call(op, spinor_kind(5, _i), _i);
        for (int pair = 0; pair < FIELDS * FIELDS; pair++) {
            const int i = pair / FIELDS, j = pair % FIELDS;
            if (i >= j || !uses(op, i) || !uses(op, j))
                continue;
            struct call call = distinct;
            call.field[j] = call.field[i];
            if ((has_capital(op, i) || has_capital(op, j)) && op != STARMG_AXPBY &&
                op != STARMG_AXPBY_NORM)
                assert_refused(&call, "same field");
            else
                assert_call_is_right(&call);
        }
    }
}
END_TEST

START_TEST(mismatches_change_nothing)
{
    const starmg_field_spec usual = spinor_kind(0, STARMG_SINGLE);
    starmg_field_spec specs[] = {usual, usual, usual, usual, usual, usual, usual};
    specs[0].dims[1] = 4;
    specs[1].spins = 2, specs[1].colours = 6;
    specs[2].precision = STARMG_HALF;
    specs[3].sites = STARMG_ODD_SITES;
    specs[4].sites = STARMG_ALL_SITES;
    specs[5].kind = STARMG_FIELD_VECTORS, specs[5].vectors = 2;
    specs[6].kind = STARMG_FIELD_LINKS, specs[6].sites = STARMG_ALL_SITES;
    const struct call good = random_call(STARMG_BICGSTAB_STEP, usual, STARMG_SINGLE);
    for (int i = 0; i < COUNT(specs); i++) {
        struct call call = good;
        call.field[1 + i % 4] = random_field(specs[i], 9);
        assert_refused(&call, i == 2 ? "precision" : "must hold");
    }
    struct call call = good;
    call.field[W] = random_field(spinor_kind(0, STARMG_DOUBLE), 9);
    assert_refused(&call, "w must be in single");
    call = good, call.field[Z] = random_field(specs[2], 9);
    assert_refused(&call, "or a higher one");
    call = good, call.field[U] = test_rank() == test_ranks() - 1 ? NULL : good.field[U];
    ASSERT_FAILS(compute(&call, (starmg_complex_d[2]){0}), STARMG_ERROR_ARGUMENT,
                 "u must not be NULL");
    call = good, call.op = STARMG_DOT;
    assert_refused(&call, "has no z");
    call = good, call.a = NAN;
    assert_refused(&call, "finite");
    call = random_call(STARMG_CG_STEP, usual, STARMG_SINGLE), call.a = I;
    assert_refused(&call, "real");
    assert_call_is_right(&good);
}
END_TEST

START_TEST(overflow_is_an_error)
{
    struct call call = random_call(STARMG_AXPY_NORM, spinor_kind(1, _i), _i);
    call.a = 1e300;
    ASSERT_FAILS(compute(&call, &(starmg_complex_d){0}), STARMG_ERROR_DATA, "not finite");
    assert_context_works();
}
END_TEST

/* y -= x (x, y) / (x, x), then y *= (x, y) / 0, without the host seeing any of those numbers. */
START_TEST(results_feed_later_tasks)
{
    starmg_context *context = test_context();
    starmg_field *x = random_field(spinor_kind(_i, STARMG_DOUBLE), 1),
                 *y = random_field(spec_of(x), 2);
    starmg_scalars *s = new_scalars(), *zero = new_scalars();
    const ref_field x0 = download(x), y0 = download(y);
    const ref_field expected = ref_sum(y0, -ref_dot(x0, y0).value / norm2(x0).value, x0);
    const starmg_operands *project =
        STARMG_OPERANDS(.x = x, .y = y, .a = {-1, .times = s, .over = s, .over_at = 1});
    starmg_complex_d result;

    ASSERT_FAILS(starmg_vector_submit(context, STARMG_AXPY, project, NULL), STARMG_ERROR_ARGUMENT,
                 "hold 0 results");
    ASSERT_OK(starmg_context_begin(context));
    ASSERT_OK(starmg_vector_submit(context, STARMG_DOT_NORM, STARMG_OPERANDS(.x = x, .y = y), s));
    ASSERT_OK(starmg_vector_submit(context, STARMG_AXPY_NORM, project, s));
    ASSERT_OK(starmg_scalars_read(s, 1, &result));
    ASSERT_OK(starmg_context_end(context));
    assert_close("y", download(y), expected, STARMG_DOUBLE);
    assert_total("its norm", result, norm2(download(y)));

    ASSERT_OK(starmg_vector_submit(context, STARMG_NORM2,
                                   STARMG_OPERANDS(.x = new_field(spec_of(x))), zero));
    ASSERT_OK(starmg_vector_submit(
        context, STARMG_SCALE, STARMG_OPERANDS(.x = y, .a = {1, .times = s, .over = zero}), NULL));
    ck_assert_double_eq(ref_norm(download(y)), 0);
}
END_TEST

/* The results of all operations, and the norms of what they leave in their fields. */
static ref_field all_results(void)
{
    ref_field all = ref_zero(XYZT(OPS, 1, 1, 1), 5, 1);
    for (int op = 0; op < OPS; op++) {
        const struct call call =
            random_call(op, spinor_kind(op % SPINOR_KINDS, op % 5 % PRECISIONS), STARMG_DOUBLE);
        starmg_complex_d results[4] = {0};
        ASSERT_OK(compute(&call, results));
        memcpy(ref_entry(all, op, 0, 0), results, sizeof results);
        for (int k = 0; k < FIELDS; k++)
            *ref_entry(all, op, 4, 0) += call.field[k] ? ref_norm(download(call.field[k])) : 0;
    }
    return all;
}

START_TEST(same_bits)
{
    assert_same_bits_under(_i, all_results);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(every_operation, PRECISIONS * SPINOR_KINDS, 7),
        TEST_SAMPLED(solution_in_a_higher_precision, (PRECISIONS - 1) * SPINOR_KINDS, 7),
        TEST_SAMPLED(sites_of_any_size_and_empty_ones, PRECISIONS, 3),
        TEST_ONE_RANK(the_fields_of_a_solver, 4),
        TEST_ONE_RANK(more_sites_than_a_gpu_takes_at_once, 1),
        TEST_CASES(ill_conditioned_sum, 2),
        TEST_ONE_RANK(aliases_are_right_or_refused, PRECISIONS),
        TEST(mismatches_change_nothing),
        TEST_SAMPLED(overflow_is_an_error, PRECISIONS, 3),
        TEST_SAMPLED(results_feed_later_tasks, SPINOR_KINDS, 2),
        TEST_SAMPLED(same_bits, BIT_SETTINGS, 3),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
