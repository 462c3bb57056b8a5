#include "runtime/runtime.h"

#include "config.h"
#include "runtime/resources.h"
#include "runtime/spares.h"

#include <starpu_mpi.h>
#include <stdlib.h>

bool runtime_open(struct runtime *rt, MPI_Comm comm, int order,
                  const struct worker_request *request)
{
    MPI_Comm_split(comm, 0, order, &rt->comm);
    MPI_Comm_rank(rt->comm, &rt->rank);
    MPI_Comm_size(rt->comm, &rt->ranks);
    rt->log = request->log;
    resources_check(rt, request);
    rt->peers = runtime_allocate(rt, rt->ranks, sizeof *rt->peers);
    rt->started = error_agree(&rt->error, rt->comm) && workers_start(rt->comm, request, &rt->error);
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
}

void runtime_set_grid(struct runtime *rt, struct point grid)
{
    rt->tiling.ranks = grid;
    rt->tiling.place = point_at(rt->rank, grid);
}

void *runtime_allocate(struct runtime *rt, size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        error_set(&rt->error, STARMG_ERROR_MEMORY, "out of memory");
    return memory;
}

void runtime_await(struct runtime *rt)
{
    runtime_submit_held_back(rt);
    workers_await(&rt->backlog);
    rt->pool.drained_round = ++rt->pool.round;
}

void runtime_drain(struct runtime *rt)
{
    runtime_await(rt);
#ifdef HAVE_CUDA
    const cudaError_t status = atomic_exchange(&rt->cuda_error, cudaSuccess);
    if (status != cudaSuccess)
        error_set(&rt->error, STARMG_ERROR_RUNTIME, "a CUDA kernel did not start: %s%s",
                  cudaGetErrorString(status),
                  status == cudaErrorNoKernelImageForDevice
                      ? "; add this GPU to configure's --with-cuda-arch"
                      : "");
#else
    (void)rt;
#endif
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
