#include "runtime/runtime.h"

#include "config.h"
#include "runtime/interface.h"
#include "runtime/resources.h"
#include "runtime/spares.h"

#include <starpu_mpi.h>
#include <stdlib.h>

enum { RESERVE_BYTES = 16 << 20 };

bool runtime_open(struct runtime *rt, MPI_Comm comm, int order,
                  const struct worker_request *request)
{
    MPI_Comm_split(comm, 0, order, &rt->comm);
    MPI_Comm_rank(rt->comm, &rt->rank);
    MPI_Comm_size(rt->comm, &rt->ranks);
    rt->log = request->log;
    resources_check(rt, request);
    rt->peers = calloc(rt->ranks, sizeof *rt->peers);
    rt->reserve = rt->peers ? malloc(RESERVE_BYTES) : NULL;
    rt->started = runtime_agree(rt) && workers_start(rt->comm, request, &rt->error);
    return rt->started &&
           (rt->ranks == 1 ||
            channel_open(rt->comm, workers_belong_to_host(), &rt->channel, &rt->error)) &&
           resources_survey(rt, request);
}

void runtime_close(struct runtime *rt)
{
    if (rt->started) {
        workers_wake();
        spares_free_all(rt);
        workers_rest();
        workers_stop();
    }
    if (rt->ranks > 0)
        MPI_Comm_free(&rt->comm);
    free(rt->peers);
    free(rt->reserve);
}

void runtime_set_grid(struct runtime *rt, struct point grid)
{
    rt->tiling.ranks = grid;
    rt->tiling.place = point_at(rt->rank, grid);
}

/* A small request comes from the middle of a graph, where one rank cannot stop alone. */
static void give_up(struct runtime *rt, double bytes)
{
    const bool is_alone = runtime_ok(rt) && rt->ranks > 1 && bytes < RESERVE_BYTES;
    error_set(&rt->error, STARMG_ERROR_MEMORY, "out of host memory for %.0f bytes on rank %d",
              bytes, rt->rank);
    if (is_alone) {
        log_line(&rt->log, STARMG_LOG_ERROR, "%s; the job cannot go on", rt->error.message);
        MPI_Abort(rt->comm, STARMG_ERROR_MEMORY);
    }
}

void *runtime_allocate(struct runtime *rt, size_t count, size_t size)
{
    count = count ? count : 1;
    void *memory = calloc(count, size);
    if (!memory) {
        free(rt->reserve);
        rt->reserve = NULL;
        memory = calloc(count, size);
    }
    if (!memory)
        give_up(rt, (double)count * (double)size);
    return memory;
}

void runtime_recover(struct runtime *rt)
{
    rt->error.status = STARMG_SUCCESS;
    rt->error.message[0] = '\0';
    if (!rt->reserve)
        rt->reserve = malloc(RESERVE_BYTES);
}

void runtime_check_workers(struct runtime *rt)
{
    if (!rt->has_borrowed && interface_borrows()) {
        rt->has_borrowed = true;
        log_line(&rt->log, STARMG_LOG_WARNING,
                 "a GPU has less free memory than when the context was created, so it works slowly "
                 "on the host's; allocate before creating the context, or give a memory cap");
    }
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

void runtime_check_health(struct runtime *rt)
{
    runtime_check_workers(rt);
    if (!rt->reserve)
        error_set(&rt->error, STARMG_ERROR_MEMORY, "out of host memory on rank %d", rt->rank);
}

bool runtime_agree(struct runtime *rt)
{
    runtime_check_health(rt);
    return error_agree(&rt->error, rt->comm);
}

void runtime_await(struct runtime *rt)
{
    runtime_submit_held_back(rt);
    workers_await(&rt->backlog);
    rt->pool.drained_round = ++rt->pool.round;
}

void runtime_report(const struct runtime *rt, const char *what, int done, int total)
{
    if (rt->progress)
        rt->progress(rt->progress_user, what, done, total);
}

void runtime_send(struct runtime *rt, starpu_data_handle_t buffer, int rank)
{
    if (!runtime_ok(rt))
        return;
    rt->backlog++;
    rt->counters.messages++;
    rt->counters.message_bytes += starpu_variable_get_elemsize(buffer);
    starpu_mpi_isend_detached(buffer, rank, rt->channel.first_tag + rt->peers[rank].sent++,
                              rt->channel.comm, workers_finished, &rt->backlog);
}

void runtime_receive(struct runtime *rt, starpu_data_handle_t buffer, int rank)
{
    if (!runtime_ok(rt))
        return;
    rt->backlog++;
    starpu_mpi_irecv_detached(buffer, rank, rt->channel.first_tag + rt->peers[rank].received++,
                              rt->channel.comm, workers_finished, &rt->backlog);
}
