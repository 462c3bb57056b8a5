/* Each allocation and each write of a call fails in turn, on one rank. All ranks then get the same
 * error, nothing is made or left open, earlier files stay whole, and the call works once it can. */
#include "injection/calls.h"
#include "injection/inject.h"

#include <dirent.h>
#include <starpu.h>
#include <stdlib.h>
#include <string.h>

struct series {
    struct scene scene;
    const struct call *call;
    enum fault fault;
    int victim; /* the rank */
    starmg_status status;
};

static struct series series_for(int call, enum fault fault, int victim)
{
    test_label("%s", calls[call].name);
    fault_series(fault);
    struct series s = {scene_create(calls[call].has_solver), &calls[call], fault, victim, 0};
    s.scene.target = scratch_path("target");
    return s;
}

static bool struck_on(int victim)
{
    bool struck = fault_disarm();
    MPI_Bcast(&struck, 1, MPI_C_BOOL, victim, MPI_COMM_WORLD);
    return struck;
}

/* False once there is no new place to strike. A call may do without an allocation, or finish on the
 * reserve, but then it does so on every rank. */
static bool call_with_fault(struct series *s)
{
    if (test_rank() == s->victim)
        fault_arm();
    s->status = s->call->make(&s->scene);
    const bool struck = struck_on(s->victim);
    int worst = (int)s->status;
    MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    const struct made made = s->scene.made;
    if (!struck || (s->fault != ONE_WRITE && worst == STARMG_SUCCESS))
        ASSERT_OK(s->status);
    else if (s->fault == ONE_WRITE)
        ASSERT_FAILS(s->status, STARMG_ERROR_FILE, s->scene.target);
    else
        ASSERT_FAILS(s->status, STARMG_ERROR_MEMORY, "out of", "memory");
    ck_assert(!s->status || !(made.field || made.op || made.transfer || made.solver || made.halo));
    return struck;
}

static int open_files(void)
{
    int count = 0;
    DIR *listing = opendir("/proc/self/fd");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *target = realpath(test_format("/proc/self/fd/%s", entry->d_name), NULL);
        count += target && strstr(target, "starmg-files-");
        free(target);
    }
    ck_assert(listing && closedir(listing) == 0);
    return count;
}

static double bytes_held(void)
{
    ASSERT_OK(starmg_context_trim(test_context()));
    return (double)starpu_memory_get_used(STARPU_MAIN_RAM);
}

static void fail_each_allocation(int call, enum fault fault)
{
    struct series s = series_for(call, fault, call % test_ranks());
    ASSERT_OK(s.call->make(&s.scene));
    const double expected = scene_harvest(&s.scene), held = bytes_held();
    int faults = 0, errors = 0;
    for (bool struck = true; struck; faults += struck) {
        const struct blob files = call < WRITING_CALLS ? scratch_snapshot("") : blob_text("");
        struck = call_with_fault(&s);
        const double digest = scene_harvest(&s.scene);
        errors += s.status != STARMG_SUCCESS;
        if (s.status == STARMG_SUCCESS)
            ck_assert_double_eq_tol(digest / expected, 1, workers_are_alike() ? 1e-15 : 1e-3);
        else if (call < WRITING_CALLS)
            ck_assert(blob_equal(scratch_snapshot(""), files));
    }
    test_label("%d faults, %d errors", faults, errors);
    ck_assert_int_gt(fault == ALL_LATER_ALLOCATIONS ? errors : faults, 0);
    ck_assert_int_eq(open_files(), 0);
    if (test_workers().cuda_workers == 0)
        ck_assert_double_le(bytes_held(), held);
}

START_TEST(an_allocation_fails)
{
    fail_each_allocation(_i, ONE_ALLOCATION);
}
END_TEST

START_TEST(memory_runs_out)
{
    fail_each_allocation(_i, ALL_LATER_ALLOCATIONS);
}
END_TEST

/* Into a new place, and over what an earlier call wrote. */
START_TEST(a_write_fails)
{
    const bool replaces = next_choice(&_i, 2), is_leader = next_choice(&_i, 2);
    test_open_context(MPI_COMM_WORLD, XYZT(1, 1, 1, test_ranks()));
    struct series s = series_for(_i, ONE_WRITE, is_leader ? 0 : test_ranks() - 1);
    if (replaces)
        ASSERT_OK(s.call->make(&s.scene));
    const struct blob files = scratch_snapshot("");
    int faults = 0;
    for (; call_with_fault(&s); faults++)
        ck_assert(blob_equal(scratch_snapshot(""), files));
    test_label("%d faults", faults);
    ck_assert_int_ge(faults, 2);
    ck_assert_int_eq(open_files(), 0);
}
END_TEST

START_TEST(a_context_cannot_be_allocated)
{
    const int victim = test_ranks() - 1;
    test_stop_workers();
    fault_series(ONE_ALLOCATION);
    int faults = 0;
    for (bool struck = true; struck; faults += struck) {
        if (test_rank() == victim)
            fault_arm();
        const starmg_status status = test_try_context(MPI_COMM_WORLD, (starmg_context_options){0});
        struck = struck_on(victim);
        ck_assert_int_eq(status, struck ? STARMG_ERROR_MEMORY : STARMG_SUCCESS);
    }
    ck_assert_int_ge(faults, 3);
    assert_context_works();
}
END_TEST

static void strike_once_under_way(void *user, int iteration, double residual)
{
    (void)user, (void)residual;
    if (iteration == 1 && test_rank() == test_ranks() - 1)
        fault_arm();
}

/* The rank goes on with its exchanges, on its reserve, until the ranks next agree. */
START_TEST(one_rank_fails_in_mid_solve)
{
    const struct model model = random_model(STARMG_WILSON, STARMG_DOUBLE, XYZT(4, 4, 4, 4), 1);
    starmg_operator *op = create_operator(&model);
    starmg_solver *solver = create_solver(op, usual_solver(STARMG_WILSON, STARMG_BICGSTAB));
    starmg_field *b = random_spinor_field(op, 1, 2), *x = new_field(spec_of(b));
    starmg_solve_options options = {
        .size = sizeof options, .tolerance = 1e-2, .monitor = strike_once_under_way};
    fault_series(ONE_ALLOCATION);
    const starmg_status status = starmg_solver_solve(solver, &options, b, x, NULL);
    ck_assert(struck_on(test_ranks() - 1));
    ASSERT_FAILS(status, STARMG_ERROR_MEMORY, test_format("on rank %d", test_ranks() - 1));
    options.monitor = NULL;
    ASSERT_OK(starmg_solver_solve(solver, &options, b, x, NULL));
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(an_allocation_fails, CALLS, 3), TEST_ONE_RANK(memory_runs_out, CALLS),
        TEST_SAMPLED(a_write_fails, 4 * WRITING_CALLS, 5), TEST(a_context_cannot_be_allocated),
        TEST(one_rank_fails_in_mid_solve)};
    return test_main(argc, argv, tests, COUNT(tests));
}
