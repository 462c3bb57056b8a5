/* The memory query against what StarPU holds, and the cap. */
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

static const uint64_t mebibyte = 1 << 20;

static starmg_memory_info query(starmg_problem problem, const starmg_solver_options *options)
{
    starmg_memory_info info = {.size = sizeof info};
    problem.size = sizeof problem;
    ASSERT_OK(starmg_solver_memory(test_context(), &problem, options, &info));
    return info;
}

/* ---- A whole job, without the reference's copies ---- */

struct job {
    starmg_problem problem;
    starmg_solver_options options;
};

static starmg_field *random_field(const starmg_problem *p, starmg_field_kind kind, uint64_t seed)
{
    const bool coarse = p->type == STARMG_COARSE;
    starmg_field_spec spec = {.size = sizeof spec,
                              .kind = kind,
                              .spins = coarse                  ? 2
                                       : is_staggered(p->type) ? 1
                                                               : 4,
                              .colours = coarse ? p->colours : 3,
                              .vectors = p->sources};
    memcpy(spec.dims, p->dims, sizeof spec.dims);
    starmg_field *field = new_field(spec);
    ASSERT_OK(starmg_field_randomise(field, seed));
    return field;
}

static starmg_operator *random_operator(const starmg_problem *p, uint64_t seed)
{
    starmg_operator_options options = {.size = sizeof options, .type = p->type};
    if (p->type == STARMG_COARSE) {
        options.x = random_field(p, STARMG_FIELD_COARSE_SITE, seed);
        options.y = random_field(p, STARMG_FIELD_COARSE_LINKS, seed + 1);
    } else {
        options.gauge = random_field(p, STARMG_FIELD_LINKS, seed);
    }
    options.mass = is_staggered(p->type) ? 0.1 : 0;
    options.kappa = is_staggered(p->type) ? 0 : p->type == STARMG_COARSE ? 1e-3 : 0.2;
    options.csw = has_clover(p->type);
    starmg_operator *op;
    ASSERT_OK(starmg_operator_create(test_context(), &options, &op));
    return op;
}

/* A tolerance that is out of reach fills every Krylov space. */
static void solve_at_length(starmg_solver *solver, const starmg_field *b, starmg_field *x)
{
    const starmg_solve_options options = {
        .size = sizeof options, .tolerance = 1e-17, .max_iterations = 5, .use_guess = 1};
    ASSERT_FAILS(starmg_solver_solve(solver, &options, b, x, NULL), STARMG_ERROR_NOT_CONVERGED,
                 "converge");
}

/* The part of a bound that does not grow with the lattice: what one of few sites needs. */
static uint64_t allowance(struct job job)
{
    for (int mu = 0; mu < 4; mu++)
        job.problem.dims[mu] = job.options.method
                                   ? 2
                                   : job.options.block[0][mu] *
                                         (job.options.block[1][mu] ? job.options.block[1][mu] : 1);
    return query(job.problem, &job.options).setup_bytes;
}

static uint64_t peak_since_last_asked(void)
{
    const uint64_t peak = test_statistics().peak_bytes;
    ASSERT_OK(starmg_context_trim(test_context()));
    ASSERT_OK(starmg_context_reset_statistics(test_context()));
    return peak;
}

/* A bound is for the rank, and the peak is that of its fullest GPU. */
static void assert_bounds(const char *phase, uint64_t bound, uint64_t spare)
{
    const uint64_t memories = test_workers().cuda_workers > 1 ? test_workers().cuda_workers : 1;
    const uint64_t peak = peak_since_last_asked();
    test_label("%s %.0f of %.0f MiB", phase, (double)peak / (double)mebibyte,
               (double)bound / (double)mebibyte);
    ck_assert_uint_le(peak, bound);
    if (strcmp(test_workers().transport, "none") == 0 && workers_are_alike())
        ck_assert_uint_le(bound, 5 * memories * peak / 4 + spare);
}

#define SHORT_ITERATIONS                                                                           \
    .size = sizeof(starmg_solver_options), .setup_iterations = {3, 3},                             \
    .refresh_iterations = {3, 3}, .smoothing = {3, 2, 2}, .krylov = {4, 2, 2},                     \
    .coarse_tolerance = {0, 1e-9, 1e-9}

