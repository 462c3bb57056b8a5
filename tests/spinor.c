/* The inline spinor algebra in C, C++ and CUDA, against dense matrices and their identities. */
#include "config.h"
#include "support/suite.h"
#include "tests/algebra/call.h"

#include <math.h>

enum { VARIANTS = 3 * 2, BASES = 2 };

static const ref_coords one_site = {{1, 1, 1, 1}};

static int (*backend)(struct call *);
static starmg_precision precision;

static void choose_variant(int *number)
{
    precision = next_choice(number, 2);
    const int language = next_choice(number, 3);
    test_label("%s, %s", (const char *[]){"C", "C++", "CUDA"}[language], precision_name(precision));
    backend = language == 0 ? call_in_c : call_in_cxx;
    if (language == 2 && test_workers().cuda_workers == 0)
        test_skip("no GPU");
#ifdef HAVE_CUDA
    backend = language == 2 ? call_on_device : backend;
#endif
}

static void put(starmg_complex_d *to, ref_field from)
{
    for (size_t k = 0; from.values && k < ref_length(from); k++)
        to[k] = starmg_make_d(creal(from.values[k]), cimag(from.values[k]));
}

static ref_field stale(int rows)
{
    return ref_random(one_site, rows, 1, 99);
}

/* The first `rows` outputs, which held stale values before. */
static ref_field result(struct call call, ref_field a, ref_field b, int rows)
{
    ref_field out = stale(rows);
    call.in_single = precision == STARMG_SINGLE;
    put(call.a, a);
    put(call.b, b);
    put(call.out, out);
    ck_assert_int_eq(backend(&call), 0);
    for (int k = 0; k < rows; k++)
        out.values[k] = call.out[k].re + I * call.out[k].im;
    return out;
}

/* The matrix of a linear function. */
static ref_field matrix_of(struct call call, int rows, int columns)
{
    ref_field m = ref_zero(one_site, rows, columns), unit = ref_identity(one_site, columns);
    for (int k = 0; k < columns; k++)
        ref_add_submatrix(
            m, 0, k, 1, result(call, ref_submatrix(unit, 0, k, columns, 1), (ref_field){0}, rows));
    return m;
}

static ref_field gamma_of(starmg_basis basis, int mu)
{
    return matrix_of((struct call){GAMMA, .basis = basis, .i = mu}, 12, 12);
}

static void assert_equal(const char *what, ref_field actual, ref_field expected)
{
    /* Shifted, so that an expected zero has a relative error too. */
    const ref_field shift = ref_random(one_site, actual.rows, actual.columns, 7);
    assert_close(what, ref_sum(actual, 1, shift), ref_sum(expected, 1, shift), precision);
}

START_TEST(clifford_algebra)
{
    choose_variant(&_i);
    const ref_field one = ref_identity(one_site, 12);
    ref_field g[5], product = one;
    for (int mu = 0; mu < 5; mu++) {
        g[mu] = gamma_of(_i, mu);
        product = ref_product(product, g[mu]);
        assert_equal("g^+", ref_adjoint(g[mu]), g[mu]);
        assert_equal("i g", matrix_of((struct call){I_GAMMA, .basis = _i, .i = mu}, 12, 12),
                     ref_scaled(I, g[mu]));
    }
    assert_equal("gx gy gz gt g5", product, one);
    for (int k = 0; k < 25; k++) {
        const int mu = k / 5, nu = k % 5;
        const ref_field ab = ref_product(g[mu], g[nu]), ba = ref_product(g[nu], g[mu]);
        assert_equal("anticommutator", ref_sum(ab, 1, ba), ref_scaled(2 * (mu == nu), one));
        assert_equal("sigma",
                     matrix_of((struct call){SIGMA, .basis = _i, .i = mu, .j = nu}, 12, 12),
                     ref_scaled(0.5, ref_sum(ab, -1, ba)));
    }
}
END_TEST

START_TEST(the_two_bases)
{
    choose_variant(&_i);
    const double rows[4][4] = {{0, 1, 0, 1}, {-1, 0, -1, 0}, {0, 1, 0, -1}, {-1, 0, 1, 0}};
    ref_field expected = ref_zero(one_site, 12, 12);
    for (int k = 0; k < 16; k++)
        ref_add_submatrix(expected, k / 4 * 3, k % 4 * 3, rows[k / 4][k % 4] / sqrt(2),
                          ref_identity(one_site, 3));
    const ref_field there = matrix_of((struct call){CHANGE_BASIS, .basis = STARMG_UKQCD}, 12, 12);
    const ref_field back =
        matrix_of((struct call){CHANGE_BASIS, .basis = STARMG_DEGRAND_ROSSI}, 12, 12);
    assert_equal("the change", there, expected);
    assert_equal("there and back", ref_product(back, there), ref_identity(one_site, 12));
    assert_equal("UKQCD gt", gamma_of(STARMG_UKQCD, 3), ref_gamma5(one_site, 12));
    for (int mu = 0; mu < 5; mu++) {
        const ref_field g = gamma_of(STARMG_DEGRAND_ROSSI, mu);
        assert_equal("g", g, mu < 4 ? ref_gamma(one_site, mu) : ref_gamma5(one_site, 12));
        assert_equal("g in UKQCD", gamma_of(STARMG_UKQCD, mu),
                     ref_product(there, ref_product(g, back)));
    }
}
END_TEST

