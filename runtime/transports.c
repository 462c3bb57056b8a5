#include "runtime/transports.h"

#include "runtime/gpu.h"
#include "runtime/handle.h"
#include "runtime/transport_mpi.h"
#include "runtime/transport_nccl.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <zlib.h>

/* Where ranks differ, the last of these that any has wins. */
enum wish { NO_WISH, WANTS_NCCL, WANTS_MPI };

static enum wish read_wish(struct runtime *rt)
{
    const char *text = getenv("STARMG_TRANSPORT");
    if (!text || !*text)
        return NO_WISH;
    if (strcasecmp(text, "nccl") == 0)
        return WANTS_NCCL;
    if (strcasecmp(text, mpi_transport.name) != 0)
        error_set(&rt->error, STARMG_ERROR_ARGUMENT, "STARMG_TRANSPORT=%s must be nccl or %s", text,
                  mpi_transport.name);
    return WANTS_MPI;
}

void transports_check(struct runtime *rt)
{
    read_wish(rt);
}

/* Collective. Whether another rank of this node drives the same GPU. */
static bool is_shared(const struct runtime *rt, int gpu)
{
    char address[GPU_ADDRESS_BYTES] = "";
    gpu_address(gpu, address);
    MPI_Comm node, sharers;
    MPI_Comm_split_type(rt->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_split(node, (int)(crc32_z(0, (const void *)address, sizeof address) & INT_MAX), 0,
                   &sharers);
    int count;
    MPI_Comm_size(sharers, &count);
    MPI_Comm_free(&sharers);
    MPI_Comm_free(&node);
    return count > 1;
}

/* Collective. NCCL needs one GPU on each rank. The other checks concern only speed, and
 * STARMG_TRANSPORT=nccl skips them. */
static bool suits_nccl(const struct runtime *rt, const struct worker_request *request,
                       bool is_wished, int *gpu, struct error *why)
{
    const int gpus = (int)starpu_cuda_worker_get_count();
    if (gpus != 1)
        error_set(why, STARMG_ERROR_RUNTIME, "rank %d drives %d GPUs", rt->rank, gpus);
    if (!error_agree(why, rt->comm))
        return false;
    *gpu = starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0));
    if (is_wished)
        return true;
    const char *obstacle = is_shared(rt, *gpu)                 ? "shares its GPU"
                           : starpu_cpu_worker_get_count() > 0 ? "has CPU workers too"
                           : request->memory_cap               ? "has a memory cap"
                                                               : NULL;
    if (obstacle)
        error_set(why, STARMG_ERROR_RUNTIME, "rank %d %s", rt->rank, obstacle);
    return error_agree(why, rt->comm);
}

/* The token's contents mean nothing, so it starts as any valid bytes. */
static void make_token(struct runtime *rt)
{
    rt->token = constants_create(rt, &(int32_t){0}, sizeof(int32_t));
}

bool transports_open(struct runtime *rt, const struct worker_request *request)
{
    if (!mpi_transport_open(rt))
        return false;
    rt->transport = rt->general_transport = &mpi_transport;
    int wish = read_wish(rt), gpu = NO_GPU;
    MPI_Allreduce(MPI_IN_PLACE, &wish, 1, MPI_INT, MPI_MAX, rt->comm);
    struct error why = {0};
    if (wish == WANTS_MPI)
        error_set(&why, STARMG_ERROR_RUNTIME, "STARMG_TRANSPORT asks for it");
    const bool suits = wish != WANTS_MPI && suits_nccl(rt, request, wish == WANTS_NCCL, &gpu, &why);
    if (suits)
        rt->gpu_transport = nccl_transport_open(rt, gpu, &why);
    if (rt->gpu_transport) {
        workers_wake();
        make_token(rt);
        workers_rest();
        log_line(&rt->log, STARMG_LOG_INFO, "the transport is %s", rt->gpu_transport->name);
    } else {
        log_line(&rt->log, suits || wish == WANTS_NCCL ? STARMG_LOG_WARNING : STARMG_LOG_INFO,
                 "the transport is %s, not nccl: %s", mpi_transport.name, why.message);
    }
    return true;
}

void transports_close(struct runtime *rt)
{
    if (rt->token)
        starpu_data_unregister_no_coherency(rt->token);
    nccl_transport_close(rt);
    mpi_transport_close(rt);
}

const char *transports_name(const struct runtime *rt)
{
    const struct transport *best = rt->gpu_transport ? rt->gpu_transport : rt->general_transport;
    return best ? best->name : "none";
}
