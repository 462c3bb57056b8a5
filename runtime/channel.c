#include "runtime/channel.h"

#include <starpu_mpi.h>
#include <stdlib.h>

enum { TAG_BITS = 32 };

/* StarPU-MPI listens on a communicator until it shuts down, so these are kept and used again. */
struct kept_comm {
    MPI_Comm comm;
    bool is_registered;
    struct kept_comm *older;
};

static struct kept_comm *newest;
static MPI_Comm started_on = MPI_COMM_NULL; /* if it was the library that started StarPU-MPI */
static struct channel *open_channels;

static struct kept_comm *find_congruent(MPI_Comm comm)
{
    for (struct kept_comm *kept = newest; kept; kept = kept->older) {
        int relation;
        MPI_Comm_compare(comm, kept->comm, &relation);
        if (relation == MPI_CONGRUENT)
            return kept;
    }
    return NULL;
}

static bool keep_duplicate(MPI_Comm comm, struct error *error)
{
    struct kept_comm *kept = calloc(1, sizeof *kept);
    if (!kept)
        error_set(error, STARMG_ERROR_MEMORY, "out of host memory");
    if (!error_agree(error, comm) || !kept) {
        free(kept);
        return false;
    }
    MPI_Comm_dup(comm, &kept->comm);
    kept->older = newest;
    newest = kept;
    return true;
}

/* With either setting, StarPU-MPI starts with a barrier on MPI_COMM_WORLD. */
static bool check_start(MPI_Comm comm, struct error *error)
{
    const char *setting = starpu_getenv_number("STARPU_FXT_TRACE") > 0 ? "STARPU_FXT_TRACE"
                          : starpu_getenv_number("STARPU_DISPLAY_BINDINGS") > 0
                              ? "STARPU_DISPLAY_BINDINGS"
                              : NULL;
    int relation;
    MPI_Comm_compare(comm, MPI_COMM_WORLD, &relation);
    return !setting || relation != MPI_UNEQUAL ||
           error_set(error, STARMG_ERROR_RUNTIME,
                     "with %s, StarPU waits for all of MPI_COMM_WORLD; unset it, or first create a "
                     "context on MPI_COMM_WORLD and keep it",
                     setting);
}

static bool check_mpi(MPI_Comm comm, bool is_the_hosts, struct error *error)
{
    int level;
    MPI_Query_thread(&level);
    if (level != MPI_THREAD_MULTIPLE)
        return error_set(error, STARMG_ERROR_RUNTIME,
                         "on several ranks, or with self-exchange, MPI is called from other "
                         "threads; start it with "
                         "MPI_Init_thread and MPI_THREAD_MULTIPLE");
    if (!is_the_hosts)
        return started_on != MPI_COMM_NULL || check_start(comm, error);
    return starpu_mpi_get_thread_cpuid() >= 0 ||
           error_set(error, STARMG_ERROR_RUNTIME,
                     "the program runs StarPU without StarPU-MPI, which several ranks need; call "
                     "starpu_mpi_init_comm before creating the context");
}

static bool is_taken(int64_t first_tag)
{
    const struct channel *channel = open_channels;
    while (channel && channel->first_tag != first_tag)
        channel = channel->older;
    return channel;
}

/* The lowest range that is free on every rank, since StarPU-MPI keeps a record of each tag that it
 * has ever seen. Range 0 is left to the host. */
static int64_t free_tags(MPI_Comm comm)
{
    for (int64_t first_tag = INT64_C(1) << TAG_BITS;; first_tag += INT64_C(1) << TAG_BITS) {
        bool taken = is_taken(first_tag);
        MPI_Allreduce(MPI_IN_PLACE, &taken, 1, MPI_C_BOOL, MPI_LOR, comm);
        if (!taken)
            return first_tag;
    }
}

bool channel_open(MPI_Comm comm, bool is_the_hosts, struct channel *channel, struct error *error)
{
    check_mpi(comm, is_the_hosts, error);
    if (!error_agree(error, comm))
        return false;
    bool is_new = !find_congruent(comm);
    MPI_Allreduce(MPI_IN_PLACE, &is_new, 1, MPI_C_BOOL, MPI_LOR, comm);
    if (is_new && !keep_duplicate(comm, error))
        return false;

    struct kept_comm *kept = find_congruent(comm);
    if (!is_the_hosts && started_on == MPI_COMM_NULL)
        starpu_mpi_init_comm(NULL, NULL, 0, started_on = kept->comm);
    else if (!kept->is_registered)
        starpu_mpi_comm_register(kept->comm);
    kept->is_registered = true;
    *channel = (struct channel){kept->comm, free_tags(comm), open_channels};
    open_channels = channel;
    return true;
}

void channel_close(struct channel *channel)
{
    struct channel **link = &open_channels;
    while (*link && *link != channel)
        link = &(*link)->older;
    if (*link)
        *link = channel->older;
}

void channels_close(bool is_the_hosts)
{
    if (started_on != MPI_COMM_NULL)
        starpu_mpi_shutdown_comm(started_on);
    started_on = MPI_COMM_NULL;
    for (struct kept_comm *kept = newest; kept; kept = kept->older)
        kept->is_registered = false;
    while (newest && !is_the_hosts) {
        struct kept_comm *kept = newest;
        newest = kept->older;
        MPI_Comm_free(&kept->comm);
        free(kept);
    }
}