START_TEST(projectors)
{
    choose_variant(&_i);
    const ref_field one = ref_identity(one_site, 12);
    for (int k = 0; k < 10; k++) {
        struct call call = {PROJECT, .basis = _i, .i = k / 2, .sign = k % 2 ? -1 : 1};
        const ref_field whole = ref_sum(one, call.sign, gamma_of(_i, call.i));
        const int kept = ref_norm(ref_submatrix(whole, 0, 0, 6, 12)) > 0 ? 0 : 6;
        const ref_field project = matrix_of(call, 6, 12);
        assert_equal("projection", project, ref_submatrix(whole, kept, 0, 6, 12));
        call.function = RECONSTRUCT;
        assert_equal("reconstruction", ref_product(matrix_of(call, 12, 6), project), whole);
    }
    for (int chirality = 0; chirality < 2; chirality++) {
        const ref_field rows = ref_submatrix(one, 6 * chirality, 0, 6, 12);
        assert_equal("chiral part", matrix_of((struct call){CHIRAL_PROJECT, .i = chirality}, 6, 12),
                     rows);
        assert_equal("its spinor",
                     matrix_of((struct call){CHIRAL_RECONSTRUCT, .i = chirality}, 12, 6),
                     ref_adjoint(rows));
    }
}
END_TEST

static ref_field packed(ref_field h)
{
    ref_field p = ref_zero(one_site, ENTRIES, 1);
    double complex *next = p.values + (h.rows + 1) / 2;
    for (int r = 0; r < h.rows; r++) {
        p.values[r / 2] += (r % 2 ? I : 1) * *ref_entry(h, 0, r, r);
        for (int c = 0; c < r; c++)
            *next++ = *ref_entry(h, 0, r, c);
    }
    return p;
}

START_TEST(sums_and_matrices)
{
    choose_variant(&_i);
    const int spins = 1 << _i, n = 3 * spins;
    const ref_field a = ref_random(one_site, n, 1, 1), b = ref_random(one_site, n, 1, 2);
    assert_equal("a + b", result((struct call){ADD, .spins = spins}, a, b, n), ref_sum(a, 1, b));
    assert_equal("a - b", result((struct call){SUBTRACT, .spins = spins}, a, b, n),
                 ref_sum(a, -1, b));
    assert_equal("z a", result((struct call){SCALE, .spins = spins}, a, b, n),
                 ref_scaled(b.values[0], a));

    const ref_field u = ref_random(one_site, 3, 3, 3), noise = ref_random(one_site, n, n, 4);
    for (int adjoint = 0; adjoint < 2; adjoint++) {
        ref_field each_spin = ref_zero(one_site, n, n);
        for (int s = 0; s < n; s += 3)
            ref_add_submatrix(each_spin, s, s, 1, adjoint ? ref_adjoint(u) : u);
        const ref_field product = ref_product(each_spin, a);
        assert_equal("u a", result((struct call){COLOUR, .spins = spins, .i = adjoint}, a, u, n),
                     product);
        assert_equal("+= u a",
                     result((struct call){COLOUR_ADD, .spins = spins, .i = adjoint}, a, u, n),
                     ref_sum(stale(n), 1, product));
    }
    const ref_field h = ref_sum(noise, 1, ref_adjoint(noise));
    assert_equal("h a", result((struct call){HERMITIAN, .spins = spins}, a, packed(h), n),
                 ref_product(h, a));
}
END_TEST

static ref_field spin_of(ref_field spinor, int spin)
{
    return ref_submatrix(spinor, 3 * spin, 0, 3, 1);
}

static ref_field outer(ref_field a, ref_field b)
{
    ref_field m = ref_product(a, ref_adjoint(b));
    return (ref_field){one_site, 9, 1, m.values};
}

START_TEST(products)
{
    choose_variant(&_i);
    const int spins = 1 << _i;
    const ref_field a = ref_random(one_site, 3 * spins, 1, 5), b = ref_random(one_site, 12, 1, 6);
    assert_equal("inner", result((struct call){INNER, .spins = spins}, a, b, 1),
                 ref_product(ref_adjoint(a), ref_submatrix(b, 0, 0, 3 * spins, 1)));
    ref_field trace = ref_zero(one_site, 9, 1);
    for (int k = 0; k < 4 * spins; k++) {
        const int i = k / 4, j = k % 4;
        const ref_field p = spin_of(a, i), q = spin_of(b, j);
        const double complex *x = p.values, *y = q.values;
        double complex contraction = x[0] * y[0] + x[1] * y[1] + x[2] * y[2];
        double complex cross[] = {x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2],
                                  x[0] * y[1] - x[1] * y[0]};
        assert_equal("two spins", result((struct call){SPIN_INNER, .i = i, .j = j}, a, b, 1),
                     ref_product(ref_adjoint(p), q));
        assert_equal("contraction", result((struct call){CONTRACT, .i = i, .j = j}, a, b, 1),
                     (ref_field){one_site, 1, 1, &contraction});
        assert_equal("cross", result((struct call){CROSS, .i = i, .j = j}, a, b, 3),
                     (ref_field){one_site, 3, 1, cross});
        assert_equal("outer", result((struct call){OUTER, .i = i, .j = j}, a, b, 9), outer(p, q));
        ref_add(trace, i == j, outer(p, q));
    }
    assert_equal("traced", result((struct call){OUTER_TRACED, .spins = spins}, a, b, 9), trace);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_ONE_RANK(clifford_algebra, VARIANTS * BASES),
        TEST_ONE_RANK(the_two_bases, VARIANTS),
        TEST_ONE_RANK(projectors, VARIANTS * BASES),
        TEST_ONE_RANK(sums_and_matrices, VARIANTS * 3),
        TEST_ONE_RANK(products, VARIANTS * 3),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
