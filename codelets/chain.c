#include "codelets/chain.h"

#include "codelets/codelet.h"

#include <math.h>

/* Traces and statistics tell a task that communicates by its name. */
static enum stage stage_of(const struct chain *chain)
{
    if (chain->is_mixed)
        return STAGE_CHAIN;
    if (chain->communication == STAGE_COUNT)
        return chain->work == STAGE_COUNT ? chain->first->stage : chain->work;
    return chain->communication == STAGE_ALL_REDUCE ? STAGE_ALL_REDUCE
           : chain->work == STAGE_HOP               ? STAGE_HOP_EXCHANGE
           : chain->work == STAGE_FUSED             ? STAGE_FUSED_EXCHANGE
                                                    : STAGE_EXCHANGE;
}

/* After a wait, a chain is submitted as soon as it moves this many bytes. A GPU is then busy while
 * the next is put together, which may be `growth` times as long. */
static const double head_start_bytes = 2e8, growth = 4;

static void submit_chain(struct chain *chain)
{
    if (chain->first) {
        chain->head_start = fmax(chain->head_start, growth * chain->first->bytes);
        chain->task.stage = stage_of(chain);
        codelet_submit(&chain->task, chain->first);
    }
    chain->first = NULL;
    chain->is_mixed = false;
    chain->work = chain->communication = STAGE_COUNT;
}

static void submit_before_a_wait(struct held_back *held_back)
{
    struct chain *chain = (struct chain *)held_back;
    submit_chain(chain);
    chain->head_start = head_start_bytes;
}

void chain_open(struct chain *chain, const struct field *model)
{
    struct runtime *rt = model->rt;
    const bool is_of_use = model->layout.divided ? transport_runs_in_tasks(rt) : model->tiles == 1;
    chain->task.rt = rt;
    if (is_of_use && !rt->held_back && !runtime_may_evict(rt)) {
        *chain = (struct chain){{submit_before_a_wait},
                                .task.rt = rt,
                                .head_start = INFINITY,
                                .work = STAGE_COUNT,
                                .communication = STAGE_COUNT};
        rt->held_back = &chain->held_back;
    }
}

void chain_open_mixed(struct chain *chain, const struct field *model)
{
    chain->task.rt = model->rt;
    if (!starpu_fxt_is_enabled() && !model->rt->uses_history)
        chain_open(chain, model);
    chain->may_mix = true;
}

void chain_close(struct chain *chain)
{
    struct runtime *rt = chain->task.rt;
    if (rt->held_back != &chain->held_back)
        return;
    submit_chain(chain);
    rt->held_back = NULL;
}

/* The member that records this kind of stage; NULL for those that may join any chain. */
static enum stage *kind_of(struct chain *chain, enum stage stage)
{
    if (stage == STAGE_EXCHANGE || stage == STAGE_ALL_REDUCE)
        return &chain->communication;
    const bool is_light = stage == STAGE_PACK || stage == STAGE_TOTAL || stage == STAGE_ZERO ||
                          stage == STAGE_UPDATE || stage == STAGE_REDUCTION ||
                          stage == STAGE_DOUBLET || stage == STAGE_COLLECT;
    return is_light ? NULL : &chain->work;
}

static bool differs(const enum stage *kind, const struct task *task)
{
    return kind && *kind != STAGE_COUNT && *kind != task->stage;
}

static bool has_room(const struct task *joint, const struct task *task)
{
    int buffers = joint->buffers;
    double bytes = task_buffer_bytes(joint);
    for (int i = 0; i < task->buffers; i++) {
        int k = 0;
        while (k < joint->buffers && joint->buffer[k].handle != task->buffer[i].handle)
            k++;
        if (k == joint->buffers) {
            buffers++;
            bytes += (double)starpu_variable_get_elemsize(task->buffer[i].handle);
        }
    }
    return buffers <= MAX_BINDINGS && 2 * bytes <= task->rt->memory.device_capacity;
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

static bool ends_before(struct chain *chain, const struct task *task)
{
    const bool is_within_overlap =
        chain->last->role == SENDS || (chain->last->role != NO_ROLE && task->role == EXTERIOR);
    const bool has_head_start = chain->first->bytes > chain->head_start && !is_within_overlap;
    return has_head_start || (!chain->may_mix && differs(kind_of(chain, task->stage), task)) ||
           runtime_may_evict(task->rt) || !has_room(&chain->task, task);
}

bool chain_take(const struct task *task, struct kernel_call *call)
{
    struct chain *chain = (struct chain *)task->rt->held_back;
    if (!chain)
        return false;
    enum stage *kind = kind_of(chain, task->stage);
    if (chain->first && ends_before(chain, task))
        submit_chain(chain);
    chain->is_mixed |= differs(kind, task);
    if (kind)
        *kind = task->stage;
    if (!chain->first) {
        chain->task = *task;
        chain->first = chain->last = call;
        return true;
    }
    for (int i = 0; i < call->bindings.count; i++)
        call->bindings.at[i].buffer =
            join_buffer(&chain->task, task->buffer[call->bindings.at[i].buffer]);
    chain->task.gpu_worker = max_int(chain->task.gpu_worker, task->gpu_worker);
    chain->first->bytes += call->bytes;
    chain->first->flops += call->flops;
    if (task->rt->uses_history)
        chain->first->footprint = starpu_hash_crc32c_be(call->footprint, chain->first->footprint);
    chain->last->next = call;
    chain->last = call;
    return true;
}
