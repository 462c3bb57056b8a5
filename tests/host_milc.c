/* A host that calls libquda as MILC does, traps included, and checks each answer with the
 * reference. */
#include "files_scratch.h"
#include "src/hosts/quda/quda_milc_interface.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const ref_coords dims = {{4, 4, 4, 6}};
static const double tolerance = 1e-9;

enum { EVEN, ODD, BOTH = -1, FULL = 1, THIN = 0 };

static struct {
    MPI_Comm comm;
    ref_coords grid, local, origin;
    int precision;
    ref_field fat, naik;
    void *fat_array, *naik_array;
    QudaInvertArgs_t args;
    double residual, fermilab;
    int count;
} host;

/* ---- The host's layout ---- */

/* Its ranks run fastest along t, and libquda learns that from these two, as it does from QMP. */
int QMP_logical_topology_is_declared(void);
int QMP_get_node_number_from(const int place[]);

int QMP_logical_topology_is_declared(void)
{
    return 1;
}

int QMP_get_node_number_from(const int place[])
{
    const int *n = host.grid.at;
    return ((place[0] * n[1] + place[1]) * n[2] + place[2]) * n[3] + place[3];
}

static size_t site_bytes(ref_field f)
{
    return (size_t)f.rows * f.columns * 2 * (host.precision == 1 ? sizeof(float) : sizeof(double));
}

/* Copies this rank's sites in either direction. The array has the even ones first. */
static void move_sites(ref_field f, void *array, bool to_array)
{
    size_t next = 0;
    for (size_t k = 0; k < 2 * ref_volume(host.local); k++) {
        ref_coords x = ref_position(host.local, k % ref_volume(host.local));
        for (int mu = 0; mu < 4; mu++)
            x.at[mu] += host.origin.at[mu];
        const size_t site = ref_site(dims, x);
        double *ours = (double *)ref_entry(f, site, 0, 0);
        if (ref_parity(dims, site) != (k >= ref_volume(host.local)))
            continue;
        for (int j = 0; j < 2 * f.rows * f.columns; j++, next++) {
            if (!to_array)
                ours[j] = host.precision == 1 ? ((float *)array)[next] : ((double *)array)[next];
            else if (host.precision == 1)
                ((float *)array)[next] = (float)ours[j];
            else
                ((double *)array)[next] = ours[j];
        }
    }
}

static void *array_of(ref_field f)
{
    void *array = ref_allocate(ref_volume(host.local) * site_bytes(f));
    move_sites(f, array, true);
    return array;
}

static ref_field field_of(void *array, int rows, int columns)
{
    const ref_field f = ref_zero(dims, rows, columns);
    move_sites(f, array, false);
    MPI_Allreduce(MPI_IN_PLACE, f.values, 2 * (int)ref_length(f), MPI_DOUBLE, MPI_SUM, host.comm);
    return f;
}

static ref_field vector_of(void *array)
{
    return field_of(array, 3, 1);
}

static void *random_vector(uint64_t seed)
{
    return array_of(ref_random(dims, 3, 1, seed));
}

/* In place, and with no signal. */
static void set_links(ref_field fat, ref_field naik)
{
    move_sites(fat, host.fat_array, true);
    move_sites(naik, host.naik_array, true);
    host.fat = field_of(host.fat_array, 12, 3);
    host.naik = field_of(host.naik_array, 12, 3);
}

static void set_gauge_field(uint64_t seed)
{
    const ref_field thin = random_links(dims, seed);
    set_links(ref_with_staggered_phases(thin), ref_scaled(-0.04, ref_with_staggered_phases(thin)));
}

static void twist_links(double angle)
{
    const double theta[4] = {angle, 0, 0, 0};
    set_links(ref_with_boundary(host.fat, 1, theta), ref_with_boundary(host.naik, 3, theta));
}

