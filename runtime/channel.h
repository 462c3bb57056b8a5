/* The one StarPU-MPI of the process, and each context's part of it. */
#ifndef RUNTIME_CHANNEL_H
#define RUNTIME_CHANNEL_H

#include "runtime/error.h"

/* A communicator on which StarPU-MPI may listen, and a range of tags that no other context has. */
struct channel {
    MPI_Comm comm;
    int64_t first_tag;
};

/* Collective, for several ranks, once StarPU runs. If that is the host's, so is StarPU-MPI. */
bool channel_open(MPI_Comm comm, bool is_the_hosts, struct channel *channel, struct error *error);

/* Ends all channels, before StarPU stops. */
void channels_close(bool is_the_hosts);

#endif
