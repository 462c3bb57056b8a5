/* Which cores and GPUs a rank uses: those that it was given, less the shares of other ranks on its
 * node that were given the same. */
#ifndef RUNTIME_PLACEMENT_H
#define RUNTIME_PLACEMENT_H

#include <mpi.h>
#include <starpu.h>

/* Collective. Fills in the worker counts that the environment has left open, and the bindings. */
void placement_configure(MPI_Comm comm, struct starpu_conf *conf);

#endif
