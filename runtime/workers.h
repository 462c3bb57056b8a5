/* The one StarPU of the process, shared by all contexts. It is stopped with the last of them,
 * unless the host started it: then its workers are the host's, and are neither placed nor paused.
 */
#ifndef RUNTIME_WORKERS_H
#define RUNTIME_WORKERS_H

#include "runtime/error.h"
#include "runtime/log.h"

#include <starpu.h>
#include <stdatomic.h>

/* What the context that starts the workers asks of them. Zeros leave it open. */
struct worker_request {
    unsigned gpus; /* a bit for each */
    uint64_t memory_cap;
    struct log log;
    bool exchanges; /* threads for MPI will run beside them */
};

/* Collective. Unless it fails, workers_stop must follow. */
bool workers_start(MPI_Comm comm, const struct worker_request *request, struct error *error);
void workers_stop(void);

bool workers_belong_to_host(void);

/* Why no call can work any more, and MPI must be left alone; or NULL. */
const char *workers_obstacle(void);

/* Whether StarPU must be left alone too, as in a forked child. Then not even memory is freed. */
bool workers_are_lost(void);

/* The worker that drives a GPU, or -1. */
int workers_on_gpu(int gpu);

/* Idle workers spin, so they run only between these two, which nest. Nothing may wait outside. */
void workers_wake(void);
void workers_rest(void);

/* A count of tasks and messages under way. Each context has its own, so that it waits neither for
 * the others nor for the host. workers_finished is the callback that lowers one. */
typedef atomic_long backlog;
void workers_finished(void *count);
void workers_await(backlog *count);

/* As starpu_data_acquire, but waiting in the same way. Returns the data's address. */
void *workers_acquire(starpu_data_handle_t handle, enum starpu_data_access_mode mode);

#endif
