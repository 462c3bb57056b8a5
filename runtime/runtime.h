/* What a context holds below the public interface: its ranks, its tiling and its sticky status.
 *
 * Once `error` holds a failure, fields are created empty and tasks and messages are dropped, so a
 * graph runs to its end without a check at each step. Other ranks would wait for ever for dropped
 * messages, so what befalls one rank alone is recorded only where the ranks next agree. */
#ifndef RUNTIME_RUNTIME_H
#define RUNTIME_RUNTIME_H

#include "cpu/select.h"
#include "runtime/channel.h"
#include "runtime/host_memory.h"
#include "runtime/layout.h"
#include "runtime/workers.h"

#include <starpu.h>
#include <stdatomic.h>

enum device { CPU_DEVICE, CUDA_DEVICE, DEVICES };

/* The stages are listed in codelets/, above this folder. This number is no part of the interface.
 */
enum { MAX_COUNTED_STAGES = 128 };

struct counters {
    double flops, bytes;
    uint64_t handles, messages, message_bytes, all_reduces;
    atomic_uint_least64_t peak_bytes;
    atomic_uint_least64_t tasks[MAX_COUNTED_STAGES][DEVICES];
};

/* See runtime/pool.h. */
struct pool {
    struct idle_list *idle_lists;
    int64_t round, drained_round;
};

/* In bytes. */
struct memory {
    /* The same on every rank, so that all ranks run out together: the most that any
     * rank holds in fields, and the least room that any has, in all, on one GPU and on all of its
     * GPUs. */
    double held, capacity, device_capacity, devices_capacity;
    bool is_capped;
    /* This rank's handles. */
    double busy, idle, most_busy;
    /* This rank's room as the latest call found it. The next agreement makes the least of these the
     * capacity. It comes from the host's memory, that of all GPUs, and any cap on the two. */
    double room, on_devices, cap;
    struct host_memory host;
};

/* What traces tell about the tasks that are submitted next. */
struct label {
    int level, iteration;
};

/* Tasks that a higher layer has yet to submit, and must before anything waits for their handles. */
struct held_back {
    void (*submit)(struct held_back *);
};

struct runtime {
    struct error error;
    atomic_int cuda_error; /* the first that a worker met; it spoils the fields for good */
    void *reserve;         /* freed when memory runs out, to get as far as an agreement */
    bool started;

    MPI_Comm comm; /* for collectives; its ranks are in the order of the process grid */
    int rank, ranks;
    struct channel channel;
    struct peer *peers; /* see runtime/messages.h */
    bool has_many_tags; /* in use with some peer */
    /* See runtime/transport.h. Without other ranks or self-exchange there is none. `transport` is
     * one of the other two, and changes only where the ranks agree. */
    const struct transport *transport, *general_transport, *gpu_transport;
    struct sum_thread *sum_thread;
    struct nccl *nccl;
    starpu_data_handle_t token; /* every task that communicates updates it, which orders them */
    bool is_in_call;            /* or in a region */
    bool has_unsent;            /* StarPU-MPI may have a message that is not packed yet */
    _Atomic(const char *) transport_error; /* the first that a worker met */
    backlog backlog;
    uint32_t drains;  /* how often all that was submitted has been waited for */
    int64_t accesses; /* of tasks and messages to handles, since the last of those times */
    struct held_back *held_back; /* optional */
    /* See runtime/unfinished.h. The last two tell what was submitted since the last wait for all.
     */
    bool has_one_stream, has_unfinished, has_messages;

    const struct cpu_kernels *cpu;
    struct tiling tiling;
    bool shared_memory;   /* whether a task may name a neighbouring tile at no cost */
    bool gpus_only;       /* tiles are a GPU's size, so a core's help would cost more in copies */
    double overlap_flops; /* the least work that is worth a task of its own while halos travel */
    double
        replicated_flops; /* the most that a whole level's hop may take for each rank to hold it */

    struct memory memory;
    struct pool pool;
    struct store *spares; /* newest first; see runtime/spares.h */

    struct counters counters;
    struct label label;
    struct log log;
    bool has_spilled;  /* a task was too large for a GPU, and the log has been told */
    bool has_borrowed; /* likewise, a GPU was full and works on the host's memory */
    bool poisons;      /* what a task only writes is first filled with NaN */
    bool uses_history; /* StarPU's history-based models predict the tasks' times */
    starmg_progress_callback *progress;
    void *progress_user;
};

static inline bool runtime_ok(const struct runtime *rt)
{
    return rt->error.status == STARMG_SUCCESS;
}

/* Whether any rank has one. */
static inline bool runtime_has_gpus(const struct runtime *rt)
{
    return isfinite(rt->memory.device_capacity);
}

static inline bool runtime_may_evict(const struct runtime *rt)
{
    return rt->memory.held > rt->memory.device_capacity / 2;
}

static inline void runtime_submit_held_back(const struct runtime *rt)
{
    if (rt->held_back)
        rt->held_back->submit(rt->held_back);
}

void runtime_set_grid(struct runtime *rt, struct point grid);

/* Zeroed memory, or NULL and a recorded failure. If it took the reserve, the next agreement fails.
 */
void *runtime_allocate(struct runtime *rt, size_t count, size_t size);

enum { RESERVE_BYTES = 16 << 20 };
void runtime_spend_reserve(struct runtime *rt);

/* Records what went wrong on this rank's workers. The ranks must
 * agree before anything more is submitted. */
void runtime_check_workers(struct runtime *rt);

/* Collective. True if no rank has failed or run out of memory. */
bool runtime_agree(struct runtime *rt);

/* The same, and tells whether all ranks passed one `digest`, which is not negative. */
bool runtime_agree_on(struct runtime *rt, int64_t digest, bool *is_shared);

/* Collective. Whether the condition holds on any rank. */
bool runtime_any(const struct runtime *rt, bool condition);

/* Ends a call whose tasks are done. Another context of the process may then use the GPU's
 * transport. */
void runtime_end_call(struct runtime *rt);

/* Waits for all that this rank has submitted. */
void runtime_await(struct runtime *rt);

/* Does so if much has been submitted since the last time, which bounds the memory of StarPU's
 * queues. No exchange of messages may be half posted. */
void runtime_limit_queue(struct runtime *rt);

void runtime_report(const struct runtime *rt, const char *what, int done, int total);

#endif
