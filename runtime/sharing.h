/* How the ranks of a node share its cores and GPUs. It needs a topology, but no machine. */
#ifndef RUNTIME_SHARING_H
#define RUNTIME_SHARING_H

#include "starmg.h"

#include <hwloc.h>

/* Narrows `cores` to one hardware thread of each core in part `index` of `parts`. Parts are runs in
 * the topology's order, so they keep to a socket. With too few cores, several get the same one. */
void sharing_cores(hwloc_topology_t topology, int index, int parts, hwloc_cpuset_t cores);

enum closeness { FAR_AWAY, PARTLY_NEAR, NEAR };

/* Of a rank's cores to a GPU that lies next to the cores `near`. */
enum closeness sharing_closeness(hwloc_const_cpuset_t cores, hwloc_const_cpuset_t near);

struct gpu_claims {
    int closeness[STARMG_MAX_GPUS];
};

/* Bit g is set if the rank gets GPU g. Ranks get equally many GPUs, and GPUs equally many ranks, as
 * nearly as can be; within that, the closest go together. */
unsigned sharing_gpus(const struct gpu_claims *claims, int ranks, int gpus, int rank);

#endif