static void start(int precision)
{
    const int ranks = test_ranks();
    test_workers();
    host.comm = MPI_COMM_WORLD;
    host.precision = precision;
    host.grid = ranks == 4 ? XYZT(2, 1, 1, 2) : XYZT(1, 1, 1, ranks);
    for (int mu = 3, rest = test_rank(); mu >= 0; rest /= host.grid.at[mu--]) {
        host.local.at[mu] = dims.at[mu] / host.grid.at[mu];
        host.origin.at[mu] = rest % host.grid.at[mu] * host.local.at[mu];
    }
    qudaSetMPICommHandle(&host.comm);
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {dims.at, host.grid.at, 0}});
    host.fat_array = array_of(ref_zero(dims, 12, 3));
    host.naik_array = array_of(ref_zero(dims, 12, 3));
    set_gauge_field(1);
    /* MILC leaves most members unset. */
    memset(&host.args, 0xFF, sizeof host.args);
    host.args.max_iter = 2000;
    host.args.mixed_precision = 2;
}

/* ---- Its calls ---- */

static ref_field applied(double mass, unsigned form, ref_field x)
{
    const ref_stencil m = ref_staggered(host.fat, host.naik, mass);
    return expected_applied(&m, form, x);
}

static double rounding(void)
{
    return host.precision == 1 ? 1e-5 : 1e-14;
}

static void assert_hops(int parity)
{
    void *array = random_vector(1);
    const ref_field before = vector_of(array);
    host.args.evenodd = parity;
    qudaDslash(host.precision, 2, host.args, host.fat_array, host.naik_array, array, array,
               &host.count);
    assert_within(
        "D x", vector_of(array),
        ref_sum(ref_on_parity(!parity, before), 1, ref_on_parity(parity, applied(0, 0, before))),
        rounding());
}

/* The other parity of x must still be that of random_vector(2). */
static void assert_solved(int parity, double mass, void *b, void *x, double target)
{
    const ref_field solution = vector_of(x), source = vector_of(b);
    if (parity == BOTH) {
        assert_within("M x", applied(mass, 0, solution), source, target + rounding());
        return;
    }
    assert_within("A x", applied(mass, STARMG_FORM_NORMAL, ref_on_parity(parity, solution)),
                  ref_on_parity(parity, source), target + rounding());
    assert_same_bits("the other parity", ref_on_parity(!parity, solution),
                     ref_on_parity(!parity, vector_of(random_vector(2))));
}

/* What the library has said of x, which it has perhaps rounded to floats. */
static void assert_reported(double reported, int parity, double mass, void *b, void *x)
{
    const ref_field solution = vector_of(x), source = vector_of(b);
    const double residual =
        parity == BOTH
            ? relative_error(applied(mass, 0, solution), source)
            : relative_error(applied(mass, STARMG_FORM_NORMAL, ref_on_parity(parity, solution)),
                             ref_on_parity(parity, source));
    ck_assert_double_eq_tol(reported, residual, 1e-14);
}

static void invert(double mass, double target, double fermilab, void *b, void *x)
{
    qudaInvert(host.precision, 2, mass, host.args, target, fermilab, host.fat_array,
               host.naik_array, b, x, &host.residual, &host.fermilab, &host.count);
}

static int assert_inverts(int parity, double mass)
{
    void *b = random_vector(1), *x = random_vector(2);
    host.args.evenodd = parity;
    host.count = 0;
    invert(mass, tolerance, 0, b, x);
    if (host.precision == 2)
        ck_assert_double_lt(host.residual, tolerance);
    assert_reported(host.residual, parity, mass, b, x);
    assert_solved(parity, mass, b, x, tolerance);
    return host.count;
}

static int assert_multigrid_inverts(void *handle, double mass, int rebuild)
{
    void *b = random_vector(1), *x = array_of(ref_scaled(NAN, ref_random(dims, 3, 1, 1)));
    host.count = 0;
    qudaInvertMG(host.precision, 2, mass, host.args, tolerance, 0, host.fat_array, host.naik_array,
                 handle, rebuild, b, x, &host.residual, &host.fermilab, &host.count);
    assert_reported(host.residual, BOTH, mass, b, x);
    assert_solved(BOTH, mass, b, x, tolerance);
    return host.count;
}

/* ---- Cases ---- */

