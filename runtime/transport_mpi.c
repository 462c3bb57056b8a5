#include "runtime/transport_mpi.h"

#include "runtime/handle.h"
#include "runtime/messages.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

static void exchange_faces(struct runtime *rt, const struct exchange *exchange, void *stream)
{
    (void)stream;
    for (int f = 0; f < FACES; f++) {
        if (exchange->sent[f].buffer)
            messages_send(rt, exchange->sent[f].buffer, exchange->sent[f].rank);
        if (exchange->received[f].buffer)
            messages_receive(rt, exchange->received[f].buffer, exchange->received[f].rank);
    }
}

/* ---- The all-reduce ----
 *
 * StarPU-MPI has none, and a worker that waited in MPI's could hold up the very task that another
 * rank waits for. So a thread of its own makes the calls, in the order of their submission. */

struct queued_sum {
    struct all_reduce sum;
    backlog unready; /* 1 until StarPU has brought the buffer to the host */
    struct queued_sum *next;
};

struct sum_thread {
    struct runtime *rt;
    MPI_Comm comm;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct queued_sum *first, **end;
    bool is_closing;
};

/* NULL once the thread is to end. */
static struct queued_sum *next_sum(struct sum_thread *sum_thread)
{
    pthread_mutex_lock(&sum_thread->lock);
    while (!sum_thread->first && !sum_thread->is_closing)
        pthread_cond_wait(&sum_thread->changed, &sum_thread->lock);
    struct queued_sum *queued = sum_thread->first;
    if (queued)
        sum_thread->first = queued->next;
    if (!sum_thread->first)
        sum_thread->end = &sum_thread->first;
    pthread_mutex_unlock(&sum_thread->lock);
    return queued;
}

static void add_over_ranks(MPI_Comm comm, const struct all_reduce *sum)
{
    char *words = starpu_data_handle_to_pointer(sum->buffer, STARPU_MAIN_RAM);
    for (size_t done = 0; done < sum->count; done += INT_MAX)
        MPI_Allreduce(MPI_IN_PLACE, words + done * (sum->has_64_bits ? 8 : 4),
                      (int)STARPU_MIN(sum->count - done, (size_t)INT_MAX),
                      sum->has_64_bits ? MPI_INT64_T : MPI_INT32_T, MPI_SUM, comm);
}

static void *reduce_in_order(void *argument)
{
    struct sum_thread *sum_thread = argument;
    for (struct queued_sum *queued; (queued = next_sum(sum_thread));) {
        workers_await(&queued->unready);
        add_over_ranks(sum_thread->comm, &queued->sum);
        starpu_data_release(queued->sum.buffer);
        free(queued);
        workers_finished(&sum_thread->rt->backlog);
    }
    return NULL;
}

static void all_reduce(struct runtime *rt, const struct all_reduce *sum, void *stream)
{
    (void)stream;
    struct sum_thread *sum_thread = rt->sum_thread;
    struct queued_sum *queued = runtime_allocate(rt, 1, sizeof *queued);
    if (!queued)
        return;
    *queued = (struct queued_sum){.sum = *sum, .unready = 1};
    runtime_submit_held_back(rt);
    rt->has_unsent = true;
    rt->backlog++;
    handle_note_access(rt, sum->buffer, STARPU_RW);
    starpu_data_acquire_cb(sum->buffer, STARPU_RW, workers_finished, &queued->unready);
    pthread_mutex_lock(&sum_thread->lock);
    *sum_thread->end = queued;
    sum_thread->end = &queued->next;
    pthread_cond_signal(&sum_thread->changed);
    pthread_mutex_unlock(&sum_thread->lock);
}

const struct transport mpi_transport = {"starpu-mpi", .exchange = exchange_faces,
                                        .all_reduce = all_reduce};

bool mpi_transport_open(struct runtime *rt)
{
    if (!channel_open(rt->comm, workers_belong_to_host(), &rt->channel, &rt->error))
        return false;
    struct sum_thread *sum_thread = runtime_allocate(rt, 1, sizeof *sum_thread);
    MPI_Comm comm;
    MPI_Comm_dup(rt->comm, &comm);
    if (sum_thread)
        *sum_thread =
            (struct sum_thread){rt, comm, .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER, .end = &sum_thread->first};
    if (sum_thread && pthread_create(&sum_thread->thread, NULL, reduce_in_order, sum_thread) == 0) {
        rt->sum_thread = sum_thread;
    } else {
        error_set(&rt->error, STARMG_ERROR_RUNTIME, "rank %d cannot start a thread for MPI",
                  rt->rank);
        MPI_Comm_free(&comm);
        free(sum_thread);
    }
    return runtime_agree(rt);
}

void mpi_transport_close(struct runtime *rt)
{
    struct sum_thread *sum_thread = rt->sum_thread;
    if (!sum_thread)
        return;
    pthread_mutex_lock(&sum_thread->lock);
    sum_thread->is_closing = true;
    pthread_cond_signal(&sum_thread->changed);
    pthread_mutex_unlock(&sum_thread->lock);
    pthread_join(sum_thread->thread, NULL);
    if (!workers_obstacle())
        MPI_Comm_free(&sum_thread->comm);
    free(sum_thread);
    rt->sum_thread = NULL;
}
