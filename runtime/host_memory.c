#include "runtime/host_memory.h"

#include <math.h>
#include <pthread.h>
#include <starpu.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static const double mebibyte = 1 << 20;

static atomic_bool is_limited;

static double page_bytes(void)
{
    return (double)sysconf(_SC_PAGESIZE);
}

/* What `ulimit -v` or `ulimit -d` leaves. */
static double free_under(int resource)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    if (limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    char line[128] = "", *rest = line;
    FILE *statm = fopen("/proc/self/statm", "re");
    if (statm) {
        line[fread(line, 1, sizeof line - 1, statm)] = '\0';
        fclose(statm);
    }
    /* The first column counts all pages, and the sixth those of data. */
    double pages = 0;
    for (int column = 0; column < (resource == RLIMIT_AS ? 1 : 6); column++)
        pages = (double)strtoull(rest, &rest, 10);
    return (double)limit.rlim_cur - pages * page_bytes();
}

void host_memory_survey(MPI_Comm comm, struct host_memory *memory)
{
    const double physical = (double)sysconf(_SC_PHYS_PAGES) * page_bytes();
    MPI_Comm node;
    int ranks;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &ranks);
    cgroups_find(node, physical, &memory->cgroups);
    MPI_Comm_free(&node);
    memory->node_share = physical / ranks;
    memory->cgroups_read_at = -INFINITY;
}

/* Reading the groups' files takes longer than a short call, so a reading is used for a while. */
static double cgroup_room(struct host_memory *memory, double allocated)
{
    const double now = starpu_timing_now() / 1e6, longest_seconds = 0.1;
    if (now - memory->cgroups_read_at > longest_seconds) {
        memory->cgroup_room = allocated + cgroups_free_bytes(&memory->cgroups);
        memory->cgroups_read_at = now;
    }
    return memory->cgroup_room;
}

/* A tenth of what a limit leaves is kept for sums, queued tasks and the workers' own needs. */
double host_memory_room(struct host_memory *memory, double allocated, bool *is_exhausted)
{
    const double unmapped = fmin(free_under(RLIMIT_AS), free_under(RLIMIT_DATA));
    const double room =
        fmin(allocated + unmapped - LEAST_FREE_BYTES, cgroup_room(memory, allocated));
    *is_exhausted = unmapped < LEAST_FREE_BYTES;
    is_limited = isfinite(room);
    return fmin(memory->node_share, 0.9 * fmax(room, 0));
}

bool host_memory_is_limited(void)
{
    return is_limited;
}

static double stack_bytes(void)
{
    size_t bytes = 0;
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &bytes);
    pthread_attr_destroy(&defaults);
    return (double)bytes;
}

static bool check_limit(int resource, double needed, int threads, struct error *error)
{
    const double left = free_under(resource);
    return left >= needed ||
           error_set(error, STARMG_ERROR_MEMORY,
                     "ulimit -%c leaves %.0f MiB, and StarPU needs %.0f to start; raise it%s",
                     resource == RLIMIT_AS ? 'v' : 'd', fmax(left, 0) / mebibyte, needed / mebibyte,
                     threads > 1 ? ", or ask for fewer workers with STARPU_NCPU" : "");
}

/* Besides its stack, each thread gets address space from malloc for a heap of its own. */
bool host_memory_check_start(int threads, struct error *error)
{
    const double data = LEAST_FREE_BYTES + threads * stack_bytes(), heap = 64 * mebibyte;
    return check_limit(RLIMIT_DATA, data, threads, error) &&
           check_limit(RLIMIT_AS, data + threads * heap, threads, error);
}
