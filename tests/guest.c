/* The library as a guest: what belongs to the host is as it was. */
#include "support/suite.h"

#include <dirent.h>
#include <hwloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <starpu_mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const starmg_context_options defaults;

/* ---- Communicators and contexts ---- */

static struct solution solved_at(double kappa)
{
    struct model model = random_model(STARMG_CLOVER, STARMG_DOUBLE, XYZT(4, 4, 4, 8), 1);
    model.options.kappa = kappa;
    const struct level level = create_level(&model);
    return assert_solves(
        create_solver(level.op, small_multigrid(XYZT(2, 2, 2, 2), XYZT(0, 0, 0, 0), 4)), &level, 0,
        1);
}

/* In the second case one half never calls the library. */
START_TEST(halves_in_reversed_order)
{
    const int half = 2 * test_rank() / test_ranks();
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, half, -test_rank(), &comm);
    test_stop_workers();
    if (_i == 0 || half == 0) {
        ASSERT_OK(test_try_context(comm, defaults));
        const struct solution together = solved_at(0.05 + 0.02 * half);
        ASSERT_OK(test_try_context(MPI_COMM_SELF, defaults));
        const struct solution alone = solved_at(0.05 + 0.02 * half);
        assert_same_solution(&together, &alone);
        test_stop_workers();
    }
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(comm, &handler);
    ck_assert(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&comm);
}
END_TEST

/* Uses nothing of the harness, so that a thread can run it. */
struct tenant {
    starmg_context *context;
    uint64_t seed;
    starmg_status status;
    double norm2;
};

static void *occupy(void *argument)
{
    struct tenant *t = argument;
    const starmg_generate_options field = {
        .size = sizeof field, .dims = {4, 4, 4, 8}, .seed = t->seed, .sweeps = 1};
    const starmg_field_spec spec = {
        .size = sizeof spec, .dims = {4, 4, 4, 8}, .spins = 4, .colours = 3};
    starmg_field *gauge = NULL, *b = NULL, *x = NULL;
    starmg_operator *op = NULL;
    starmg_solver *solver = NULL;
    t->status = starmg_gauge_generate(t->context, &field, &gauge);
    const starmg_operator_options wilson = {.size = sizeof wilson, .gauge = gauge, .kappa = 0.1};
    const starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2), XYZT(0, 0, 0, 0), 4);
    t->status |= starmg_operator_create(t->context, &wilson, &op);
    t->status |= starmg_solver_create(op, &options, &solver);
    t->status |= starmg_field_create(t->context, &spec, &b);
    t->status |= starmg_field_create(t->context, &spec, &x);
    t->status |= starmg_field_randomise(b, t->seed);
    t->status |= starmg_solver_solve(solver, NULL, b, x, NULL);
    t->status |= starmg_field_norm2(x, &t->norm2);
    return NULL;
}

START_TEST(contexts_in_threads)
{
    enum { TENANTS = 3 };
    struct tenant in_turn[TENANTS], at_once[TENANTS];
    pthread_t threads[TENANTS];
    for (int k = 0; k < TENANTS; k++) {
        in_turn[k] = (struct tenant){.seed = k};
        ASSERT_OK(
            starmg_context_create(k ? MPI_COMM_WORLD : MPI_COMM_SELF, NULL, &in_turn[k].context));
        at_once[k] = in_turn[k];
    }
    for (int k = 0; k < TENANTS; k++)
        ck_assert_int_eq(pthread_create(&threads[k], NULL, occupy, &at_once[k]), 0);
    for (int k = 0; k < TENANTS; k++)
        pthread_join(threads[k], NULL);
    for (int k = 0; k < TENANTS; k++) {
        occupy(&in_turn[k]);
        starmg_context_destroy(in_turn[k].context);
        ck_assert(at_once[k].status == STARMG_SUCCESS && in_turn[k].status == STARMG_SUCCESS);
        ck_assert_double_eq_tol(at_once[k].norm2, in_turn[k].norm2, 1e-8 * in_turn[k].norm2);
    }
}
END_TEST

static int reported_level = -1;

/* MPI's profiling interface lets a program stand in for any of its functions. */
int MPI_Query_thread(int *provided)
{
    *provided = reported_level;
    return reported_level < 0 ? PMPI_Query_thread(provided) : MPI_SUCCESS;
}

