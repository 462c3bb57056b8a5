/* Transports and self-exchange: the same bits from each, what they count, and ways to hang that
 * they must not take.
 *
 * Ranks of a test share one GPU. NCCL accepts that if each claims a host of its own, but an
 * exchange then takes milliseconds, so the work here has few. */
#include "config.h"
#include "support/suite.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef HAVE_NCCL
#include <nccl.h>
#endif

static const char *const transports[] = {"starpu-mpi", "nccl"};
static const char *const schedulers[] = {"dmdas", "eager", "lws", "random"};
static const ref_coords dims = {{4, 4, 4, 8}}, no_block;
static const ref_field no_guess;

static starmg_context_info describe(starmg_context *context)
{
    starmg_context_info info = {.size = sizeof info};
    ASSERT_OK(starmg_context_describe(context, &info));
    return info;
}

static void open_alone(void)
{
    test_setenv("STARMG_SELF_EXCHANGE", "");
    ck_assert_str_eq(describe(test_open_context(MPI_COMM_SELF, XYZT(1, 1, 1, 1))).transport,
                     "none");
}

/* On all ranks, with every axis divided by ranks or by self-exchange. */
static void open_with(const char *transport, int grid)
{
    const starmg_context_info workers = test_workers();
    if (strcmp(transport, "nccl") == 0 && (!workers.built_with_nccl || workers.cuda_workers != 1))
        test_skip("needs NCCL and one GPU");
    test_label("%s, grid %s", transport, test_extents(test_grid(grid)));
    test_setenv("STARMG_TRANSPORT", transport);
    test_setenv("STARMG_SELF_EXCHANGE", "xyzt");
    ck_assert_str_eq(describe(test_open_context(MPI_COMM_WORLD, test_grid(grid))).transport,
                     transport);
}

static starmg_operator *random_operator(starmg_operator_type type, starmg_precision precision)
{
    const struct model model = random_model(type, precision, dims, 1);
    return create_operator(&model);
}

/* ---- The same bits ---- */

static starmg_solver_options brief_multigrid(void)
{
    starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2), no_block, 4);
    options.setup_iterations[0] = options.smoothing[0] = 2;
    return options;
}

struct outcome {
    ref_field applied, schur, staggered;
    ref_coarse coarse;
    struct solution solution;
};

static struct outcome work(void)
{
    starmg_operator *op = random_operator(STARMG_TWISTED_CLOVER, STARMG_DOUBLE);
    starmg_operator *hisq = random_operator(STARMG_HISQ, STARMG_SINGLE);
    const starmg_solver_options options = brief_multigrid();
    starmg_solver *solver = create_solver(op, options);
    return (struct outcome){
        apply_operator(op, STARMG_FORM_DAGGER, random_spinors(op, 1, 2)),
        apply_operator(op, STARMG_FORM_SCHUR_ODD, random_spinors(op, 3, 3)),
        apply_operator(hisq, STARMG_FORM_SCHUR_EVEN, random_spinors(hisq, 1, 4)),
        {solver_part(solver, 1, STARMG_LEVEL_X), solver_part(solver, 1, STARMG_LEVEL_Y)},
        attempt_solve(solver, 4,
                      (starmg_solve_options){.tolerance = 1e-3, .criterion = STARMG_RESIDUAL},
                      random_spinors(op, 1, 5), no_guess)};
}

START_TEST(any_transport_and_scheduler)
{
    if (!workers_are_alike())
        test_skip("CPU and CUDA workers agree only to tolerance");
    const int grid = 3 * _i, transport = next_choice(&_i, COUNT(transports));
    open_alone();
    const struct outcome expected = work();

    test_label("%s", schedulers[_i]);
    test_stop_workers();
    test_setenv("STARPU_SCHED", schedulers[_i]);
    test_setenv("STARMG_OVERLAP", _i % 2 ? "0" : "1");
    test_setenv("STARMG_TILE", _i == 2 ? "4x4x4x4" : "");
    open_with(transports[transport], grid);
    const struct outcome found = work();
    ck_assert_uint_gt(test_statistics().messages, 0);
    assert_same_bits("M^+ x", found.applied, expected.applied);
    assert_same_bits("S x", found.schur, expected.schur);
    assert_same_bits("HISQ", found.staggered, expected.staggered);
    assert_coarse_same_bits("the coarse operator", found.coarse, expected.coarse);
    ck_assert_int_eq(found.solution.status, STARMG_SUCCESS);
    assert_same_solution(&found.solution, &expected.solution);
}
END_TEST

