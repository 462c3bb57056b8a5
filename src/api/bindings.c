/* MPI for callers that have no mpi.h. */
#include "starmg/bindings.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pid_t starter;

static bool mpi_is_running(void)
{
    int initialised, finalised;
    MPI_Initialized(&initialised);
    MPI_Finalized(&finalised);
    return initialised && !finalised;
}

static char own_temporaries[PATH_MAX];

static void remove_own_temporaries(void)
{
    rmdir(own_temporaries);
}

static void init_mpi(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
}

/* Open MPI would look for ssh and start a daemon. Without one, all such processes of a user share a
 * temporary directory, which the first to end removes while the others need it for their files. */
static void init_mpi_without_launcher(void)
{
    const char *given = getenv("TMPDIR");
    char former[PATH_MAX / 2];
    snprintf(former, sizeof former, "%s", given && *given ? given : "/tmp");
    snprintf(own_temporaries, sizeof own_temporaries, "%s/starmg-mpi-XXXXXX", former);
    if (mkdtemp(own_temporaries) && atexit(remove_own_temporaries) == 0)
        setenv("TMPDIR", own_temporaries, 1);
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    init_mpi();
    if (given)
        setenv("TMPDIR", former, 1);
    else
        unsetenv("TMPDIR");
}

int starmg_mpi_start(void)
{
    int initialised, ranks = 0;
    MPI_Initialized(&initialised);
    if (!initialised) {
        /* Threads that wait for messages give way to a worker on the same core. */
        setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
        if (getenv("PMIX_RANK") || getenv("PMI_RANK"))
            init_mpi();
        else
            init_mpi_without_launcher();
        starter = getpid();
    }
    if (mpi_is_running())
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return ranks;
}

void starmg_mpi_finish(void)
{
    if (starter == getpid() && mpi_is_running())
        MPI_Finalize();
}

starmg_status starmg_context_create_fortran(const int *comm, const starmg_context_options *options,
                                            starmg_context **context)
{
    return starmg_context_create(comm && mpi_is_running() ? MPI_Comm_f2c(*comm) : MPI_COMM_WORLD,
                                 options, context);
}