START_TEST(a_low_thread_level)
{
    reported_level = test_rank() == test_ranks() - 1 ? MPI_THREAD_FUNNELED : -1;
    if (test_ranks() > 1)
        ASSERT_FAILS(test_try_context(MPI_COMM_WORLD, defaults), STARMG_ERROR_RUNTIME,
                     "MPI_Init_thread", "MPI_THREAD_MULTIPLE");
    test_setenv("STARMG_SELF_EXCHANGE", "");
    const starmg_status alone = test_try_context(MPI_COMM_SELF, defaults);
    reported_level = -1;
    ASSERT_OK(alone);
    assert_context_works();
}
END_TEST

START_TEST(a_setting_that_would_wait_for_the_world)
{
    if (test_ranks() < 3)
        test_skip("needs three ranks");
    MPI_Comm pair;
    MPI_Comm_split(MPI_COMM_WORLD, test_rank() < 2, 0, &pair);
    test_stop_workers();
    test_setenv("STARPU_DISPLAY_BINDINGS", "1");
    if (test_rank() < 2)
        ASSERT_FAILS(test_try_context(pair, defaults), STARMG_ERROR_RUNTIME, "MPI_COMM_WORLD");
    MPI_Comm_free(&pair);
}
END_TEST

/* ---- A host that runs StarPU ---- */

static void count_up(void *buffers[], void *argument)
{
    (void)argument;
    ++*(int *)STARPU_VARIABLE_GET_PTR(buffers[0]); // NOLINT(performance-no-int-to-ptr)
}

/* The ranks of a test may outnumber the cores. */
static unsigned make_way(void *unused)
{
    (void)unused;
    return sched_yield() == 0;
}

static void start_starpu_as_the_host(void)
{
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.sched_policy_name = "eager";
    conf.ncpus = 1;
    conf.catch_signals = 0;
    ck_assert_int_eq(starpu_init(&conf), 0);
    if (test_exchanges())
        ck_assert_int_eq(starpu_mpi_init_comm(NULL, NULL, 0, MPI_COMM_WORLD), 0);
}

/* One of the host's tasks cannot start before the library is done, so that must not wait for it. In
 * the second case the host keeps its workers paused. */
START_TEST(the_hosts_starpu)
{
    static struct starpu_codelet codelet = {
        .cpu_funcs = {count_up}, .nbuffers = 1, .modes = {STARPU_RW}};
    test_stop_workers();
    test_setenv("STARPU_SILENT", "1");
    start_starpu_as_the_host();
    const int hook = starpu_idle_hook_register(make_way, NULL);
    int count = 0;
    starpu_data_handle_t handle;
    starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&count, sizeof count);
    starpu_data_acquire(handle, STARPU_RW);
    ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_RW, handle, 0), 0);
    if (_i)
        starpu_pause();

    for (int round = 0; round < 2; round++) {
        ASSERT_OK(test_try_context(MPI_COMM_WORLD, defaults));
        ck_assert_str_eq(test_workers().scheduler, "eager");
        solved_at(0.05);
        ck_assert_int_eq(starpu_is_paused(), _i);
        test_stop_workers();
    }
    ck_assert(starpu_is_initialized() && starpu_is_paused() == _i && count == 0);
    if (_i)
        starpu_resume();
    starpu_data_release(handle);
    starpu_data_unregister(handle);
    ck_assert_int_eq(count, 1);
    if (test_exchanges())
        starpu_mpi_shutdown_comm(MPI_COMM_WORLD);
    starpu_idle_hook_deregister(hook);
    starpu_shutdown();
    ck_assert(!starpu_is_initialized());
}
END_TEST

/* ---- Cores, signals and GPUs ---- */

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double cpu_seconds_of_a_nap(void)
{
    const struct timespec nap = {.tv_nsec = 200000000};
    nanosleep(&nap, NULL);
    const double start = cpu_seconds();
    nanosleep(&nap, NULL);
    return cpu_seconds() - start;
}

