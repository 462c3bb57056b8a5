#include "runtime/lifetime.h"

#include "runtime/messages.h"
#include "runtime/openmp.h"
#include "runtime/resources.h"
#include "runtime/spares.h"
#include "runtime/transports.h"

#include <stdlib.h>

bool runtime_open(struct runtime *rt, MPI_Comm comm, int order,
                  const struct worker_request *request)
{
    MPI_Comm_split(comm, 0, order, &rt->comm);
    MPI_Comm_rank(rt->comm, &rt->rank);
    MPI_Comm_size(rt->comm, &rt->ranks);
    rt->log = request->log;
    resources_check(rt, request);
    transports_check(rt);
    rt->peers = calloc(rt->ranks, sizeof *rt->peers);
    rt->reserve = rt->peers ? malloc(RESERVE_BYTES) : NULL;
    host_memory_check_start(0, &rt->error);
    /* StarPU's threads get the cores of the thread that starts them. */
    openmp_widen_binding();
    struct worker_request workers = *request;
    workers.exchanges = rt->ranks > 1 || rt->tiling.self_exchange;
    rt->started = runtime_agree(rt) && workers_start(rt->comm, &workers, &rt->error);
    const bool is_connected = rt->started && (!workers.exchanges || transports_open(rt, request));
    openmp_restore_binding();
    return is_connected && resources_survey(rt, request);
}

void runtime_close(struct runtime *rt)
{
    if (rt->started && !workers_are_lost()) {
        workers_wake();
        spares_free_all(rt);
        transports_close(rt);
        workers_rest();
        workers_stop();
    }
    runtime_end_call(rt);
    channel_close(&rt->channel);
    if (rt->ranks > 0 && !workers_obstacle())
        MPI_Comm_free(&rt->comm);
    free(rt->peers);
    free(rt->reserve);
}

void runtime_recover(struct runtime *rt)
{
    rt->error.status = STARMG_SUCCESS;
    rt->error.message[0] = '\0';
    rt->is_in_call = true;
    const char *obstacle = workers_obstacle();
    if (obstacle) {
        error_set(&rt->error, STARMG_ERROR_RUNTIME, "%s", obstacle);
        rt->comm = MPI_COMM_NULL;
        return;
    }
    if (!rt->reserve)
        rt->reserve = malloc(RESERVE_BYTES);
    if (!resources_measure_room(rt))
        runtime_spend_reserve(rt);
}
