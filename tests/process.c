/* What a host may do to its process: fork, finalise MPI, change the floating-point environment,
 * bind threads with OpenMP, and run on another CUDA driver. */
#define _GNU_SOURCE /* for floating-point traps, sets of cores and RTLD_NEXT */

#include "config.h"
#include "injection/calls.h"

#include <dlfcn.h>
#include <fenv.h>
#include <sched.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

/* ---- After a fork, and after MPI_Finalize ---- */

static bool is_refused(starmg_status status, const starmg_context *context, const char *cause)
{
    return status == STARMG_ERROR_RUNTIME && strstr(starmg_context_message(context), cause);
}

/* Destroys the context. Uses nothing of the harness, and returns what went wrong or NULL. */
static const char *try_every_call(struct scene *scene, const char *cause)
{
    starmg_context *context = scene->context, *another;
    for (const struct call *call = calls; call < calls + CALLS; call++)
        if (!is_refused(call->make(scene), context, cause))
            return call->name;
    starmg_statistics statistics = {.size = sizeof statistics};
    if (!is_refused(starmg_context_statistics(context, &statistics), context, cause) ||
        !is_refused(starmg_context_trim(context), context, cause) ||
        !is_refused(starmg_context_end(context), context, cause))
        return "a call on the context";
    if (starmg_context_create(MPI_COMM_WORLD, NULL, &another) != STARMG_ERROR_RUNTIME)
        return "starmg_context_create";
    starmg_context_destroy(another);
    starmg_solver_destroy(scene->solver);
    starmg_field_destroy(scene->gauge);
    starmg_context_destroy(context);
    return NULL;
}

/* In the second case the workers are awake, and have tasks. */
START_TEST(a_forked_child)
{
    struct scene scene = scene_create(true);
    scene.target = scratch_path("target");
    if (_i) {
        ASSERT_OK(starmg_context_begin(scene.context));
        ASSERT_OK(starmg_operator_apply(scene.op, 0, scene.in, scene.out));
    }
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        const char *wrong = try_every_call(&scene, "forked");
        if (wrong)
            printf("# in the child: %s\n", wrong);
        _exit(wrong != NULL);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    ASSERT_OK(starmg_solver_solve(scene.solver, NULL, scene.in, scene.out, NULL));
}
END_TEST

static struct scene survivor;

/* The context is taken from the harness with tasks under way, and main goes on with it. */
START_TEST(a_context_is_left_open)
{
    survivor = scene_create(true);
    survivor.gauge_file = survivor.operator_folder = survivor.solver_folder = "unread";
    survivor.target = "unwritten";
    survivor.array = malloc(1 << 20);
    ASSERT_OK(starmg_context_begin(survivor.context));
    ASSERT_OK(starmg_operator_apply(survivor.op, 0, survivor.in, survivor.out));
    test_disown_context();
}
END_TEST

static bool survives_finalize(void)
{
    const char *wrong = try_every_call(&survivor, "MPI_Finalize");
    if (!wrong && starpu_is_initialized())
        wrong = "StarPU still runs";
    if (wrong)
        printf("# after MPI_Finalize: %s\n", wrong);
    return !wrong;
}

/* ---- Floating-point modes ---- */

enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW, FLUSH_TO_ZERO = 0x8040 };

static void use_unusual_arithmetic(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    feenableexcept(TRAPS);
#ifdef __SSE__
    _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO);
#endif
}

static long arithmetic(void)
{
    long modes = (long)fegetround() << 16 | fegetexcept();
#ifdef __SSE__
    modes |= (long)(_mm_getcsr() & ~_MM_EXCEPT_MASK) << 32;
#endif
    return modes;
}

static void note_arithmetic(void *seen, starmg_log_level level, const char *line)
{
    (void)level, (void)line;
    *(long *)seen = arithmetic();
}

enum { SPINOR_REALS = 2 * 12 * 4 * 4 * 4 * 4 };

struct results {
    starmg_status solved;
    double x[SPINOR_REALS], subnormal[SPINOR_REALS];
    long in_callback;
};