static const struct job jobs[] = {
    {{.type = STARMG_CLOVER, .dims = {8, 8, 8, 16}, .sources = 1},
     {SHORT_ITERATIONS, .block = {{4, 4, 4, 4}}, .vectors = {24}}},
    {{.type = STARMG_WILSON, .dims = {8, 8, 8, 8}, .sources = 4},
     {SHORT_ITERATIONS, .inner_precision = STARMG_INNER_HALF, .block = {{2, 2, 2, 2}, {2, 2, 2, 2}},
      .vectors = {8, 12}}},
    {{.type = STARMG_CLOVER, .dims = {9, 6, 6, 12}, .sources = 2},
     {SHORT_ITERATIONS, .inner_precision = STARMG_INNER_DOUBLE, .block = {{3, 3, 3, 3}},
      .vectors = {12}, .bootstrap_iterations = 1}},
    {{.type = STARMG_HISQ, .dims = {8, 8, 8, 8}, .sources = 3},
     {SHORT_ITERATIONS, .block = {{4, 4, 4, 4}}, .vectors = {48}}},
    {{.type = STARMG_HISQ, .dims = {8, 8, 8, 8}, .sources = 1},
     {SHORT_ITERATIONS, .inner_precision = STARMG_INNER_HALF, .block = {{4, 4, 4, 4}},
      .vectors = {16}}},
    {{.type = STARMG_COARSE, .dims = {4, 4, 8, 8}, .colours = 12, .sources = 1},
     {SHORT_ITERATIONS, .block = {{2, 2, 2, 2}}, .vectors = {16}}},
    {{.type = STARMG_CLOVER, .dims = {8, 8, 8, 8}, .sources = 2},
     {SHORT_ITERATIONS, .block = {{2, 2, 2, 2}}, .vectors = {12},
      .smoother = {STARMG_MINIMAL_RESIDUAL, STARMG_SCHWARZ}, .schwarz_block = {{2, 2, 2, 2}}}},
    {{.type = STARMG_CLOVER, .dims = {8, 8, 8, 8}, .sources = 8},
     {.size = sizeof(starmg_solver_options), .method = STARMG_BICGSTAB}}};

/* A GPU's fixed allowance would hide a small lattice. */
static struct job sized_for_the_workers(struct job job)
{
    for (int mu = 0; mu < 4 && test_workers().cuda_workers > 0; mu++)
        job.problem.dims[mu] *= job.problem.dims[mu] % 2 ? 3 : 2;
    return job;
}

START_TEST(the_query_bounds_each_phase)
{
    const struct job job = sized_for_the_workers(jobs[_i]);
    const starmg_memory_info info = query(job.problem, &job.options);
    const uint64_t spare = allowance(job);
    starmg_field *b = random_field(&job.problem, STARMG_FIELD_VECTORS, 3),
                 *x = new_field(spec_of(b));
    starmg_solver *solver = create_solver(random_operator(&job.problem, 1), job.options);
    assert_bounds("setup", info.setup_bytes, spare);
    ASSERT_OK(starmg_field_randomise(x, 4));
    assert_bounds("at rest", info.resident_bytes, spare);
    solve_at_length(solver, b, x);
    assert_bounds("solve", info.solve_bytes, spare);
    ASSERT_OK(starmg_solver_update(solver, random_operator(&job.problem, 5),
                                   job.options.bootstrap_iterations ? STARMG_NEW_VECTORS
                                                                    : STARMG_REFRESH_VECTORS));
    assert_bounds("update", info.update_bytes, spare);
}
END_TEST

/* With these small aggregates, the coarse operators are most of what the solver holds. */
START_TEST(an_update_never_holds_two_hierarchies)
{
    const struct job job = sized_for_the_workers(jobs[6]);
    starmg_solver *solver = create_solver(random_operator(&job.problem, 1), job.options);
    const uint64_t setup = peak_since_last_asked();
    ASSERT_OK(starmg_solver_update(solver, NULL, STARMG_KEEP_VECTORS));
    const uint64_t update = peak_since_last_asked();
    test_label("%.0f MiB, after a setup of %.0f", (double)update / (double)mebibyte,
               (double)setup / (double)mebibyte);
    ck_assert_uint_le(update, setup + setup / 4);
}
END_TEST

START_TEST(counts_beyond_32_bits)
{
    const uint64_t elements = UINT64_C(19327352832);
    const starmg_solver_options options = {
        .size = sizeof options, .block = {{4, 4, 4, 4}}, .vectors = {96}};
    const starmg_problem fine = {
        .type = STARMG_CLOVER, .dims = {64, 64, 64, 64}, .ranks = {1, 1, 1, 1}};
    const starmg_memory_info above = query(fine, &options);
    ck_assert(above.levels == 2 && above.dims[1][3] == 16);
    ck_assert_uint_eq(above.link_elements[1], elements);
    ck_assert_uint_gt(above.resident_bytes, 2 * 8 * elements);

    starmg_problem coarse = {.type = STARMG_COARSE, .dims = {16, 16, 16, 16}, .colours = 96};
    ck_assert_uint_eq(query(coarse, NULL).link_elements[0], elements);
    coarse =
        (starmg_problem){.type = STARMG_COARSE, .dims = {1024, 1024, 1024, 1024}, .colours = 512};
    const starmg_memory_info largest = query(coarse, NULL);
    ck_assert_uint_eq(largest.link_elements[0], UINT64_C(1) << 63);
    ck_assert_uint_eq(largest.setup_bytes, UINT64_MAX);
}
END_TEST

