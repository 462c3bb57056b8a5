/* The one StarPU-MPI of the process, and each context's part of it. */
#ifndef RUNTIME_CHANNEL_H
#define RUNTIME_CHANNEL_H

#include "runtime/error.h"

/* A communicator on which StarPU-MPI may listen, and a range of tags that no other context has. */
struct channel {
    MPI_Comm comm;
    int64_t first_tag;
    struct channel *older; /* in the list of open channels */
};

/* Collective, for several ranks, once StarPU runs. If that is the host's, so is StarPU-MPI. */
bool channel_open(MPI_Comm comm, bool is_the_hosts, struct channel *channel, struct error *error);

/* Frees its tags for a later channel. It need not have been opened. */
void channel_close(struct channel *channel);

/* Ends StarPU-MPI, before StarPU or MPI stops. */
void channels_close(bool is_the_hosts);

#endif
