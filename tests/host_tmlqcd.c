/* A host that calls libDDalphaAMG as tmLQCD does, and checks each answer with the reference. */
#include "src/hosts/ddalphaamg/DDalphaAMG.h"
#include "support/suite.h"

#include <math.h>
#include <string.h>

static const ref_coords dims = {{4, 4, 4, 12}};
static const double tolerance = 1e-11, theta[4] = {0.2, 0, -0.3, 1};

static struct {
    MPI_Comm cart; /* its axes are t, x, y, z */
    ref_coords local, origin;
    bool has_x_fastest;
    double csw;
    ref_field links;
    DDalphaAMG_parameters p;
    DDalphaAMG_status status;
} host;

/* ---- The host's layouts ---- */

static int rank_at(MPI_Comm comm, const int c[], int *rank)
{
    return MPI_Cart_rank(comm, (const int[]){c[0], c[3], c[2], c[1]}, rank);
}

static int site_index(int t, int z, int y, int x)
{
    const int *e = host.local.at;
    return host.has_x_fastest ? ((t * e[2] + z) * e[1] + y) * e[0] + x
                              : ((t * e[0] + x) * e[1] + y) * e[2] + z;
}

static int spinor_index(int t, int z, int y, int x)
{
    return 24 * site_index(t, z, y, x);
}

/* Memory has the links of a site as t, x, y, z. */
static int link_index(int t, int z, int y, int x, int mu)
{
    return 72 * site_index(t, z, y, x) + 18 * ((4 - mu) % 4);
}

/* Copies this rank's sites of a spinor, or of links, in either direction. */
static void move_sites(ref_field f, double *array, bool to_array)
{
    const bool are_links = f.columns == 3;
    for (size_t k = 0; k < ref_volume(host.local); k++) {
        const ref_coords x = ref_position(host.local, k);
        ref_coords global = x;
        for (int mu = 0; mu < 4; mu++)
            global.at[mu] += host.origin.at[mu];
        for (int mu = 0; mu < (are_links ? 4 : 1); mu++) {
            void *ours = ref_entry(f, ref_site(dims, global), 3 * mu, 0);
            void *theirs =
                array + (are_links ? link_index(x.at[3], x.at[2], x.at[1], x.at[0], 3 - mu)
                                   : spinor_index(x.at[3], x.at[2], x.at[1], x.at[0]));
            memcpy(to_array ? theirs : ours, to_array ? ours : theirs,
                   (are_links ? 18 : 24) * sizeof(double));
        }
    }
}

static double *array_of(ref_field f)
{
    double *array = ref_allocate(ref_volume(host.local) * f.rows * f.columns * sizeof *f.values);
    move_sites(f, array, true);
    return array;
}

static ref_field spinor_of(double *array)
{
    const ref_field f = ref_zero(dims, 12, 1);
    move_sites(f, array, false);
    MPI_Allreduce(MPI_IN_PLACE, f.values, 2 * (int)ref_length(f), MPI_DOUBLE, MPI_SUM, host.cart);
    return f;
}

/* ---- Its operators ---- */

/* Conjugating with gy negates the other three gamma matrices, which gives tmLQCD's. */
static ref_field in_host_basis(ref_field matrix)
{
    const ref_field gy = ref_gamma(dims, 1);
    return ref_scaled(1 / (2 * host.p.kappa), ref_product(gy, ref_product(matrix, gy)));
}

static ref_stencil wilson(void)
{
    const double angles[4] = {M_PI * theta[0], M_PI * theta[1], M_PI * theta[2], M_PI * theta[3]};
    const double kappa = host.p.kappa, c = kappa * host.csw;
    ref_stencil d = ref_wilson(ref_with_spread_boundary(host.links, angles),
                               ref_clover_term(host.links, c, c), kappa, 0);
    d.site = in_host_basis(d.site);
    for (int k = 0; k < d.hops; k++)
        d.hop[k].matrix = in_host_basis(d.hop[k].matrix);
    return d;
}

