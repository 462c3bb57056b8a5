/* Large copies between a GPU and the host's pageable arrays.
 *
 * CUDA passes those through a pinned buffer on one core, at a fifth of the bus's rate. Here several
 * of the rank's cores do, each with a buffer of its own. */
#ifndef RUNTIME_PINNED_COPY_H
#define RUNTIME_PINNED_COPY_H

#include <hwloc.h>
#include <stdbool.h>

void pinned_copy_use_cores(hwloc_topology_t topology, hwloc_const_cpuset_t cores);

/* Waits. False if it is left to CUDA: the copy is small, the array pinned, or the cores too few. */
bool pinned_copy(int gpu, void *to, const void *from, size_t bytes, bool to_gpu);

/* Frees the buffers, which are otherwise kept. */
void pinned_copy_release(void);

#endif