/* Blocks of 4 sites do not fit ranks that have 2, so both ways to apply them are taken. */
START_TEST(a_schwarz_smoother_has_the_same_bits_on_any_grid)
{
    if (!workers_are_alike())
        test_skip("CPU and CUDA workers agree only to tolerance");
    struct solution solutions[2];
    for (int run = 0; run < 2; run++) {
        run ? open_with(transports[0], _i) : open_alone();
        starmg_solver_options options = brief_multigrid();
        options.smoother[0] = STARMG_SCHWARZ;
        memcpy(options.schwarz_block[0], XYZT(4, 2, 4, 4).at, sizeof options.schwarz_block[0]);
        const struct model model = random_model(STARMG_CLOVER, STARMG_DOUBLE, dims, 1);
        const struct level level = create_level(&model);
        solutions[run] = assert_solves(create_solver(level.op, options), &level, 0, 1);
    }
    assert_same_solution(&solutions[1], &solutions[0]);
}
END_TEST

/* ---- What is sent ---- */

static starmg_statistics traffic_of_applying(starmg_operator *op, unsigned form, int count)
{
    starmg_field *in = random_spinor_field(op, count, 2), *out = new_field(spec_of(in));
    ASSERT_OK(starmg_operator_apply(op, form, in, out));
    ASSERT_OK(starmg_context_reset_statistics(test_context()));
    ASSERT_OK(starmg_operator_apply(op, form, in, out));
    return test_statistics();
}

/* A projected site is 48 bytes, and a hop of a Schur form reads half of the sites. */
START_TEST(faces_hold_only_what_is_read)
{
    test_setenv("STARMG_TILE", _i / 2 ? "2x4x4x4" : "");
    open_with(transports[_i % 2], 0);
    const uint64_t face_sites = UINT64_C(2) * (128 + 128 + 128 + 64);
    starmg_operator *op = random_operator(STARMG_CLOVER, STARMG_SINGLE);
    const starmg_statistics whole = traffic_of_applying(op, 0, 1);
    ck_assert_uint_eq(whole.messages, 8);
    ck_assert_uint_eq(whole.message_bytes, 48 * face_sites);
    const starmg_statistics schur = traffic_of_applying(op, STARMG_FORM_SCHUR_EVEN, 5);
    ck_assert_uint_eq(schur.messages, 16);
    ck_assert_uint_eq(schur.message_bytes, face_sites * 5 * 48);
}
END_TEST

START_TEST(self_exchange_takes_only_the_axes_named)
{
    test_setenv("STARMG_SELF_EXCHANGE", "T,y");
    const starmg_statistics found =
        traffic_of_applying(random_operator(STARMG_WILSON, STARMG_SINGLE), 0, 1);
    ck_assert_uint_eq(found.messages, 4);
    ck_assert_uint_eq(found.message_bytes, UINT64_C(2) * (128 + 64) * 48);
}
END_TEST

START_TEST(a_global_sum_is_one_all_reduce)
{
    open_with(transports[_i], 0);
    const ref_field values = ref_random(dims, 12, 1, 1);
    starmg_field *x = upload_spinors(values, 4, STARMG_DOUBLE);
    ASSERT_OK(starmg_context_reset_statistics(test_context()));
    double norm2;
    ASSERT_OK(starmg_field_norm2(x, &norm2));
    const starmg_statistics found = test_statistics();
    ck_assert_uint_eq(found.all_reduces, test_ranks());
    ck_assert_uint_eq(found.messages, test_ranks());
    ck_assert_double_eq_tol(norm2, ref_norm(values) * ref_norm(values), 1e-13 * norm2);
}
END_TEST

static uint64_t messages_of_an_iteration(starmg_operator *op, starmg_solver_options options)
{
    starmg_solver *solver = create_solver(op, options);
    const ref_field b = random_spinors(op, 1, 5);
    ASSERT_OK(starmg_context_reset_statistics(test_context()));
    attempt_solve(solver, 4, (starmg_solve_options){.max_iterations = 1}, b, no_guess);
    return test_statistics().messages;
}

/* One more step of a smoother is two hops, each with eight faces. */
START_TEST(small_levels_and_schwarz_blocks_exchange_nothing)
{
    if (!workers_are_alike())
        test_skip("hybrid runs replicate no level");
    open_with(transports[0], test_grid_count() - 1);
    starmg_operator *op = random_operator(STARMG_CLOVER, STARMG_DOUBLE);
    starmg_solver_options options = brief_multigrid();
    const uint64_t messages = messages_of_an_iteration(op, options);
    options.smoothing[1] = 3;
    ck_assert_uint_eq(messages_of_an_iteration(op, options), messages);
    options.smoothing[0] = 3;
    const uint64_t step = UINT64_C(16) * test_ranks();
    ck_assert_uint_eq(messages_of_an_iteration(op, options), messages + step);
    options.smoother[0] = STARMG_SCHWARZ;
    memcpy(options.schwarz_block[0], XYZT(4, 4, 4, 2).at, sizeof options.schwarz_block[0]);
    if (dims.at[3] / 2 % test_ranks() == 0)
        ck_assert_uint_eq(messages_of_an_iteration(op, options), messages - step);
}
END_TEST