START_TEST(planning_for_more_ranks)
{
    const starmg_problem one = {.dims = {64, 64, 64, 128}, .ranks = {1, 1, 1, 1}};
    const starmg_problem many = {.dims = {64, 64, 64, 128}, .ranks = {2, 2, 2, 4}};
    const uint64_t whole = query(one, NULL).resident_bytes,
                   share = query(many, NULL).resident_bytes;
    ck_assert(share >= whole / 32 && share < whole / 16);
    const starmg_problem wrong = {.size = sizeof wrong, .dims = {8, 8, 8, 8}, .ranks = {2}};
    starmg_memory_info info = {.size = sizeof info};
    ASSERT_FAILS(starmg_solver_memory(test_context(), &wrong, NULL, &info), STARMG_ERROR_ARGUMENT,
                 "grid");
}
END_TEST

/* ---- The cap ---- */

START_TEST(a_cap_without_a_gpu)
{
    test_stop_workers();
    test_setenv("STARPU_NCUDA", "0");
    test_setenv("STARPU_NCPU", "1");
    const struct job job = jobs[0];
    const uint64_t bound = query(job.problem, &job.options).setup_bytes;
    ASSERT_OK(test_try_context(MPI_COMM_WORLD, (starmg_context_options){.memory_cap = bound}));
    create_solver(random_operator(&job.problem, 1), job.options);

    const uint64_t cap = 40 * mebibyte / test_ranks();
    ASSERT_OK(test_try_context(MPI_COMM_WORLD, (starmg_context_options){.memory_cap = cap}));
    starmg_solver *solver;
    ASSERT_FAILS(starmg_solver_create(random_operator(&job.problem, 1), &job.options, &solver),
                 STARMG_ERROR_MEMORY, "memory cap");
    assert_context_works();
}
END_TEST

static void count_parts(void *width, starmg_log_level level, const char *line)
{
    const char *words = strstr(line, "sources are solved ");
    if (level == STARMG_LOG_INFO && words)
        *(int *)width = (int)strtol(words + strlen("sources are solved "), NULL, 10);
}

START_TEST(a_batch_is_split_to_fit)
{
    enum { SOURCES = 23 };
    test_stop_workers();
    test_setenv("STARPU_NCUDA", "0");
    test_setenv("STARPU_NCPU", "1");
    const starmg_problem problem = {
        .type = STARMG_WILSON, .dims = {8, 8, 4, 4}, .sources = SOURCES};
    starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2), XYZT(0, 0, 0, 0), 4);
    options.krylov[1] = 4;
    int width = 0;
    const uint64_t cap = query(problem, &options).solve_bytes * 2 / 3;
    ASSERT_OK(test_try_context(
        MPI_COMM_WORLD,
        (starmg_context_options){.memory_cap = cap, .log = count_parts, .log_user = &width}));
    const struct model model =
        random_model(problem.type, STARMG_DOUBLE, ref_coords_from(problem.dims), 1);
    const struct level level = create_level(&model);
    starmg_solver *solver = create_solver(level.op, options);
    const struct solution first = assert_solves(solver, &level, 0, SOURCES);
    test_label("%d at a time", width);
    ck_assert(test_rank() > 0 || (width > 0 && width < SOURCES));
    ck_assert_uint_le(test_statistics().peak_bytes, cap);

    const ref_field b = random_spinors(level.op, SOURCES, 5);
    const struct solution again = attempt_solve(solver, 4, (starmg_solve_options){0}, b, first.x);
    ck_assert_int_eq(again.result.level_iterations[0], 0);
    assert_same_bits("x", again.x, first.x);

    *ref_entry(b, 0, 0, SOURCES - 1) = 1e200;
    starmg_field *source = upload_spinors(b, 4, STARMG_DOUBLE), *x = new_field(spec_of(source));
    ASSERT_FAILS(starmg_solver_solve(solver, NULL, source, x, NULL), STARMG_ERROR_DATA,
                 "source 22");
    ck_assert_double_eq(ref_norm(download(x)), 0);
}
END_TEST

