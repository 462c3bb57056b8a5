#include "runtime/workers.h"

#include "runtime/calibration.h"
#include "runtime/caller.h"
#include "runtime/channel.h"
#include "runtime/gpu.h"
#include "runtime/host_memory.h"
#include "runtime/pinned_copy.h"
#include "runtime/placement.h"
#include "runtime/settings.h"
#include "runtime/unfinished.h"

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int users, wakers, idle_hook;
static bool are_the_hosts;
static int pauses_lifted; /* when the workers were woken */

/* ---- When the process moves on without the library ---- */

static atomic_bool is_forked, mpi_has_ended, starpu_has_ended, cuda_is_ending;

/* A child has none of its parent's threads. */
static void note_fork(void)
{
    if (users > 0)
        is_forked = true;
}

/* StarPU-MPI has receives posted, and must end while MPI still works. */
static int end_before_mpi(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    if (users > 0 && !are_the_hosts && !workers_are_lost()) {
        caller_enter();
        workers_wake();
        channels_close(false);
        starpu_has_ended = !starpu_is_initialized();
        workers_rest();
        caller_leave();
    }
    mpi_has_ended = true;
    return MPI_SUCCESS;
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. */
static void watch_the_process(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_before_mpi, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
    pthread_atfork(NULL, NULL, note_fork);
}

static void note_exit(void)
{
    cuda_is_ending = true;
}

/* CUDA shuts down in exit handlers, before those that the host registered earlier, such as the
 * destructors of its static objects. This one is registered once CUDA runs, so it comes first. */
static void watch_the_exit(void)
{
    static bool is_watching;
    if (!is_watching && starpu_cuda_worker_get_count() > 0)
        is_watching = atexit(note_exit) == 0;
}

bool workers_are_lost(void)
{
    return is_forked || starpu_has_ended || cuda_is_ending;
}

const char *workers_obstacle(void)
{
    if (is_forked)
        return "the process was forked while a context existed, and only the parent can use StarMG";
    if (mpi_has_ended)
        return "MPI_Finalize has been called, so a context can only be destroyed";
    return cuda_is_ending ? "the process is exiting, and CUDA shuts down" : NULL;
}

/* ---- Starting and stopping ---- */

/* A worker with nothing to do lets the MPI thread or another rank have its core. */
static unsigned yield_core(void *unused)
{
    (void)unused;
    sched_yield();
    return 1;
}

/* StarPU reads these as it starts, and has no other switch for them. The user's own values win. */
static int init_with_environment(struct starpu_conf *conf, const char *directory, uint64_t cap)
{
    char mebibytes[24];
    snprintf(mebibytes, sizeof mebibytes, "%" PRIu64, cap >> 20);
    struct {
        const char *name, *value;
    } settings[] = {{"STARPU_SILENT", "1"},
                    {"STARPU_PERF_MODEL_DIR", directory},
                    {"STARPU_LIMIT_CUDA_MEM", cap ? mebibytes : NULL}};
    enum { SETTINGS = sizeof settings / sizeof *settings };
    for (int i = 0; i < SETTINGS; i++) {
        if (getenv(settings[i].name))
            settings[i].value = NULL;
        if (settings[i].value)
            setenv(settings[i].name, settings[i].value, 1);
    }
    const int status = starpu_init(conf);
    for (int i = 0; i < SETTINGS; i++)
        if (settings[i].value)
            unsetenv(settings[i].name);
    return status;
}

/* StarPU would end the process at a GPU that is busy, full or broken. */
static bool open_gpus(const struct starpu_conf *conf, struct error *error)
{
    for (int k = 0; k < STARPU_MIN(conf->ncuda, gpu_count()); k++) {
        const int gpu = (int)conf->workers_cuda_gpuid[k];
        const char *complaint = gpu_open(gpu);
        if (complaint)
            return error_set(error, STARMG_ERROR_RUNTIME,
                             "GPU %d cannot be used: %s; choose another with CUDA_VISIBLE_DEVICES, "
                             "or none with STARPU_NCUDA=0",
                             gpu, complaint);
    }
    return true;
}

static bool start_starpu(struct starpu_conf *conf, const struct calibration *calibration,
                         uint64_t cap, struct error *error)
{
    if (!open_gpus(conf, error))
        return false;
    if (!conf->sched_policy_name)
        conf->sched_policy_name = conf->ncuda > 0 ? "dmdas" : "lws";
    conf->catch_signals = 0;
    conf->nopencl = 0;
    conf->precedence_over_environment_variables = 1;
    starpu_malloc_set_align(64);
    FILE *measurements = calibration_lock(calibration);
    const int status = init_with_environment(conf, calibration->directory, cap);
    if (measurements)
        fclose(measurements);
    if (status != 0)
        return error_set(error, STARMG_ERROR_RUNTIME,
                         "StarPU started no worker (%s); check STARPU_NCPU and STARPU_NCUDA",
                         strerror(-status));
    idle_hook = starpu_idle_hook_register(yield_core, NULL);
    starpu_pause();
    return true;
}

static bool add_user(struct starpu_conf *conf, const struct calibration *calibration, uint64_t cap,
                     struct error *error)
{
    pthread_mutex_lock(&lock);
    if (users == 0)
        are_the_hosts = starpu_is_initialized();
    const bool running = users > 0 || (are_the_hosts ? starpu_init(NULL) == 0
                                                     : start_starpu(conf, calibration, cap, error));
    users += running;
    if (running)
        watch_the_exit();
    pthread_mutex_unlock(&lock);
    return running;
}

/* Not every file system has locks, so the ranks of a node also wait while the first measures it. */
static bool start_on_node(MPI_Comm node, const struct worker_request *request,
                          struct calibration *calibration, struct error *error)
{
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    placement_configure(node, request->gpus, request->exchanges, &conf);
    if (!starpu_is_initialized())
        host_memory_check_start(conf.ncpus + conf.ncuda + 2 * request->exchanges, error);
    if (!error_agree(error, node))
        return false;
    int rank;
    MPI_Comm_rank(node, &rank);
    MPI_Allreduce(MPI_IN_PLACE, &calibration->is_due, 1, MPI_C_BOOL, MPI_LOR, node);
    if (calibration->is_due && rank > 0)
        MPI_Barrier(node);
    const bool running = add_user(&conf, calibration, request->memory_cap, error);
    if (calibration->is_due && rank == 0)
        MPI_Barrier(node);
    return running;
}

bool workers_start(MPI_Comm comm, const struct worker_request *request, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_the_process);
    struct calibration calibration = {0};
    if (settings_check(error) && !starpu_is_initialized())
        calibration_prepare(&calibration, &request->log, error);
    if (!error_agree(error, comm))
        return false;
    MPI_Comm node;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    const bool running = start_on_node(node, request, &calibration, error);
    MPI_Comm_free(&node);
    if (error_agree(error, comm))
        return true;
    if (running)
        workers_stop();
    return false;
}

