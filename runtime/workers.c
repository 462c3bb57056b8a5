#include "runtime/workers.h"

#include "runtime/placement.h"
#include "runtime/settings.h"

#include <pthread.h>
#include <sched.h>
#include <starpu_mpi.h>
#include <stdlib.h>
#include <string.h>

/* StarPU-MPI listens on a communicator until it shuts down, so these are kept and used again. */
struct kept_comm {
    MPI_Comm comm;
    struct kept_comm *older;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int users, wakers, idle_hook;
static struct kept_comm *newest_comm;
static int64_t channels_opened;

/* A worker with nothing to do lets the MPI thread or another rank have its core. */
static unsigned yield_core(void *unused)
{
    (void)unused;
    sched_yield();
    return 1;
}

static bool start_starpu(struct starpu_conf *conf, struct error *error)
{
    if (!conf->sched_policy_name)
        conf->sched_policy_name = conf->ncuda > 0 ? "dmdas" : "lws";
    conf->catch_signals = 0;
    conf->nopencl = 0;
    conf->precedence_over_environment_variables = 1;
    starpu_malloc_set_align(64);

    /* StarPU reads this once, and has no other switch for its warnings. */
    const bool silence = !getenv("STARPU_SILENT");
    if (silence)
        setenv("STARPU_SILENT", "1", 1);
    const int status = starpu_init(conf);
    if (silence)
        unsetenv("STARPU_SILENT");
    if (status != 0)
        return error_set(error, STARMG_ERROR_RUNTIME,
                         "StarPU started no worker (%s); check STARPU_NCPU and STARPU_NCUDA",
                         strerror(-status));
    idle_hook = starpu_idle_hook_register(yield_core, NULL);
    starpu_pause();
    return true;
}

bool workers_start(MPI_Comm comm, struct error *error)
{
    settings_check(error);
    if (!error_agree(error, comm))
        return false;
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    placement_configure(comm, &conf);
    pthread_mutex_lock(&lock);
    const bool running = users > 0 || start_starpu(&conf, error);
    users += running;
    pthread_mutex_unlock(&lock);
    if (error_agree(error, comm))
        return true;
    if (running)
        workers_stop();
    return false;
}

static void stop_starpu(void)
{
    starpu_idle_hook_deregister(idle_hook);
    starpu_resume();
    if (newest_comm)
        starpu_mpi_shutdown_comm(newest_comm->comm);
    starpu_shutdown();
    while (newest_comm) {
        struct kept_comm *kept = newest_comm;
        newest_comm = kept->older;
        MPI_Comm_free(&kept->comm);
        free(kept);
    }
}

void workers_stop(void)
{
    pthread_mutex_lock(&lock);
    if (--users == 0)
        stop_starpu();
    pthread_mutex_unlock(&lock);
}

void workers_wake(void)
{
    pthread_mutex_lock(&lock);
    if (wakers++ == 0)
        starpu_resume();
    pthread_mutex_unlock(&lock);
}

void workers_rest(void)
{
    pthread_mutex_lock(&lock);
    if (--wakers == 0)
        starpu_pause();
    pthread_mutex_unlock(&lock);
}

void workers_drain(void)
{
    if (newest_comm)
        starpu_mpi_wait_for_all(newest_comm->comm);
    else
        starpu_task_wait_for_all();
}

static MPI_Comm find_congruent(MPI_Comm comm)
{
    for (const struct kept_comm *kept = newest_comm; kept; kept = kept->older) {
        int relation;
        MPI_Comm_compare(comm, kept->comm, &relation);
        if (relation == MPI_CONGRUENT)
            return kept->comm;
    }
    return MPI_COMM_NULL;
}

static bool keep_duplicate(MPI_Comm comm, struct error *error)
{
    struct kept_comm *kept = malloc(sizeof *kept);
    if (!kept)
        error_set(error, STARMG_ERROR_MEMORY, "out of memory");
    if (!error_agree(error, comm) || !kept) {
        free(kept);
        return false;
    }
    MPI_Comm_dup(comm, &kept->comm);
    pthread_mutex_lock(&lock);
    if (newest_comm)
        starpu_mpi_comm_register(kept->comm);
    else
        starpu_mpi_init_comm(NULL, NULL, 0, kept->comm);
    kept->older = newest_comm;
    newest_comm = kept;
    pthread_mutex_unlock(&lock);
    return true;
}

bool workers_open_channel(MPI_Comm comm, struct channel *channel, struct error *error)
{
    int level;
    MPI_Query_thread(&level);
    if (level != MPI_THREAD_MULTIPLE)
        error_set(error, STARMG_ERROR_RUNTIME,
                  "on several ranks StarPU calls MPI from its own thread; start MPI with "
                  "MPI_Init_thread and MPI_THREAD_MULTIPLE");
    if (!error_agree(error, comm))
        return false;

    int64_t agreed[] = {find_congruent(comm) == MPI_COMM_NULL, channels_opened};
    MPI_Allreduce(MPI_IN_PLACE, agreed, 2, MPI_INT64_T, MPI_MAX, comm);
    if (agreed[0] && !keep_duplicate(comm, error))
        return false;
    channels_opened = agreed[1] + 1;
    *channel = (struct channel){find_congruent(comm), agreed[1] << CHANNEL_TAG_BITS};
    return true;
}