static ref_stencil one_flavour(ref_stencil d, double sign)
{
    d.site = ref_sum(d.site, I * sign * (host.p.mu + host.p.mu_even_shift), ref_gamma5(dims, 12));
    return ref_with_odd_twist(d, sign * (host.p.mu_odd_shift - host.p.mu_even_shift));
}

/* g D x, where D may be the Schur complement on the odd sites. */
static ref_field undone(const ref_stencil *d, ref_field g, bool on_odd_sites, ref_field x)
{
    return ref_product(g, on_odd_sites ? ref_schur(d, (ref_schur_form){.parity = 1}, x)
                                       : ref_apply(d, x));
}

/* ---- Its calls ---- */

static void assert_success(void)
{
    ck_assert_int_gt(host.status.success, 0);
    ck_assert_double_gt(host.status.time, 0);
}

static void update_parameters(void)
{
    DDalphaAMG_parameters in_force;
    DDalphaAMG_update_parameters(&host.p, &host.status);
    DDalphaAMG_get_parameters(&in_force);
    ck_assert(in_force.mu == host.p.mu && in_force.vector_index_fct == spinor_index);
}

static void set_links(uint64_t seed)
{
    host.links = ref_sum(random_links(dims, 1), 0.05, random_links(dims, seed));
    DDalphaAMG_set_configuration(array_of(host.links), &host.status);
    assert_success();
    ck_assert_double_eq_tol(host.status.info, 3 * ref_plaquette(host.links), 1e-12);
}

static DDalphaAMG_init init_on(int levels, double csw)
{
    const int ranks = test_ranks(), split = ranks % 2 ? 1 : 2;
    const int grid[4] = {ranks == 4 ? 1 : ranks / split, split, 1, ranks == 4 ? 2 : 1};
    int place[4];
    MPI_Cart_create(MPI_COMM_WORLD, 4, grid, (const int[]){1, 1, 1, 1}, 0, &host.cart);
    MPI_Cart_coords(host.cart, test_rank(), 4, place);
    DDalphaAMG_init init = {.comm_cart = host.cart,
                            .Cart_rank = rank_at,
                            .block_lattice = {2, 2, 2, 2},
                            .bc = 2,
                            .number_of_levels = levels,
                            .kappa = 0.11,
                            .mu = 0.02,
                            .csw = csw};
    for (int mu = 0; mu < 4; mu++) {
        init.global_lattice[3 - mu] = dims.at[mu];
        init.procs[3 - mu] = grid[(mu + 1) % 4];
        init.theta[3 - mu] = theta[mu];
        host.local.at[mu] = dims.at[mu] / init.procs[3 - mu];
        host.origin.at[mu] = host.local.at[mu] * place[(mu + 1) % 4];
    }
    host.csw = csw;
    return init;
}

static void start(int levels, double csw, bool has_x_fastest)
{
    test_workers();
    DDalphaAMG_init init = init_on(levels, csw);
    DDalphaAMG_initialize(&init, &host.p, &host.status);
    ck_assert_int_eq(host.status.success, levels);
    host.has_x_fastest = has_x_fastest;
    host.p.conf_index_fct = link_index;
    host.p.vector_index_fct = spinor_index;
    host.p.mg_basis_vectors[0] = host.p.mg_basis_vectors[1] = 4;
    host.p.setup_iterations[0] = host.p.setup_iterations[1] = 1;
    update_parameters();
    assert_success();
    set_links(2);
    DDalphaAMG_setup(&host.status);
    assert_success();
}

static void stop(void)
{
    DDalphaAMG_finalize();
    MPI_Comm_free(&host.cart);
}

enum system { PLAIN, SQUARED, SQUARED_ODD, WITH_GUESS };