/* Does no arithmetic itself. */
static void compute(struct results *r)
{
    const starmg_context_options logged = {
        .size = sizeof logged, .log = note_arithmetic, .log_user = &r->in_callback};
    const starmg_generate_options field = {.size = sizeof field, .dims = {4, 4, 4, 4}, .sweeps = 1};
    const starmg_field_spec spec = {
        .size = sizeof spec, .dims = {4, 4, 4, 4}, .spins = 4, .colours = 3};
    const starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2), XYZT(0, 0, 0, 0), 4);
    starmg_context *context;
    starmg_field *gauge, *b, *x;
    starmg_operator *op;
    starmg_solver *solver;
    r->solved = starmg_context_create(MPI_COMM_SELF, &logged, &context);
    r->solved |= starmg_gauge_generate(context, &field, &gauge);
    const starmg_operator_options clover = {
        .size = sizeof clover, .type = STARMG_CLOVER, .gauge = gauge, .kappa = 0.1, .csw = 1};
    r->solved |= starmg_operator_create(context, &clover, &op);
    r->solved |= starmg_solver_create(op, &options, &solver);
    r->solved |= starmg_field_create(context, &spec, &b);
    r->solved |= starmg_field_create(context, &spec, &x);
    r->solved |= starmg_field_randomise(b, 1);
    r->solved |= starmg_solver_solve(solver, NULL, b, x, NULL);
    r->solved |= starmg_field_export(x, r->x, STARMG_DOUBLE);
    r->solved |= starmg_vector_compute(
        context, STARMG_AXPBY, STARMG_OPERANDS(.x = b, .y = b, .z = x, .a.re = 1e-310), NULL);
    r->solved |= starmg_field_export(x, r->subnormal, STARMG_DOUBLE);
    starmg_context_destroy(context);
}

/* In the second case the host starts StarPU, whose workers inherit its modes. */
START_TEST(traps_and_rounding_stay_the_hosts)
{
    static struct results usual, unusual;
    test_stop_workers();
    test_setenv("STARPU_NCUDA", "0");
    test_setenv("STARPU_NCPU", "1");
    test_setenv("STARPU_SILENT", "1");
    test_setenv("STARPU_CATCH_SIGNALS", "0");
    compute(&usual);

    use_unusual_arithmetic();
    const long chosen = arithmetic();
    const int started = _i ? starpu_init(NULL) : 0;
    feclearexcept(FE_ALL_EXCEPT);
    compute(&unusual);
    const long left = arithmetic();
    const int raised = fetestexcept(TRAPS);
    fesetenv(FE_DFL_ENV);
    if (_i)
        starpu_shutdown();

    ck_assert(started == 0 && usual.solved == STARMG_SUCCESS && unusual.solved == STARMG_SUCCESS);
    ck_assert(left == chosen && unusual.in_callback == chosen && raised == 0);
    ck_assert_mem_eq(unusual.x, usual.x, sizeof usual.x);
    ck_assert_mem_eq(unusual.subnormal, usual.subnormal, sizeof usual.subnormal);
    ck_assert_double_ne(usual.subnormal[0], 0);
}
END_TEST

/* ---- OpenMP. It reads its settings as the program loads, so these stand in for it. ---- */

static int places, place_cores[CPU_SETSIZE];

int omp_get_proc_bind(void), omp_get_num_places(void), omp_get_place_num_procs(int place);
void omp_get_place_proc_ids(int place, int *ids);

int omp_get_proc_bind(void)
{
    return places > 0;
}

int omp_get_num_places(void)
{
    return places;
}

int omp_get_place_num_procs(int place)
{
    return place < places;
}

void omp_get_place_proc_ids(int place, int *ids)
{
    *ids = place_cores[place];
}

/* Makes a place of each core, and binds the thread to the first. */
static void bind_as_openmp_does(const cpu_set_t *given)
{
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, given))
            place_cores[places++] = core;
    cpu_set_t first;
    CPU_ZERO(&first);
    CPU_SET(place_cores[0], &first);
    ck_assert_int_eq(sched_setaffinity(0, sizeof first, &first), 0);
}

/* The cores of newly started workers. */
static cpu_set_t cores_of_workers(void)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    const int workers = test_workers().cpu_workers;
    for (int worker = 0; worker < workers; worker++)
        CPU_SET(starpu_get_pu_os_index(starpu_worker_get_bindid(worker)), &cores);
    test_stop_workers();
    return cores;
}

