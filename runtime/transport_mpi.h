/* The transport on StarPU-MPI. It sends from GPU to GPU if the MPI is CUDA-aware. */
#ifndef RUNTIME_TRANSPORT_MPI_H
#define RUNTIME_TRANSPORT_MPI_H

#include "runtime/transport.h"

extern const struct transport mpi_transport;

/* Collective. mpi_transport_close must follow even a failure, when no task is left. */
bool mpi_transport_open(struct runtime *rt);
void mpi_transport_close(struct runtime *rt);

#endif
