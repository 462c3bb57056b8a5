/* Which cores and GPUs a rank uses: those that it was given, less the shares of other ranks on its
 * node that were given the same. */
#ifndef RUNTIME_PLACEMENT_H
#define RUNTIME_PLACEMENT_H

#include <mpi.h>
#include <starpu.h>
#include <stdbool.h>

/* Collective over the ranks of a node. Fills in the worker counts that the environment has left
 * open, and the bindings. `gpus` has a bit for each that the host asks for, and may be zero. With
 * `messages`, StarPU will have a thread for MPI. */
void placement_configure(MPI_Comm node, unsigned gpus, bool messages, struct starpu_conf *conf);

#endif