START_TEST(an_even_solve_and_an_odd_polish)
{
    start(2 - _i);
    assert_hops(EVEN);
    assert_hops(ODD);
    assert_inverts(EVEN, 0.3);
    void *b = random_vector(1), *x = random_vector(2);
    host.args.evenodd = QUDA_ODD_PARITY;
    invert(0.3, 1e-4, 0, b, x);
    const int rough = host.count;
    invert(0.3, 5e-5, 0, b, x);
    ck_assert(host.count > 0 && host.count < rough / 4);
    /* No x in floats has a heavy-quark residual as small as this, and that must be said. */
    invert(0.3, 0, 1e-7, b, x);
    ck_assert(host.fermilab > 0 && (host.fermilab <= 1e-7) == (host.precision == 2));
    assert_solved(ODD, 0.3, b, x, 1e-6);
    host.args.max_iter = 2;
    invert(0.1, tolerance, 0, b, x);
    ck_assert(host.count == 2 && host.residual > tolerance);
    qudaFinalize();
}
END_TEST

START_TEST(links_change_without_a_signal)
{
    start(2);
    assert_inverts(EVEN, 0.5);
    const ref_field fat = host.fat, naik = host.naik;
    twist_links(0.7);
    assert_inverts(EVEN, 0.5);
    set_links(fat, naik);
    assert_hops(ODD);
    /* One entry on one rank, which no sample meets. */
    *ref_entry(naik, 5, 4, 1) += 0.1;
    set_links(fat, naik);
    assert_inverts(ODD, 0.5);
    *ref_entry(fat, ref_volume(dims) - 2, 0, 0) *= -1;
    set_links(fat, naik);
    assert_hops(EVEN);
    host.naik = (ref_field){0};
    host.naik_array = NULL;
    assert_inverts(EVEN, 0.5);
    qudaFinalize();
}
END_TEST

START_TEST(several_masses_and_several_sources)
{
    start(2);
    double shifts[] = {1, 0.16, 4}, targets[] = {tolerance, _i ? 1e-12 : 0, _i ? 1e-4 : 0},
           zeros[3] = {0}, residuals[3], fermilab[3];
    void *x[] = {random_vector(2), random_vector(2), random_vector(2)},
         *b[] = {random_vector(1), array_of(ref_zero(dims, 3, 1)), random_vector(3)};
    host.args.evenodd = _i;
    host.args.mixed_precision = _i;
    qudaMultishiftInvert(2, 2, 3, shifts, host.args, targets, zeros, host.fat_array,
                         host.naik_array, b[0], x, residuals, fermilab, &host.count);
    for (int k = 0; k < 3; k++)
        assert_solved(_i, sqrt(shifts[k]) / 2, b[0], x[k], targets[k] ? targets[k] : tolerance);
    qudaInvertMsrc(2, 2, 0.4, host.args, tolerance, 0, host.fat_array, host.naik_array, b, x,
                   &host.residual, &host.fermilab, &host.count, 3);
    assert_solved(_i, 0.4, b[0], x[0], tolerance);
    assert_solved(_i, 0.4, b[2], x[2], tolerance);
    ck_assert_double_eq(ref_norm(ref_on_parity(_i, vector_of(x[1]))), 0);
    qudaFinalize();
}
END_TEST

START_TEST(deflation_and_a_mass_of_zero)
{
    start(2);
    const QudaEigensolverArgs_t modes = {
        .n_ev_deflate = 48, .tol = 1e-8, .prec_eigensolver = QUDA_SINGLE_PRECISION};
    const int plain = assert_inverts(EVEN, 0);
    void *b = random_vector(1), *x = random_vector(2);
    qudaInvertDeflatable(2, 2, 0, host.args, modes, tolerance, 0, host.fat_array, host.naik_array,
                         b, x, &host.residual, &host.fermilab, &host.count);
    assert_solved(EVEN, 0, b, x, tolerance);
    ck_assert_int_lt(host.count, plain * 3 / 4);
    qudaCleanUpDeflationSpace();
    ck_assert_int_gt(assert_inverts(EVEN, 0), plain * 9 / 10);
    qudaFinalize();
}
END_TEST

static void *create_multigrid(const char *name, const char *text)
{
    const char *path = scratch_put(name, blob_text(text));
    return qudaMultigridCreate(host.precision, 2, 0.4, host.args, host.fat_array, host.naik_array,
                               path);
}

static const char parameters[] = "mg_levels 3\nallow_truncation true\ngeo_block_size 1 2 2 2 "
                                 "2\nnvec 1 6\nsetup_maxiter 1 16\nnu_post 1 1\n";