/* Of 32 applications, the first 16 stay within the blocks. Of 16, none do. */
START_TEST(the_first_half_of_a_search_in_blocks_exchanges_nothing)
{
    if (dims.at[3] / 2 % test_ranks() != 0)
        test_skip("ranks must hold whole blocks");
    open_with(transports[0], test_grid_count() - 1);
    starmg_operator *op = random_operator(STARMG_CLOVER, STARMG_DOUBLE);
    starmg_solver_options options = brief_multigrid();
    memcpy(options.schwarz_block[0], XYZT(4, 4, 4, 2).at, sizeof options.schwarz_block[0]);
    create_solver(op, options); /* the operator keeps the halos that this makes */
    uint64_t faces[3];
    for (int k = 0; k < 3; k++) {
        options.setup_iterations[0] = 16 * (k + 1);
        ASSERT_OK(starmg_context_reset_statistics(test_context()));
        create_solver(op, options);
        faces[k] = test_statistics().messages - test_statistics().all_reduces;
    }
    ck_assert_uint_eq(faces[1], faces[0]);
    ck_assert_uint_gt(faces[2], faces[1]);
}
END_TEST

static _Thread_local int blocking_collectives;

/* MPI's profiling interface lets a program see the library's calls. */
int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    blocking_collectives++;
    return PMPI_Allreduce(in, out, count, type, op, comm);
}

/* The one that remains makes the ranks share a status. */
START_TEST(a_call_in_a_region_takes_one_collective)
{
    open_with(transports[0], 0);
    starmg_operator *op = random_operator(STARMG_CLOVER, STARMG_SINGLE);
    starmg_field *in = random_spinor_field(op, 1, 2), *out = new_field(spec_of(in));
    starmg_scalars *norm2;
    ASSERT_OK(starmg_scalars_create(test_context(), &norm2));
    ASSERT_OK(starmg_context_begin(test_context()));
    blocking_collectives = 0;
    ASSERT_OK(starmg_operator_apply(op, 0, in, out));
    ASSERT_OK(starmg_vector_submit(test_context(), STARMG_NORM2,
                                   &(starmg_operands){sizeof(starmg_operands), .x = out}, norm2));
    ck_assert_int_eq(blocking_collectives, 2);
    const bool is_last = test_rank() == test_ranks() - 1;
    ASSERT_FAILS(starmg_operator_apply(op, 0, in, is_last ? in : out), STARMG_ERROR_ARGUMENT,
                 "input");
    ASSERT_OK(starmg_context_end(test_context()));
}
END_TEST

/* ---- No hang ---- */

/* A few exchanges and sums that use nothing of the harness, so that a thread can run them. */
struct rounds {
    starmg_context *context;
    int late_microseconds;
    void (*between)(void *);
    void *user;
    starmg_status status;
    double norm2;
};

static void *run_rounds(void *argument)
{
    struct rounds *r = argument;
    starmg_field_spec spec = {
        .size = sizeof spec, .kind = STARMG_FIELD_LINKS, .dims = {4, 4, 4, 8}};
    starmg_field *links = NULL, *x[2] = {0};
    starmg_operator *op = NULL;
    r->status = starmg_field_create(r->context, &spec, &links);
    r->status |= starmg_field_randomise(links, 1);
    const starmg_operator_options wilson = {.size = sizeof wilson, .gauge = links, .kappa = 0.1};
    r->status |= starmg_operator_create(r->context, &wilson, &op);
    spec = (starmg_field_spec){.size = sizeof spec, .dims = {4, 4, 4, 8}, .spins = 4, .colours = 3};
    for (int k = 0; k < 2; k++)
        r->status |= starmg_field_create(r->context, &spec, &x[k]);
    r->status |= starmg_field_randomise(x[0], 2);
    for (int round = 0; round < 6; round++) {
        usleep(r->late_microseconds);
        r->status |= starmg_operator_apply(op, 0, x[round % 2], x[1 - round % 2]);
        if (r->between)
            r->between(r->user);
        usleep(r->late_microseconds);
        r->status |= starmg_field_norm2(x[1 - round % 2], &r->norm2);
    }
    return NULL;
}