/* The workers of an open region show what spinning costs on this machine. */
START_TEST(nothing_runs_between_calls)
{
    assert_context_works();
    const double resting = cpu_seconds_of_a_nap();
    ASSERT_OK(starmg_context_begin(test_context()));
    const double awake = cpu_seconds_of_a_nap();
    ASSERT_OK(starmg_context_end(test_context()));
    ck_assert_msg(resting < 0.02 && resting < awake, "%g s at rest and %g s awake", resting, awake);
}
END_TEST

static void ignore_signal(int number)
{
    (void)number;
}

START_TEST(signal_handlers_stay)
{
    const int signals[] = {SIGINT, SIGSEGV, SIGABRT, SIGTRAP};
    struct sigaction former[COUNT(signals)], found;
    test_stop_workers();
    for (int k = 0; k < COUNT(signals); k++)
        sigaction(signals[k], &(struct sigaction){.sa_handler = ignore_signal}, &former[k]);
    assert_context_works();
    for (int k = 0; k < COUNT(signals); k++) {
        sigaction(signals[k], &former[k], &found);
        ck_assert(found.sa_handler == ignore_signal);
    }
}
END_TEST

/* Counts the process's threads from `first` on, which must all keep within `cores`. */
static int count_threads(hwloc_topology_t topology, hwloc_const_cpuset_t cores, long *newest)
{
    const long first = *newest + 1;
    hwloc_cpuset_t bound = hwloc_bitmap_alloc();
    DIR *folder = opendir("/proc/self/task");
    ck_assert_ptr_nonnull(folder);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const long thread = strtol(entry->d_name, NULL, 10);
        *newest = thread > *newest ? thread : *newest;
        if (thread < first ||
            hwloc_get_proc_cpubind(topology, (pid_t)thread, bound, HWLOC_CPUBIND_THREAD))
            continue;
        ck_assert_msg(!cores || hwloc_bitmap_isincluded(bound, cores), "a thread has other cores");
        count++;
    }
    closedir(folder);
    hwloc_bitmap_free(bound);
    return count;
}

