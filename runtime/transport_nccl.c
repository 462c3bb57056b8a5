#include "runtime/transport_nccl.h"

#include "config.h"

#ifdef HAVE_NCCL
#include <nccl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* How long the ranks wait for NCCL to start, and how often they compare their progress. */
static const double patience_seconds = 300;
enum { POLL_MICROSECONDS = 2000 };

/* In the order in which the state of one rank decides for all. */
enum state { FAILED, STARTING, RUNNING };

/* Starting NCCL takes long, so contexts on the same ranks share this. */
struct nccl {
    MPI_Comm channel_comm; /* names those ranks */
    int gpu, rank, ranks;
    ncclUniqueId id;
    ncclComm_t comm;
    cudaStream_t side;
    cudaEvent_t forked, joined;
    atomic_int state;
    struct error failure; /* complete before the state is FAILED */
    int users;
    struct nccl *older;
};

static struct nccl *newest;

/* ---- Within tasks ---- */

static void note_failure(struct runtime *rt, ncclResult_t result)
{
    if (result != ncclSuccess)
        atomic_compare_exchange_strong(&rt->transport_error, &(const char *){NULL},
                                       ncclGetErrorString(result));
}

static void exchange_faces(struct runtime *rt, const struct exchange *exchange, void *stream)
{
    ncclComm_t comm = rt->nccl->comm;
    ncclGroupStart();
    for (int f = 0; f < FACES; f++) {
        const struct message *out = &exchange->sent[f], *in = &exchange->received[f];
        if (out->buffer)
            ncclSend(out->address, out->bytes, ncclChar, out->rank, comm, stream);
        if (in->buffer)
            ncclRecv(in->address, in->bytes, ncclChar, in->rank, comm, stream);
    }
    note_failure(rt, ncclGroupEnd());
}

static void all_reduce(struct runtime *rt, const struct all_reduce *sum, void *stream)
{
    note_failure(rt, ncclAllReduce(sum->address, sum->address, sum->count,
                                   sum->has_64_bits ? ncclInt64 : ncclInt32, ncclSum,
                                   rt->nccl->comm, stream));
}

static void *fork_stream(struct runtime *rt, void *stream)
{
    cudaEventRecord(rt->nccl->forked, stream);
    cudaStreamWaitEvent(rt->nccl->side, rt->nccl->forked, 0);
    return rt->nccl->side;
}

static void join_stream(struct runtime *rt, void *stream)
{
    cudaEventRecord(rt->nccl->joined, rt->nccl->side);
    cudaStreamWaitEvent(stream, rt->nccl->joined, 0);
}

static const struct transport nccl_transport = {"nccl",     true,        exchange_faces,
                                                all_reduce, fork_stream, join_stream};

/* ---- Starting ---- */

static bool nccl_succeeds(struct nccl *nccl, ncclResult_t result)
{
    return result == ncclSuccess ||
           error_set(&nccl->failure, STARMG_ERROR_RUNTIME, "NCCL did not start on rank %d: %s %s",
                     nccl->rank, ncclGetErrorString(result), ncclGetLastError(NULL));
}

static bool cuda_succeeds(struct nccl *nccl, cudaError_t status)
{
    return status == cudaSuccess ||
           error_set(&nccl->failure, STARMG_ERROR_RUNTIME, "NCCL did not start on rank %d: %s",
                     nccl->rank, cudaGetErrorString(status));
}

static bool make_side_stream(struct nccl *nccl)
{
    int lowest, highest;
    return cuda_succeeds(nccl, cudaSetDevice(nccl->gpu)) &&
           cuda_succeeds(nccl, cudaDeviceGetStreamPriorityRange(&lowest, &highest)) &&
           cuda_succeeds(
               nccl, cudaStreamCreateWithPriority(&nccl->side, cudaStreamNonBlocking, highest)) &&
           cuda_succeeds(nccl, cudaEventCreateWithFlags(&nccl->forked, cudaEventDisableTiming)) &&
           cuda_succeeds(nccl, cudaEventCreateWithFlags(&nccl->joined, cudaEventDisableTiming));
}

/* NCCL connects ranks when they first talk, so only that shows whether it can. */
static bool try_a_sum(struct nccl *nccl)
{
    void *word = NULL;
    const bool works = cuda_succeeds(nccl, cudaMalloc(&word, sizeof(int32_t))) &&
                       cuda_succeeds(nccl, cudaMemsetAsync(word, 0, sizeof(int32_t), nccl->side)) &&
                       nccl_succeeds(nccl, ncclAllReduce(word, word, 1, ncclInt32, ncclSum,
                                                         nccl->comm, nccl->side)) &&
                       cuda_succeeds(nccl, cudaStreamSynchronize(nccl->side));
    cudaFree(word);
    return works;
}