static double expected_norm2(void)
{
    open_alone();
    struct rounds alone = {.context = test_context()};
    run_rounds(&alone);
    ASSERT_OK(alone.status);
    return alone.norm2;
}

static void assert_rounds(const struct rounds *rounds, double expected)
{
    ck_assert_int_eq(rounds->status, STARMG_SUCCESS);
    ck_assert_double_eq_tol(rounds->norm2, expected, 1e-13 * expected);
}

START_TEST(a_rank_starts_each_call_late)
{
    const double expected = expected_norm2();
    open_with(transports[_i], 1);
    struct rounds rounds = {test_context(), .late_microseconds = test_rank() == 0 ? 30000 : 0};
    ASSERT_OK(starmg_context_begin(test_context()));
    run_rounds(&rounds);
    ASSERT_OK(starmg_context_end(test_context()));
    assert_rounds(&rounds, expected);
}
END_TEST

/* Odd ranks favour one thread, and even ranks the other. */
START_TEST(two_contexts_on_two_threads)
{
    const double expected = expected_norm2();
    open_with(transports[_i], 0);
    struct rounds rounds[2] = {{.context = test_context()}};
    ck_assert_int_eq(starmg_context_create(MPI_COMM_WORLD, NULL, &rounds[1].context),
                     STARMG_SUCCESS);
    ck_assert_str_eq(describe(rounds[1].context).transport, transports[_i]);
    pthread_t threads[2];
    for (int k = 0; k < 2; k++) {
        rounds[k].late_microseconds = (test_rank() + k) % 2 * 2000;
        ck_assert_int_eq(pthread_create(&threads[k], NULL, run_rounds, &rounds[k]), 0);
    }
    for (int k = 0; k < 2; k++)
        pthread_join(threads[k], NULL);
    starmg_context_destroy(rounds[1].context);
    assert_rounds(&rounds[0], expected);
    assert_rounds(&rounds[1], expected);
}
END_TEST

#ifdef HAVE_NCCL
struct host {
    ncclComm_t comm;
    cudaStream_t stream;
    int *count; /* on the GPU */
};

/* It does not wait, so its sum may still be under way in the library's next call. */
static void add_over_ranks(void *user)
{
    const struct host *host = user;
    ncclAllReduce(host->count, host->count, 1, ncclInt, ncclSum, host->comm, host->stream);
}

START_TEST(the_host_uses_nccl_between_calls)
{
    const double expected = expected_norm2();
    open_with("nccl", 0);
    int count = 1, power = 1;
    struct host host = {.count = to_device(&count, sizeof count)};
    ncclUniqueId id;
    ck_assert_int_eq(test_rank() == 0 ? ncclGetUniqueId(&id) : ncclSuccess, ncclSuccess);
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
    ck_assert_int_eq(ncclCommInitRank(&host.comm, test_ranks(), id, test_rank()), ncclSuccess);
    cudaStreamCreateWithFlags(&host.stream, cudaStreamNonBlocking);

    struct rounds rounds = {test_context(), .between = add_over_ranks, .user = &host};
    run_rounds(&rounds);
    assert_rounds(&rounds, expected);
    cudaStreamSynchronize(host.stream);
    from_device(&count, host.count, sizeof count);
    for (int round = 0; round < 6; round++)
        power *= test_ranks();
    ck_assert_int_eq(count, power);
    ncclCommDestroy(host.comm);
    cudaStreamDestroy(host.stream);
}
END_TEST
#endif

int main(int argc, char **argv)
{
    char host[32];
    (void)snprintf(host, sizeof host, "process-%d", (int)getpid());
    setenv("NCCL_HOSTID", host, 1);
    setenv("NCCL_SOCKET_IFNAME", "lo", 1);
    const struct test tests[] = {
        TEST_CASES(any_transport_and_scheduler, COUNT(transports) * COUNT(schedulers)),
        TEST_CASES(a_schwarz_smoother_has_the_same_bits_on_any_grid, 4),
        TEST_ONE_RANK(faces_hold_only_what_is_read, 2 * COUNT(transports)),
        TEST_ONE_RANK(self_exchange_takes_only_the_axes_named, 1),
        TEST_CASES(a_global_sum_is_one_all_reduce, COUNT(transports)),
        TEST(small_levels_and_schwarz_blocks_exchange_nothing),
        TEST(the_first_half_of_a_search_in_blocks_exchanges_nothing),
        TEST(a_call_in_a_region_takes_one_collective),
        TEST_CASES(a_rank_starts_each_call_late, COUNT(transports)),
        TEST_CASES(two_contexts_on_two_threads, COUNT(transports)),
#ifdef HAVE_NCCL
        TEST(the_host_uses_nccl_between_calls),
#endif
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