START_TEST(a_multigrid_handle_follows_masses_twists_and_fields)
{
    start(2);
    scratch_begin();
    void *handle = create_multigrid(
        "mg", test_format("%smg_vec_outfile 1 %s\n", parameters, scratch_path("setup")));
    const struct blob first = scratch_get("setup/hierarchy.json");
    const int iterations = assert_multigrid_inverts(handle, 0.4, FULL);
    assert_multigrid_inverts(handle, 0.6, THIN);
    twist_links(0.5);
    assert_hops(EVEN);
    assert_multigrid_inverts(handle, 0.5, FULL);
    ck_assert(blob_equal(scratch_get("setup/hierarchy.json"), first));
    set_gauge_field(2);
    assert_multigrid_inverts(handle, 0.4, THIN);
    ck_assert(!blob_equal(scratch_get("setup/hierarchy.json"), first));
    qudaMultigridDestroy(handle);
    ck_assert_int_lt(iterations, assert_multigrid_inverts(NULL, 0.4, FULL));
    qudaFinalize();
}
END_TEST

START_TEST(solutions_in_floats_have_their_own_residuals)
{
    start(1);
    scratch_begin();
    double shifts[] = {1, 0.16}, targets[] = {1e-5, tolerance}, residuals[2], fermilab[2];
    void *b = random_vector(1), *x[] = {random_vector(2), random_vector(2)};
    host.args.evenodd = QUDA_EVEN_PARITY;
    qudaMultishiftInvert(1, 2, 2, shifts, host.args, targets, NULL, host.fat_array, host.naik_array,
                         b, x, residuals, fermilab, &host.count);
    for (int k = 0; k < 2; k++)
        assert_reported(residuals[k], EVEN, sqrt(shifts[k]) / 2, b, x[k]);
    ck_assert(residuals[0] <= targets[0] && residuals[1] > targets[1]);
    void *handle = create_multigrid("mg", test_format("%sverify_results true\n", parameters));
    assert_multigrid_inverts(handle, 0.4, FULL);
    qudaMultigridDestroy(handle);
    qudaFinalize();
}
END_TEST

static int iterations_with(const char *more_parameters)
{
    void *handle = create_multigrid("mg", test_format("%s%s", parameters, more_parameters));
    const int iterations = assert_multigrid_inverts(handle, 0.4, FULL);
    qudaMultigridDestroy(handle);
    return iterations;
}

START_TEST(loaded_vectors_leave_the_cycle_to_the_file)
{
    start(2);
    scratch_begin();
    const char *setup = scratch_path("setup");
    const int saved = iterations_with(test_format("mg_vec_outfile 1 %s\n", setup));
    ck_assert_int_lt(iterations_with(test_format("mg_vec_infile 1 %s\nnu_post 1 4\n", setup)),
                     saved);
    qudaFinalize();
}
END_TEST

START_TEST(a_parameter_file_as_people_save_it)
{
    start(2);
    scratch_begin();
    void *clean = create_multigrid("clean", parameters);
    void *messy = create_multigrid(
        "messy", "\xEF\xBB\xBFnvec\t1  6 # enough\r\n\r\n  # nvec 1 2\r\nuse_mma true\r\nnvec 1 "
                 "six\r\ncolour blue\r\nnvec 0 3\r\ngeo_block_size 1 2 2\r\ngeo_block_size 1 2 2 2 "
                 "2\rsetup_maxiter 1 16\rnu_post 1 1\r\nallow_truncation True\r\nmg_levels 3");
    const int iterations = assert_multigrid_inverts(clean, 0.4, FULL);
    const double residual = host.residual;
    ck_assert_int_eq(assert_multigrid_inverts(messy, 0.4, FULL), iterations);
    ck_assert(!workers_are_alike() || host.residual == residual);
    qudaMultigridDestroy(clean);
    qudaMultigridDestroy(messy);
    qudaFinalize();
}
END_TEST

/* What the library prints while it reads the file and sets up. */
static const char *warnings_about(const char *text)
{
    const int own = dup(STDERR_FILENO);
    FILE *caught = fopen(scratch_path("warnings"), "w");
    dup2(fileno(caught), STDERR_FILENO);
    qudaMultigridDestroy(create_multigrid("mg", text));
    dup2(own, STDERR_FILENO);
    close(own);
    fclose(caught);
    return scratch_get("warnings").bytes;
}

