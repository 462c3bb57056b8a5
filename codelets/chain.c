#include "codelets/chain.h"

#include "codelets/codelet.h"

static void submit_chain(struct held_back *held_back)
{
    struct chain *chain = (struct chain *)held_back;
    if (chain->first)
        codelet_submit(&chain->task, chain->first);
    chain->first = NULL;
}

void chain_open(struct chain *chain, const struct field *model)
{
    struct runtime *rt = model->rt;
    *chain = (struct chain){.held_back = {submit_chain}, .task.rt = rt};
    if (rt->ranks == 1 && model->tiles == 1 && !runtime_may_evict(rt))
        rt->held_back = &chain->held_back;
}

void chain_close(struct chain *chain)
{
    submit_chain(&chain->held_back);
    chain->task.rt->held_back = NULL;
}

/* The buffer's number in the chain. One that is first written needs no contents, whatever follows.
 */
static int join_buffer(struct task *joint, struct starpu_data_descr buffer)
{
    int k = 0;
    while (k < joint->buffers && joint->buffer[k].handle != buffer.handle)
        k++;
    if (k == joint->buffers)
        joint->buffer[joint->buffers++] = buffer;
    else if (joint->buffer[k].mode != STARPU_W)
        joint->buffer[k].mode |= buffer.mode;
    return k;
}

bool chain_take(const struct task *task, struct packet *packet)
{
    struct chain *chain = (struct chain *)task->rt->held_back;
    if (!chain)
        return false;
    if (task->stage != chain->task.stage || chain->task.buffers + task->buffers > MAX_BINDINGS)
        submit_chain(&chain->held_back);
    if (!chain->first) {
        chain->task = *task;
        chain->first = chain->last = packet;
        return true;
    }
    for (int i = 0; i < packet->bindings.count; i++)
        packet->bindings.at[i].buffer =
            join_buffer(&chain->task, task->buffer[packet->bindings.at[i].buffer]);
    chain->first->bytes += packet->bytes;
    chain->first->flops += packet->flops;
    if (task->rt->uses_history)
        chain->first->footprint = starpu_hash_crc32c_be(packet->footprint, chain->first->footprint);
    chain->last->next = packet;
    chain->last = packet;
    return true;
}
