/* How much of the host's memory a rank may take: its share of the node's, and what the limits of
 * the process (ulimit -v and -d) and of its control groups leave. */
#ifndef RUNTIME_HOST_MEMORY_H
#define RUNTIME_HOST_MEMORY_H

#include "runtime/cgroups.h"
#include "runtime/error.h"

/* The address space that MPI and StarPU must find free, since they abort if they get none. */
enum { LEAST_FREE_BYTES = 16 << 20 };

struct host_memory {
    double node_share;
    struct cgroups cgroups;
    double cgroup_room, cgroups_read_at; /* as of the latest reading, and its time in seconds */
};

/* Collective. */
void host_memory_survey(MPI_Comm comm, struct host_memory *memory);

/* The most bytes that a context may hold now, if `allocated` of them exist already. Sets
 * `is_exhausted` if less than LEAST_FREE_BYTES of address space is left. */
double host_memory_room(struct host_memory *memory, double allocated, bool *is_exhausted);

/* Whether the latest measurement of any context met a limit below the node's memory. */
bool host_memory_is_limited(void);

/* Fails unless the limits of the process leave room to start StarPU with so many threads. */
bool host_memory_check_start(int threads, struct error *error);

#endif