static const char *empty_folder(void)
{
    char *folder =
        (char *)test_format("%s/starmg-home-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    return folder;
}

static void remove_folder(const char *folder)
{
    test_stop_workers();
    ck_assert_int_eq(system(test_format("rm -r '%s'", folder)), 0); // NOLINT(cert-env33-c)
}

/* Ranks take the cores from the last one down. The home is new, so StarPU measures the machine. */
START_TEST(a_rank_keeps_to_its_cores)
{
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    hwloc_topology_load(topology);
    hwloc_cpuset_t former = hwloc_bitmap_alloc(), mine = hwloc_bitmap_alloc(),
                   now = hwloc_bitmap_alloc();
    hwloc_get_cpubind(topology, former, HWLOC_CPUBIND_THREAD);
    const int threads = hwloc_get_nbobjs_inside_cpuset_by_type(topology, former, HWLOC_OBJ_PU);
    ck_assert_int_gt(threads, 0);
    const int chosen = threads - 1 - test_rank() % threads;
    hwloc_bitmap_copy(
        mine, hwloc_get_obj_inside_cpuset_by_type(topology, former, HWLOC_OBJ_PU, chosen)->cpuset);
    test_stop_workers();
    const char *home = empty_folder();
    test_setenv("XDG_CACHE_HOME", home);
    test_setenv("STARPU_WORKERS_NOBIND", "0");
    test_setenv("STARPU_MPI_NOBIND", "0");
    long newest = 0;
    count_threads(topology, NULL, &newest);
    ck_assert_int_eq(hwloc_set_cpubind(topology, mine, HWLOC_CPUBIND_THREAD), 0);

    const starmg_context_info info = test_workers();
    const int started = count_threads(topology, mine, &newest);
    hwloc_get_cpubind(topology, now, HWLOC_CPUBIND_THREAD);
    hwloc_set_cpubind(topology, former, HWLOC_CPUBIND_THREAD);
    remove_folder(home);
    ck_assert(hwloc_bitmap_isequal(now, mine));
    ck_assert(getenv("STARPU_NCPU") || info.cpu_workers + info.cuda_workers == 1 ||
              info.cuda_workers > 1);
    ck_assert_int_ge(started, info.cpu_workers + info.cuda_workers + (test_ranks() > 1));
    hwloc_bitmap_free(former);
    hwloc_bitmap_free(mine);
    hwloc_bitmap_free(now);
    hwloc_topology_destroy(topology);
}
END_TEST

START_TEST(device_memory_outlives_a_first_run)
{
    require_gpu();
    const ref_field values = ref_random(XYZT(8, 8, 8, 8), 12, 1, 1),
                    found = ref_zero(values.dims, 12, 1);
    const size_t bytes = ref_length(values) * sizeof *values.values;
    void *device = to_device(values.values, bytes);
    test_stop_workers();
    const char *home = empty_folder();
    test_setenv("XDG_CACHE_HOME", home);
    assert_context_works();
    remove_folder(home);
    from_device(found.values, device, bytes);
    assert_same_bits("the host's array", found, values);
}
END_TEST

START_TEST(a_gpu_that_is_not_there)
{
    const starmg_context_options options = {.gpus = test_rank() == 0 ? 1U << 15 : 0};
    ASSERT_FAILS(test_try_context(MPI_COMM_WORLD, options), STARMG_ERROR_ARGUMENT, "GPU 15",
                 "CUDA_VISIBLE_DEVICES");
}
END_TEST

/* ---- The log ---- */

struct journal {
    char lines[STARMG_LOG_INFO + 1][4096];
};

static void note(void *user, starmg_log_level level, const char *line)
{
    char *lines = ((struct journal *)user)->lines[level];
    (void)snprintf(lines + strlen(lines), 4096 - strlen(lines), "%s\n", line);
}

START_TEST(the_log_tells_what_happens)
{
    static struct journal journal;
    ASSERT_OK(test_try_context(MPI_COMM_WORLD,
                               (starmg_context_options){.log = note, .log_user = &journal}));
    solved_at(0.05);
    ck_assert_str_eq(journal.lines[STARMG_LOG_ERROR], "");
    const char *const expected[] = {"CUDA workers under", "level 1: 2x2x2x4", "the solve took"};
    for (int k = 0; k < COUNT(expected); k++)
        ck_assert_ptr_nonnull(strstr(journal.lines[STARMG_LOG_INFO], expected[k]));
    ASSERT_FAILS(starmg_context_end(test_context()), STARMG_ERROR_ARGUMENT, "starmg_context_begin");
    ck_assert_str_eq(journal.lines[STARMG_LOG_ERROR],
                     test_format("%s\n", starmg_context_message(test_context())));
}
END_TEST

/* Not even root can write below /proc. */
START_TEST(a_home_that_cannot_be_written)
{
    static struct journal journal;
    test_stop_workers();
    const char *temporaries = empty_folder();
    test_setenv("TMPDIR", temporaries);
    test_setenv("XDG_CACHE_HOME", "");
    test_setenv("STARPU_HOME", "");
    test_setenv("HOME", "/proc");
    ASSERT_OK(test_try_context(MPI_COMM_WORLD,
                               (starmg_context_options){.log = note, .log_user = &journal}));
    assert_context_works();
    ck_assert_ptr_nonnull(strstr(journal.lines[STARMG_LOG_WARNING], temporaries));
    ck_assert_ptr_null(getenv("STARPU_PERF_MODEL_DIR"));
    remove_folder(temporaries);

    test_setenv("STARPU_PERF_MODEL_DIR", "/proc/models");
    ASSERT_FAILS(test_try_context(MPI_COMM_WORLD, defaults), STARMG_ERROR_RUNTIME, "/proc/models");
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {TEST_CASES(halves_in_reversed_order, 2),
                                 TEST(contexts_in_threads),
                                 TEST(a_low_thread_level),
                                 TEST(a_setting_that_would_wait_for_the_world),
                                 TEST_CASES(the_hosts_starpu, 2),
                                 TEST(nothing_runs_between_calls),
                                 TEST(signal_handlers_stay),
                                 TEST(a_rank_keeps_to_its_cores),
                                 TEST(device_memory_outlives_a_first_run),
                                 TEST(a_gpu_that_is_not_there),
                                 TEST(the_log_tells_what_happens),
                                 TEST(a_home_that_cannot_be_written)};
    return test_main(argc, argv, tests, COUNT(tests));
}
