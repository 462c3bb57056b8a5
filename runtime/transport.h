/* A transport moves faces and sums between ranks. There are two:
 *
 *     starpu-mpi   transport_mpi.c    serves any workers, and needs no task
 *     nccl         transport_nccl.c   stays on the stream of a rank's one GPU
 *
 * transports.h chooses among them, and codelets/communicate.h calls the one in use. */
#ifndef RUNTIME_TRANSPORT_H
#define RUNTIME_TRANSPORT_H

#include "core/args/faces.h"
#include "runtime/runtime.h"

struct message {
    starpu_data_handle_t buffer; /* NULL for no message */
    size_t offset, bytes;
    int rank;
    void *address; /* within a task */
};

/* Face f of this rank is sent, and face f of the rank on the other side is received. */
struct exchange {
    struct message sent[FACES], received[FACES];
};

/* Replaces the integers in a buffer by their sums over all ranks. */
struct all_reduce {
    starpu_data_handle_t buffer;
    size_t count;
    bool has_64_bits; /* and not 32 */
    void *address;    /* within a task */
};

struct transport {
    const char *name;

    /* If so, a task on the GPU's worker calls the two functions, which read the addresses and put
     * their work on `stream`. Messages may then share a buffer. Otherwise they are called where a
     * task would be submitted, and read the handles. All ranks call them in one order. */
    bool runs_in_tasks;
    void (*exchange)(struct runtime *rt, const struct exchange *exchange, void *stream);
    void (*all_reduce)(struct runtime *rt, const struct all_reduce *sum, void *stream);

    /* Only if it runs in tasks. The first returns a stream of high priority, whose work follows
     * that of `stream` so far. The second makes `stream` wait for that one. */
    void *(*fork)(struct runtime *rt, void *stream);
    void (*join)(struct runtime *rt, void *stream);
};

static inline bool transport_runs_in_tasks(const struct runtime *rt)
{
    return rt->transport && rt->transport->runs_in_tasks;
}

#endif
