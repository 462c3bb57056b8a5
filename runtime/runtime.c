#include "runtime/runtime.h"

#include "config.h"
#include "runtime/caller.h"
#include "runtime/interface.h"
#include "runtime/unfinished.h"

#include <stdlib.h>

/* A task makes a few accesses, so the queue holds some thousand tasks, and dozens for each tile. */
enum { QUEUED_ACCESSES = 8192, QUEUED_ACCESSES_PER_TILE = 256 };

void runtime_set_grid(struct runtime *rt, struct point grid)
{
    rt->tiling.ranks = grid;
    rt->tiling.place = point_at(rt->rank, grid);
}

/* A small request comes from the middle of a graph, where one rank cannot stop alone. */
static void give_up(struct runtime *rt, double bytes)
{
    const bool is_alone =
        runtime_ok(rt) && (rt->ranks > 1 || rt->transport) && bytes < RESERVE_BYTES;
    error_set(&rt->error, STARMG_ERROR_MEMORY, "out of host memory for %.0f bytes on rank %d",
              bytes, rt->rank);
    if (is_alone) {
        log_line(&rt->log, STARMG_LOG_ERROR, "%s; the job cannot go on", rt->error.message);
        MPI_Abort(rt->comm, STARMG_ERROR_MEMORY);
    }
}

void runtime_spend_reserve(struct runtime *rt)
{
    free(rt->reserve);
    rt->reserve = NULL;
}

void *runtime_allocate(struct runtime *rt, size_t count, size_t size)
{
    count = count ? count : 1;
    void *memory = calloc(count, size);
    if (!memory) {
        runtime_spend_reserve(rt);
        memory = calloc(count, size);
    }
    if (!memory)
        give_up(rt, (double)count * (double)size);
    return memory;
}

void runtime_check_workers(struct runtime *rt)
{
    if (!rt->has_borrowed && interface_borrows()) {
        rt->has_borrowed = true;
        log_line(&rt->log, STARMG_LOG_WARNING,
                 "a GPU has less free memory than when the context was created, so it works slowly "
                 "on the host's; allocate before creating the context, or give a memory cap");
    }
    if (interface_has_lost_a_message())
        error_set(&rt->error, STARMG_ERROR_RUNTIME, "CUDA could not copy a message to a GPU");
    if (unfinished_complaint())
        error_set(&rt->error, STARMG_ERROR_RUNTIME, "a CUDA kernel failed: %s",
                  unfinished_complaint());
    const char *complaint = rt->transport_error;
    if (complaint)
        error_set(&rt->error, STARMG_ERROR_RUNTIME, "an exchange between GPUs failed: %s",
                  complaint);
#ifdef HAVE_CUDA
    const cudaError_t status = rt->cuda_error;
    if (status != cudaSuccess)
        error_set(&rt->error, STARMG_ERROR_RUNTIME, "a CUDA kernel did not start: %s%s",
                  cudaGetErrorString(status),
                  status == cudaErrorNoKernelImageForDevice
                      ? "; add this GPU to configure's --with-cuda-arch"
                      : "");
#endif
}

static void check_health(struct runtime *rt)
{
    runtime_check_workers(rt);
    if (!rt->reserve)
        error_set(&rt->error, STARMG_ERROR_MEMORY, "out of host memory on rank %d", rt->rank);
}

/* A task that communicates holds up its GPU until the other ranks start theirs. If two threads did
 * so for two contexts, ranks could start them in opposite orders and wait for ever. So one context
 * of a process has the GPU's transport at a time, and only if all its ranks could claim it. */
static _Atomic(struct runtime *) gpu_transport_user;

static bool claim_gpu_transport(struct runtime *rt)
{
    struct runtime *user = NULL;
    return rt->gpu_transport && rt->is_in_call &&
           (atomic_compare_exchange_strong(&gpu_transport_user, &user, rt) || user == rt);
}

static void leave_gpu_transport(struct runtime *rt)
{
    atomic_compare_exchange_strong(&gpu_transport_user, &(struct runtime *){rt}, NULL);
    rt->transport = rt->general_transport;
}

bool runtime_any(const struct runtime *rt, bool condition)
{
    runtime_submit_held_back(rt);
    int any = condition;
    MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, rt->comm);
    return any;
}

void runtime_end_call(struct runtime *rt)
{
    rt->is_in_call = false;
    leave_gpu_transport(rt);
}

bool runtime_agree_on(struct runtime *rt, int64_t digest, bool *is_shared)
{
    if (rt->comm == MPI_COMM_NULL)
        return false;
    runtime_submit_held_back(rt);
    check_health(rt);
    int64_t least[] = {runtime_ok(rt), digest, -digest, (int64_t)rt->memory.room,
                       claim_gpu_transport(rt)};
    MPI_Allreduce(MPI_IN_PLACE, least, 5, MPI_INT64_T, MPI_MIN, rt->comm);
    *is_shared = least[1] == -least[2];
    rt->memory.capacity = (double)least[3];
    if (least[4])
        rt->transport = rt->gpu_transport;
    else
        leave_gpu_transport(rt);
    return least[0] || error_agree(&rt->error, rt->comm);
}

bool runtime_agree(struct runtime *rt)
{
    return runtime_agree_on(rt, 0, &(bool){false});
}

void runtime_await(struct runtime *rt)
{
    if (workers_are_lost())
        return;
    runtime_submit_held_back(rt);
    workers_await(&rt->backlog);
    unfinished_await();
    rt->pool.drained_round = ++rt->pool.round;
    rt->drains++;
    rt->accesses = 0;
    rt->has_unsent = rt->has_messages = rt->has_unfinished = false;
}

void runtime_limit_queue(struct runtime *rt)
{
    if (rt->accesses >
        QUEUED_ACCESSES + (int64_t)QUEUED_ACCESSES_PER_TILE * rt->tiling.wanted_tiles)
        runtime_await(rt);
}

void runtime_report(const struct runtime *rt, const char *what, int done, int total)
{
    if (!rt->progress)
        return;
    caller_begin_callback();
    rt->progress(rt->progress_user, what, done, total);
    caller_end_callback();
}