static void *connect_ranks(void *argument)
{
    struct nccl *nccl = argument;
    const bool runs =
        make_side_stream(nccl) &&
        nccl_succeeds(nccl, ncclCommInitRank(&nccl->comm, nccl->ranks, nccl->id, nccl->rank)) &&
        try_a_sum(nccl);
    nccl->state = runs ? RUNNING : FAILED;
    return NULL;
}

static enum state await_all_ranks(const struct nccl *nccl, MPI_Comm comm)
{
    for (const double start = MPI_Wtime();; usleep(POLL_MICROSECONDS)) {
        int state = MPI_Wtime() - start < patience_seconds ? nccl->state : FAILED;
        MPI_Allreduce(MPI_IN_PLACE, &state, 1, MPI_INT, MPI_MIN, comm);
        if (state != STARTING)
            return state;
    }
}

/* If one rank fails, the others would wait within NCCL for ever. So each starts it on a thread,
 * which is then left behind with what it holds. */
static bool start(struct nccl *nccl, MPI_Comm comm, struct error *why)
{
    if (nccl->rank == 0 && !nccl_succeeds(nccl, ncclGetUniqueId(&nccl->id)))
        *why = nccl->failure;
    if (!error_agree(why, comm))
        return false;
    MPI_Bcast(&nccl->id, sizeof nccl->id, MPI_BYTE, 0, comm);
    pthread_t thread;
    if (pthread_create(&thread, NULL, connect_ranks, nccl) == 0) {
        pthread_detach(thread);
    } else {
        error_set(&nccl->failure, STARMG_ERROR_RUNTIME, "rank %d cannot start a thread",
                  nccl->rank);
        nccl->state = FAILED;
    }
    if (await_all_ranks(nccl, comm) == RUNNING)
        return true;
    if (nccl->state == FAILED)
        *why = nccl->failure;
    return error_agree(why, comm) &&
           error_set(why, STARMG_ERROR_RUNTIME, "NCCL did not start within %.0f s",
                     patience_seconds);
}

static struct nccl *running_on(MPI_Comm channel_comm)
{
    struct nccl *nccl = newest;
    while (nccl && !(nccl->users > 0 && nccl->channel_comm == channel_comm))
        nccl = nccl->older;
    return nccl;
}

const struct transport *nccl_transport_open(struct runtime *rt, int gpu, struct error *why)
{
    struct nccl *nccl = running_on(rt->channel.comm);
    bool is_new = !nccl;
    MPI_Allreduce(MPI_IN_PLACE, &is_new, 1, MPI_C_BOOL, MPI_LOR, rt->comm);
    if (is_new && !(nccl = calloc(1, sizeof *nccl)))
        error_set(why, STARMG_ERROR_MEMORY, "rank %d has no memory for NCCL", rt->rank);
    if (is_new && nccl) {
        *nccl = (struct nccl){rt->channel.comm, gpu, rt->rank, rt->ranks, .state = STARTING,
                              .older = newest};
        newest = nccl;
    }
    if (!error_agree(why, rt->comm) || !nccl || (is_new && !start(nccl, rt->comm, why)))
        return NULL;
    nccl->users++;
    rt->nccl = nccl;
    return &nccl_transport;
}

void nccl_transport_close(struct runtime *rt)
{
    struct nccl *nccl = rt->nccl;
    rt->nccl = NULL;
    if (!nccl || --nccl->users > 0)
        return;
    ncclCommDestroy(nccl->comm);
    cudaEventDestroy(nccl->forked);
    cudaEventDestroy(nccl->joined);
    cudaStreamDestroy(nccl->side);
    struct nccl **link = &newest;
    while (*link != nccl)
        link = &(*link)->older;
    *link = nccl->older;
    free(nccl);
}

#else

const struct transport *nccl_transport_open(struct runtime *rt, int gpu, struct error *why)
{
    (void)rt, (void)gpu;
    error_set(why, STARMG_ERROR_RUNTIME, "StarMG was built without NCCL");
    return NULL;
}

void nccl_transport_close(struct runtime *rt)
{
    (void)rt;
}

#endif
