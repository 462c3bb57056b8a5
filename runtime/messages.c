#include "runtime/messages.h"

#include "runtime/handle.h"

#include <starpu_mpi.h>

/* A count that has reached this starts again with the next exchange. */
enum { MANY_TAGS = 128 };

/* Between exchanges a sender's count equals its receiver's, so the two start again together. Each
 * first waits for its own messages, and then those with one tag are matched in order. */
void messages_begin_exchange(struct runtime *rt)
{
    if (!rt->has_many_tags) {
        runtime_limit_queue(rt);
        return;
    }
    runtime_await(rt);
    for (struct peer *peer = rt->peers; peer < rt->peers + rt->ranks; peer++) {
        peer->sent = peer->sent < MANY_TAGS ? peer->sent : 0;
        peer->received = peer->received < MANY_TAGS ? peer->received : 0;
    }
    rt->has_many_tags = false;
}

static int64_t next_tag(struct runtime *rt, uint32_t *count)
{
    const int64_t tag = rt->channel.first_tag + (*count)++;
    rt->has_many_tags |= *count >= MANY_TAGS;
    return tag;
}

/* MPI may work on a GPU's memory, out of the order of its stream. */
static void before_message(struct runtime *rt)
{
    runtime_submit_held_back(rt);
    if (rt->has_unfinished)
        runtime_await(rt);
    rt->has_messages = true;
}

void messages_send(struct runtime *rt, starpu_data_handle_t buffer, int rank)
{
    if (!runtime_ok(rt))
        return;
    before_message(rt);
    rt->has_unsent = true;
    rt->backlog++;
    rt->counters.messages++;
    rt->counters.message_bytes += starpu_variable_get_elemsize(buffer);
    handle_note_access(rt, buffer, STARPU_R);
    starpu_mpi_isend_detached(buffer, rank, next_tag(rt, &rt->peers[rank].sent), rt->channel.comm,
                              workers_finished, &rt->backlog);
}

void messages_receive(struct runtime *rt, starpu_data_handle_t buffer, int rank)
{
    if (!runtime_ok(rt))
        return;
    before_message(rt);
    rt->backlog++;
    handle_note_access(rt, buffer, STARPU_W);
    starpu_mpi_irecv_detached(buffer, rank, next_tag(rt, &rt->peers[rank].received),
                              rt->channel.comm, workers_finished, &rt->backlog);
}
