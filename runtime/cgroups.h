/* The memory limits of the control groups that the process is in, of version 1 or 2.
 *
 * A batch system nests them, as job, step and task, and may limit any. Beyond a limit no allocation
 * fails: the kernel kills a process instead. */
#ifndef RUNTIME_CGROUPS_H
#define RUNTIME_CGROUPS_H

#include <limits.h>
#include <mpi.h>

enum { MAX_CGROUPS = 8 };

struct cgroups {
    int count;
    struct cgroup {
        char directory[PATH_MAX];
        double limit;
        int ranks; /* that share it */
    } group[MAX_CGROUPS];
};

/* Collective over the ranks of a node. Finds the groups whose limit is below `bytes`. */
void cgroups_find(MPI_Comm node, double bytes, struct cgroups *cgroups);

/* This rank's share of what the fullest group has left now. Infinite if there is no group. */
double cgroups_free_bytes(const struct cgroups *cgroups);

#endif
