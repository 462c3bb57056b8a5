#include "codelets/submit.h"

#include "codelets/chain.h"
#include "codelets/codelet.h"
#include "codelets/models.h"
#include "runtime/pool.h"

static void submit_call(struct task *task, double flops)
{
    struct runtime *rt = task->rt;
    struct kernel_call *call = runtime_allocate(rt, 1, sizeof *call + task->args_bytes);
    if (!call)
        return;
    *call = (struct kernel_call){
        .rt = rt,
        .stage = task->stage,
        .variant = task->variant,
        .function = task->function,
        .role = task->role,
        .bytes = task->bytes,
        .flops = flops,
        .footprint = rt->uses_history ? footprint_of(task, flops) : 0,
        .bindings = task->bindings,
        .worker = task->worker ? (const char *)task->worker - (const char *)task->args : -1};
    memcpy(call->args, task->args, task->args_bytes);
    rt->counters.flops += flops;
    rt->counters.bytes += task->bytes;
    if (!chain_take(task, call))
        codelet_submit(task, call);
}

void task_submit(struct task *task, double flops)
{
    if (runtime_ok(task->rt))
        submit_call(task, flops);
    pool_give_back(task->rt, task->workspace);
}