/* In the second case the launcher has given each rank one core, from the last one down. */
START_TEST(a_host_that_binds_with_openmp)
{
    cpu_set_t all, given, now;
    sched_getaffinity(0, sizeof all, &all);
    if (CPU_COUNT(&all) < 2)
        test_skip("needs two cores");
    given = all;
    for (int core = CPU_SETSIZE - 1, seen = 0; core >= 0 && _i; core--)
        if (CPU_ISSET(core, &all) && seen++ != test_rank() % CPU_COUNT(&all))
            CPU_CLR(core, &given);
    test_stop_workers();
    test_setenv("STARPU_NCUDA", "0");
    test_setenv("STARPU_NCPU", "1");
    unsetenv("STARPU_NCPU");
    sched_setaffinity(0, sizeof given, &given);
    const cpu_set_t expected = cores_of_workers();

    bind_as_openmp_does(&given);
    const cpu_set_t found = cores_of_workers();
    sched_getaffinity(0, sizeof now, &now);
    places = 0;
    sched_setaffinity(0, sizeof all, &all);
    ck_assert(CPU_EQUAL(&found, &expected));
    ck_assert(CPU_COUNT(&now) == 1 && CPU_ISSET(place_cores[0], &now));
}
END_TEST

/* ---- CUDA's driver ---- */

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool has_ancient_driver, is_busy;

/* For the whole program, the driver is the first of the toolkit's major version. */
cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **funcPtr,
                                             unsigned cudaVersion, unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *driverStatus)
{
    if (cudaVersion > CUDART_VERSION / 1000 * 1000)
        return cudaErrorInvalidValue;
    return REAL(cudaGetDriverEntryPointByVersion)(symbol, funcPtr, cudaVersion, flags,
                                                  driverStatus);
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    *driverVersion = 10020;
    return has_ancient_driver ? cudaSuccess : REAL(cudaDriverGetVersion)(driverVersion);
}

cudaError_t cudaFree(void *devPtr)
{
    return is_busy ? cudaErrorDevicesUnavailable : REAL(cudaFree)(devPtr);
}

static void restart_without_a_gpu_count(void)
{
    test_stop_workers();
    test_setenv("STARPU_NCUDA", "1");
    unsetenv("STARPU_NCUDA");
}

START_TEST(an_older_driver_is_used)
{
    int gpus = 0;
    if (cudaGetDeviceCount(&gpus) != cudaSuccess)
        test_skip("no GPU");
    restart_without_a_gpu_count();
    ck_assert_int_gt(test_workers().cuda_workers, 0);
}
END_TEST

START_TEST(a_busy_gpu_is_an_error)
{
    require_gpu();
    test_stop_workers();
    is_busy = test_rank() == test_ranks() - 1;
    const starmg_status status = test_try_context(MPI_COMM_WORLD, (starmg_context_options){0});
    is_busy = false;
    ASSERT_FAILS(status, STARMG_ERROR_RUNTIME, "cannot be used", "busy");
}
END_TEST

static void count_warnings(void *count, starmg_log_level level, const char *line)
{
    *(int *)count += level == STARMG_LOG_WARNING && strstr(line, "can use no GPU");
}

/* CUDA answers on a machine without a driver as it does to one that is too old. */
START_TEST(a_driver_that_is_too_old_is_reported)
{
    if (cudaGetDeviceCount(&(int){0}) != cudaErrorInsufficientDriver)
        test_skip("needs a machine without a driver");
    restart_without_a_gpu_count();
    int warnings = 0;
    const starmg_context_options logged = {.log = count_warnings, .log_user = &warnings};
    ASSERT_OK(test_try_context(MPI_COMM_WORLD, logged));
    ck_assert_int_eq(warnings, 0);
    has_ancient_driver = true;
    const starmg_status by_default = test_try_context(MPI_COMM_WORLD, logged);
    const starmg_status if_asked =
        test_try_context(MPI_COMM_WORLD, (starmg_context_options){.gpus = 1});
    has_ancient_driver = false;
    ck_assert(by_default == STARMG_SUCCESS && warnings == 1);
    ASSERT_FAILS(if_asked, STARMG_ERROR_RUNTIME, "can use no GPU", "driver version");
}
END_TEST
#endif

int main(int argc, char **argv)
{
    const struct test tests[] = {TEST_CASES(a_forked_child, 2),
                                 TEST_ONE_RANK(traps_and_rounding_stay_the_hosts, 2),
                                 TEST_CASES(a_host_that_binds_with_openmp, 2),
#ifdef HAVE_CUDA
                                 TEST(an_older_driver_is_used),
                                 TEST(a_busy_gpu_is_an_error),
                                 TEST(a_driver_that_is_too_old_is_reported),
#endif
                                 TEST(a_context_is_left_open)};
    const int status = test_main(argc, argv, tests, COUNT(tests));
    return !survivor.context || survives_finalize() ? status : EXIT_FAILURE;
}