static void stop_starpu(void)
{
    if (!are_the_hosts) {
        starpu_idle_hook_deregister(idle_hook);
        starpu_resume();
        starpu_task_wait_for_all();
    }
    pinned_copy_release();
    unfinished_release();
    channels_close(are_the_hosts);
    /* Once a host has used starpu_mpi_init_conf, StarPU-MPI always stops StarPU along with itself.
     */
    if (starpu_is_initialized())
        starpu_shutdown();
}

void workers_stop(void)
{
    pthread_mutex_lock(&lock);
    if (--users == 0)
        stop_starpu();
    pthread_mutex_unlock(&lock);
}

bool workers_belong_to_host(void)
{
    return are_the_hosts;
}

int workers_on_gpu(int gpu)
{
    return starpu_worker_get_by_devid(STARPU_CUDA_WORKER, gpu);
}

/* ---- Between calls ---- */

void workers_wake(void)
{
    if (workers_are_lost())
        return;
    pthread_mutex_lock(&lock);
    if (wakers++ == 0)
        for (; starpu_is_paused(); pauses_lifted++)
            starpu_resume();
    pthread_mutex_unlock(&lock);
}

void workers_rest(void)
{
    if (workers_are_lost())
        return;
    pthread_mutex_lock(&lock);
    if (--wakers == 0)
        for (; pauses_lifted > 0; pauses_lifted--)
            starpu_pause();
    pthread_mutex_unlock(&lock);
}

/* ---- Waiting ---- */

static pthread_mutex_t backlog_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t backlog_cleared = PTHREAD_COND_INITIALIZER;

void workers_finished(void *count)
{
    if (atomic_fetch_sub((backlog *)count, 1) > 1)
        return;
    pthread_mutex_lock(&backlog_lock);
    pthread_cond_broadcast(&backlog_cleared);
    pthread_mutex_unlock(&backlog_lock);
}

/* A sleeping thread wakes later than a GPU finishes most tasks. */
static void linger(const backlog *count)
{
    const double longest_microseconds = 2e4, start = starpu_timing_now();
    while (*count > 0 && starpu_cuda_worker_get_count() > 0 &&
           starpu_timing_now() - start < longest_microseconds)
        sched_yield();
}

void workers_await(backlog *count)
{
    linger(count);
    pthread_mutex_lock(&backlog_lock);
    while (*count > 0)
        pthread_cond_wait(&backlog_cleared, &backlog_lock);
    pthread_mutex_unlock(&backlog_lock);
}

void *workers_acquire(starpu_data_handle_t handle, enum starpu_data_access_mode mode)
{
    backlog awaited = 1;
    starpu_data_acquire_cb(handle, mode, workers_finished, &awaited);
    workers_await(&awaited);
    return starpu_data_get_local_ptr(handle);
}