START_TEST(each_line_without_effect_is_named)
{
    static const char *const lines[][2] = {
        {"use_mma true", "use_mma has no effect in StarMG"},
        {"colour blue", "colour is not a known key"},
        {"nvec 0 3", "nvec has no effect on that level"},
        {"nvec 1 six", "nvec is ignored: its value 2 must be a number"},
        {"mg_levels", "mg_levels is ignored: it lacks a value"},
        {"allow_truncation no", "allow_truncation is ignored: it takes true or false"},
        {"mg_vec_infile 1 my vectors", "mg_vec_infile is ignored: its path cannot have spaces"}};
    start(2);
    scratch_begin();
    const char *text = test_format("%soptimized_kd drop\r\n", parameters);
    ck_assert_ptr_null(strstr(warnings_about(text), ", line "));
    for (int k = 0; k < (int)COUNT(lines); k++)
        text = test_format("%s%s\r\n", text, lines[k][0]);
    const char *warnings = warnings_about(text);
    for (int k = 0; k < (int)COUNT(lines); k++)
        ck_assert_msg(strstr(warnings, test_format(", line %d: %s", 8 + k, lines[k][1])),
                      "nothing on '%s' in: %s", lines[k][0], warnings);
    qudaFinalize();
}
END_TEST

static double mean_of_planes(ref_field links, bool temporal)
{
    double sum = 0;
    for (int mu = 0; mu < 3; mu++) {
        const int nu = temporal ? 3 : (mu + 1) % 3;
        sum += ref_mean_trace(
            ref_path(links, (const ref_step[]){{mu, 1}, {nu, 1}, {mu, -1}, {nu, -1}}, 4));
    }
    return sum / 3;
}

START_TEST(the_plaquette_and_the_polyakov_loop)
{
    start(2 - _i);
    const ref_field links = random_links(dims, 1),
                    line = ref_path(
                        links, (const ref_step[]){{3, 1}, {3, 1}, {3, 1}, {3, 1}, {3, 1}, {3, 1}},
                        6);
    /* MILC's phases are -1 to the sum of the earlier coordinates, in the order t, x, y, z. */
    const ref_field phased = ref_with_boundary(links, 1, (const double[]){0, 0, 0, M_PI});
    for (size_t k = 0; k < ref_length(phased); k++) {
        const ref_coords x = ref_position(dims, k / 36);
        const size_t mu = k % 36 / 9;
        phased.values[k] *=
            mu < 3 && (x.at[3] + (mu > 0) * x.at[0] + (mu > 1) * x.at[1]) % 2 ? -1 : 1;
    }
    const ref_field sites = ref_zero(dims, 14, 3);
    ref_add_submatrix(sites, 1, 0, 1, _i ? links : phased);
    QudaMILCSiteArg_t arg = {
        .site = array_of(sites), .link_offset = site_bytes(sites) / 14, .size = site_bytes(sites)};
    double plaquettes[3], loop[2];
    qudaPlaquettePhased(host.precision, plaquettes, &arg, !_i);
    qudaPolyakovLoopPhased(host.precision, loop, 3, &arg, !_i);
    ck_assert_double_eq_tol(plaquettes[0], ref_plaquette(links), rounding());
    ck_assert_double_eq_tol(plaquettes[1], mean_of_planes(links, false), rounding());
    ck_assert_double_eq_tol(plaquettes[2], mean_of_planes(links, true), rounding());
    ck_assert_double_eq_tol(loop[0], 3 * ref_mean_trace(line), rounding());
    ck_assert_double_eq_tol(loop[1], 3 * ref_mean_trace(ref_scaled(-I, line)), rounding());
    qudaFinalize();
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(an_even_solve_and_an_odd_polish, 2, 2),
        TEST(links_change_without_a_signal),
        TEST_SAMPLED(several_masses_and_several_sources, 2, 2),
        TEST_ONE_RANK(deflation_and_a_mass_of_zero, 1),
        TEST(a_multigrid_handle_follows_masses_twists_and_fields),
        TEST(solutions_in_floats_have_their_own_residuals),
        TEST_ONE_RANK(loaded_vectors_leave_the_cycle_to_the_file, 1),
        TEST_ONE_RANK(a_parameter_file_as_people_save_it, 1),
        TEST_ONE_RANK(each_line_without_effect_is_named, 1),
        TEST_SAMPLED(the_plaquette_and_the_polyakov_loop, 2, 2),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