static ref_field source(enum system system, uint64_t seed)
{
    const ref_field b = ref_random(dims, 12, 1, seed);
    return system == SQUARED_ODD ? ref_on_parity(1, b) : b;
}

static void assert_solves_one_flavour(enum system system, double mu, double odd_shift)
{
    const size_t mark = ref_mark();
    host.p.mu = mu;
    host.p.mu_odd_shift = odd_shift;
    update_parameters();
    const ref_field b = source(system, 3), g5 = ref_gamma5(dims, 12);
    double *in = array_of(b), *out = array_of(source(PLAIN, 4));
    (system == PLAIN     ? DDalphaAMG_solve
     : system == SQUARED ? DDalphaAMG_solve_squared
                         : DDalphaAMG_solve_squared_odd)(out, in, tolerance, &host.status);
    assert_success();
    ck_assert(host.status.iter_count > 0 && host.status.info <= tolerance);
    assert_same_bits("the source", spinor_of(in), b);
    const ref_stencil d = wilson(), plus = one_flavour(d, 1), minus = one_flavour(d, -1);
    const bool odd = system == SQUARED_ODD;
    const ref_field x = spinor_of(out);
    assert_within("D x",
                  system == PLAIN ? ref_apply(&plus, x)
                                  : undone(&plus, g5, odd, undone(&minus, g5, odd, x)),
                  b, tolerance);
    ref_release(mark);
}

static void assert_doublet_solved(enum system system, double shift, double *const in[2],
                                  double *const out[2])
{
    const size_t mark = ref_mark();
    const ref_stencil d = wilson(), plus = ref_doublet(&d, host.p.mu, host.p.epsbar, shift);
    const ref_field x = ref_flavours_joined(spinor_of(out[0]), spinor_of(out[1]));
    ref_field image = ref_apply(&plus, x);
    if (system == SQUARED_ODD) {
        const ref_stencil minus = ref_doublet(&d, host.p.mu, host.p.epsbar, -shift);
        const ref_field g = ref_product(ref_gamma5(dims, 24), ref_flavour_exchange(dims));
        image = undone(&plus, g, true, undone(&minus, g, true, x));
    }
    assert_within("Dh x", image, ref_flavours_joined(spinor_of(in[0]), spinor_of(in[1])),
                  tolerance);
    ref_release(mark);
}

static void assert_solves_doublet(enum system system, double mu, double shift)
{
    host.p.mu = mu;
    host.p.mu_odd_shift = 0;
    host.p.epsbar = 0.3;
    host.p.epsbar_ig5_odd_shift = shift;
    update_parameters();
    double *in[2] = {array_of(source(system, 5)), array_of(source(system, 6))};
    double *out[2] = {array_of(source(PLAIN, 7)), array_of(source(PLAIN, 8))};
    (system == SQUARED_ODD ? DDalphaAMG_solve_doublet_squared_odd : DDalphaAMG_solve_doublet)(
        out[0], in[0], out[1], in[1], tolerance, &host.status);
    if (system == WITH_GUESS) {
        DDalphaAMG_solve_doublet_with_guess(out[0], in[0], out[1], in[1], 2 * tolerance,
                                            &host.status);
        ck_assert_int_eq(host.status.iter_count, 0);
    }
    assert_success();
    assert_doublet_solved(system, shift, in, out);
}

/* ---- Cases ---- */

