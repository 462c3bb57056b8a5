/* What a context holds below the public interface: its ranks, its tiling and its sticky status.
 *
 * Once `error` holds a failure, fields are created empty and tasks and messages are dropped, so a
 * graph runs to its end without a check at each step. */
#ifndef RUNTIME_RUNTIME_H
#define RUNTIME_RUNTIME_H

#include "cpu/select.h"
#include "runtime/layout.h"
#include "runtime/workers.h"

#include <starpu.h>
#include <stdatomic.h>

enum device { CPU_DEVICE, CUDA_DEVICE, DEVICES };

struct counters {
    double flops, bytes;
    atomic_uint_least64_t peak_bytes;
    atomic_uint_least64_t tasks[STARMG_MAX_STAGES][DEVICES];
};

/* Messages between two ranks are told apart by how many came before them. */
struct peer {
    uint32_t sent, received;
};

/* Small buffers that are free to be used again, oldest first. */
enum { POOL_CAPACITY = 256 };

struct pool {
    int first, count;
    starpu_data_handle_t buffer[POOL_CAPACITY];
};

struct runtime {
    struct error error;
    atomic_int cuda_error; /* the first that a worker met */
    bool started;

    MPI_Comm comm; /* for collectives */
    int rank, ranks;
    struct channel channel;
    struct peer *peers;

    const struct cpu_kernels *cpu;
    struct tiling tiling;
    bool shared_memory; /* whether a task may name a neighbouring tile at no cost */

    /* In bytes, and the same on every rank, so that all ranks run out together. */
    double held, capacity, device_capacity;

    struct pool pool;
    bool recycles;
    struct spare *spares; /* see runtime/field.h */
    struct counters counters;
    starmg_progress_callback *progress;
    void *progress_user;
};

/* Collective, on a zeroed runtime. runtime_close must follow even a failure. */
bool runtime_open(struct runtime *rt, MPI_Comm comm);
void runtime_close(struct runtime *rt);

static inline bool runtime_ok(const struct runtime *rt)
{
    return rt->error.status == STARMG_SUCCESS;
}

void runtime_set_grid(struct runtime *rt, struct point grid);

/* Zeroed memory, or NULL and a recorded failure. */
void *runtime_allocate(struct runtime *rt, size_t count, size_t size);

/* Waits for all that this rank has submitted, and records what went wrong on the workers. */
void runtime_drain(struct runtime *rt);

void runtime_report(const struct runtime *rt, const char *what, int done, int total);

/* Detached messages. Between two ranks, the n-th send meets the n-th receive. */
enum { MAX_MESSAGE_BYTES = 1 << 30 };
void runtime_send(struct runtime *rt, starpu_data_handle_t buffer, int rank);
void runtime_receive(struct runtime *rt, starpu_data_handle_t buffer, int rank);

#endif
