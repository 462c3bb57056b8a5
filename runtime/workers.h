/* The one StarPU of the process, shared by all contexts and stopped with the last of them. */
#ifndef RUNTIME_WORKERS_H
#define RUNTIME_WORKERS_H

#include "runtime/error.h"

/* Collective. Leaves the workers paused. Unless it fails, workers_stop must follow. */
bool workers_start(MPI_Comm comm, struct error *error);
void workers_stop(void);

/* Idle workers spin, so they run only between these two, which nest. Nothing may wait outside. */
void workers_wake(void);
void workers_rest(void);

/* Waits for every task and message that this rank has submitted. */
void workers_drain(void);

/* A communicator on which StarPU-MPI may listen, and a range of tags that no other context has. */
struct channel {
    MPI_Comm comm;
    int64_t first_tag;
};

enum { CHANNEL_TAG_BITS = 32 };

/* Collective, for several ranks. The channel lasts until the workers stop. */
bool workers_open_channel(MPI_Comm comm, struct channel *channel, struct error *error);

#endif