static ref_field solution_of(struct job job, uint64_t *peak)
{
    starmg_field *b = random_field(&job.problem, STARMG_FIELD_VECTORS, 3),
                 *x = new_field(spec_of(b));
    solve_at_length(create_solver(random_operator(&job.problem, 1), job.options), b, x);
    *peak = test_statistics().peak_bytes;
    return download(x);
}

/* In the second case a tile of V alone is above the cap, so a CPU does some of the work. Its
 * results agree with a GPU's only to the precision of the cycle. */
START_TEST(a_cap_below_the_peak_of_a_gpu)
{
    require_gpu();
    struct job job = sized_for_the_workers(jobs[0]);
    if (_i == 1)
        job.options.inner_precision = STARMG_INNER_SINGLE;
    const uint64_t cap = 256 * mebibyte;
    uint64_t free_peak, capped_peak;
    const ref_field expected = solution_of(job, &free_peak);
    ASSERT_FAILS(test_try_context(MPI_COMM_WORLD, (starmg_context_options){.memory_cap = cap}),
                 STARMG_ERROR_ARGUMENT, "first context");
    test_stop_workers();
    ASSERT_FAILS(test_try_context(MPI_COMM_WORLD, (starmg_context_options){.memory_cap = mebibyte}),
                 STARMG_ERROR_MEMORY, "raise the memory cap");

    test_setenv("STARMG_TILE", _i ? "64x64x64x64" : "");
    ASSERT_OK(test_try_context(MPI_COMM_WORLD, (starmg_context_options){.memory_cap = cap}));
    const ref_field found = solution_of(job, &capped_peak);
    test_label("%.0f MiB uncapped", (double)free_peak / (double)mebibyte);
    ck_assert_uint_gt(free_peak, 2 * cap);
    if (_i == 0 && workers_are_alike()) {
        ck_assert_uint_le(capped_peak, cap);
        assert_same_bits("x", found, expected);
    }
    assert_close("x", found, expected, STARMG_SINGLE);
}
END_TEST

static void count_warnings(void *count, starmg_log_level level, const char *line)
{
    *(int *)count += level == STARMG_LOG_WARNING && strstr(line, "less free memory");
}

START_TEST(a_gpu_that_the_host_fills_later)
{
    require_gpu();
    if (test_workers().cpu_workers > 0)
        test_skip("CPU workers take tiles");
    int warnings = 0;
    test_stop_workers();
    ASSERT_OK(test_try_context(
        MPI_COMM_WORLD, (starmg_context_options){.log = count_warnings, .log_user = &warnings}));
    pretend_gpu_is_full(true);
    assert_context_works();
    pretend_gpu_is_full(false);
    ck_assert_int_eq(warnings, 1);
    assert_context_works();
}
END_TEST

START_TEST(only_source_and_solution_cross_the_bus)
{
    require_gpu();
    if (test_workers().cpu_workers > 0)
        test_skip("CPU workers take tiles");
    const struct job job = sized_for_the_workers(jobs[0]);
    starmg_solver *solver = create_solver(random_operator(&job.problem, 1), job.options);
    const ref_field source = ref_random(ref_coords_from(job.problem.dims), 12, 1, 1);
    starmg_field *b = upload_spinors(source, 4, STARMG_DOUBLE), *x = new_field(spec_of(b));
    ASSERT_OK(starmg_solver_solve(solver, NULL, b, x, NULL));

    bus_start();
    ASSERT_OK(starmg_field_import(b, source.values, STARMG_DOUBLE));
    ASSERT_OK(starmg_solver_solve(solver, NULL, b, x, NULL));
    download(x);
    const double scalars = bus_bytes() - 2 * 16.0 * (double)ref_length(source);
    test_label("%.0f bytes besides", scalars);
    ck_assert(scalars >= 0 && scalars < 100e3);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {TEST_SAMPLED(the_query_bounds_each_phase, COUNT(jobs), 3),
                                 TEST(an_update_never_holds_two_hierarchies),
                                 TEST(counts_beyond_32_bits),
                                 TEST(planning_for_more_ranks),
                                 TEST(a_cap_without_a_gpu),
                                 TEST(a_batch_is_split_to_fit),
                                 TEST_CASES(a_cap_below_the_peak_of_a_gpu, 2),
                                 TEST(a_gpu_that_the_host_fills_later),
                                 TEST_ONE_RANK(only_source_and_solution_cross_the_bus, 1)};
    return test_main(argc, argv, tests, COUNT(tests));
}