START_TEST(a_trajectory)
{
    start(3 - _i, _i == 1 ? 0 : 1.2, _i == 1);
    assert_solves_one_flavour(PLAIN, 0.02, 0);
    assert_solves_one_flavour(SQUARED_ODD, 0.02, 0.4);
    assert_solves_one_flavour(PLAIN, -0.02, -0.4);
    assert_solves_doublet(WITH_GUESS, 0.5, 0.2);
    set_links(3);
    assert_solves_one_flavour(SQUARED, 0.02, 0);
    assert_solves_doublet(PLAIN, 0.5, -0.2);
    set_links(4);
    DDalphaAMG_update_setup(1, &host.status);
    assert_success();
    host.p.kappa = 0.1;
    host.p.mu_factor[2 - _i] = 3;
    assert_solves_one_flavour(SQUARED_ODD, -0.05, 0.05);
    assert_solves_doublet(SQUARED_ODD, -0.5, 0.1);
    DDalphaAMG_free();
    set_links(5);
    DDalphaAMG_setup(&host.status);
    assert_solves_doublet(SQUARED_ODD, 0.5, -0.1);
    host.p.mu_even_shift = 0.1;
    assert_solves_one_flavour(PLAIN, 0, 0);
    stop();
}
END_TEST

/* With so little smoothing, the coarse levels of the setup gain less than a digit an iteration. */
START_TEST(a_slow_solve_at_another_mass_goes_on)
{
    start(2, 1.2, false);
    host.p.smoother_iterations = 0;
    assert_solves_one_flavour(PLAIN, 0.02, 0);
    host.p.kappa = 0.14;
    assert_solves_one_flavour(PLAIN, 0.01, 0);
    ck_assert_int_gt(host.status.iter_count, 1 - log10(tolerance));
    assert_solves_one_flavour(SQUARED_ODD, 0.05, 0.1);
    stop();
}
END_TEST

START_TEST(several_shifts_in_one_call)
{
    const enum system system = _i ? SQUARED_ODD : PLAIN;
    start(2, 1.2, false);
    host.p.epsbar = 0.2;
    update_parameters();
    double *in[2] = {array_of(source(system, 1)), array_of(source(system, 2))}, *out[2][2];
    double even[2] = {0, 0}, odd[2] = {0.3, -0.1}, tolerances[2] = {tolerance, tolerance};
    for (int k = 0; k < 4; k++)
        out[k / 2][k % 2] = array_of(source(PLAIN, k));
    (_i ? DDalphaAMG_solve_ms_doublet_squared_odd : DDalphaAMG_solve_ms_doublet)(
        out[0], in[0], out[1], in[1], even, odd, 2, tolerances, &host.status);
    assert_success();
    for (int k = 0; k < 2; k++)
        assert_doublet_solved(system, odd[k], in, (double *[]){out[0][k], out[1][k]});
    stop();
}
END_TEST

static void assert_no_answer(void)
{
    const ref_field before = source(PLAIN, 2);
    double *out = array_of(before);
    DDalphaAMG_solve(out, array_of(source(PLAIN, 1)), tolerance, &host.status);
    ck_assert_int_eq(host.status.success, 0);
    assert_same_bits("the output", spinor_of(out), before);
}

START_TEST(a_refused_setting_leaves_no_earlier_operator_in_use)
{
    start(2, 0, false);
    assert_solves_one_flavour(PLAIN, 0.02, 0);
    host.p.epsbar_ig5_even_shift = 0.1;
    update_parameters();
    ck_assert_int_eq(host.status.success, 0);
    assert_no_answer();
    host.p.epsbar_ig5_even_shift = 0;
    assert_solves_one_flavour(PLAIN, 0.02, 0);

    host.links.values[0] = NAN;
    DDalphaAMG_set_configuration(array_of(host.links), &host.status);
    ck_assert_int_eq(host.status.success, 0);
    assert_no_answer();
    set_links(3);
    assert_solves_one_flavour(PLAIN, 0.02, 0);
    stop();

    DDalphaAMG_init init = init_on(2, 0);
    init.block_lattice[3] = 3;
    DDalphaAMG_initialize(&init, &host.p, &host.status);
    assert_no_answer();
    stop();
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(a_trajectory, 3, 3),
        TEST_ONE_RANK(a_slow_solve_at_another_mass_goes_on, 1),
        TEST_ONE_RANK(several_shifts_in_one_call, 2),
        TEST(a_refused_setting_leaves_no_earlier_operator_in_use),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
