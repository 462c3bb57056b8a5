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

/* Adds a buffer to the chain's task, and returns its number there. If the chain's first use of a
 * buffer only writes it, the mode stays STARPU_W whatever follows. */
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

bool chain_take(const struct task *task, struct kernel_call *call)
{
    struct chain *chain = (struct chain *)task->rt->held_back;
    if (!chain)
        return false;
    if (task->stage != chain->task.stage || chain->task.buffers + task->buffers > MAX_BINDINGS)
        submit_chain(&chain->held_back);
    if (!chain->first) {
        chain->task = *task;
        chain->first = chain->last = call;
        return true;
    }
    for (int i = 0; i < call->bindings.count; i++)
        call->bindings.at[i].buffer =
            join_buffer(&chain->task, task->buffer[call->bindings.at[i].buffer]);
    chain->first->bytes += call->bytes;
    chain->first->flops += call->flops;
    if (task->rt->uses_history)
        chain->first->footprint = starpu_hash_crc32c_be(call->footprint, chain->first->footprint);
    chain->last->next = call;
    chain->last = call;
    return true;
}
