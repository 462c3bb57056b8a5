/* The work that a context has done. */
#include "codelets/stages.h"
#include "src/api/objects.h"

_Static_assert((int)STAGE_COUNT <= MAX_COUNTED_STAGES, "the counters have no room for every stage");

int starmg_stage_count(void)
{
    return STAGE_COUNT;
}

static starmg_statistics sum_over_ranks(const struct runtime *rt)
{
    const struct counters *counters = &rt->counters;
    double work[] = {counters->flops, counters->bytes};
    uint64_t traffic[] = {counters->handles, counters->messages, counters->message_bytes,
                          counters->all_reduces};
    uint64_t peak = counters->peak_bytes, tasks[STAGE_COUNT][DEVICES];
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        for (int device = 0; device < DEVICES; device++)
            tasks[stage][device] = counters->tasks[stage][device];
    MPI_Allreduce(MPI_IN_PLACE, work, 2, MPI_DOUBLE, MPI_SUM, rt->comm);
    MPI_Allreduce(MPI_IN_PLACE, traffic, 4, MPI_UINT64_T, MPI_SUM, rt->comm);
    MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_UINT64_T, MPI_MAX, rt->comm);
    MPI_Allreduce(MPI_IN_PLACE, tasks, STAGE_COUNT * DEVICES, MPI_UINT64_T, MPI_SUM, rt->comm);

    starmg_statistics sum = {.flops = work[0],
                             .bytes = work[1],
                             .peak_bytes = peak,
                             .stages = min_int(STAGE_COUNT, STARMG_MAX_STAGES),
                             .handles = traffic[0],
                             .messages = traffic[1],
                             .message_bytes = traffic[2],
                             .all_reduces = traffic[3]};
    for (int stage = 0; stage < sum.stages; stage++) {
        sum.stage[stage].name = stage_name(stage);
        sum.stage[stage].cpu_tasks = tasks[stage][CPU_DEVICE];
        sum.stage[stage].cuda_tasks = tasks[stage][CUDA_DEVICE];
    }
    return sum;
}

starmg_status starmg_context_statistics(starmg_context *context, starmg_statistics *statistics)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    runtime_await(&context->runtime);
    if (!workers_obstacle()) {
        const starmg_statistics sum = sum_over_ranks(&context->runtime);
        struct_write(error, statistics, &sum, sizeof sum);
    }
    return call_leave(context);
}

starmg_status starmg_context_stage_statistics(starmg_context *context, int stage,
                                              starmg_stage_statistics *statistics)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    struct runtime *rt = &context->runtime;
    require_within(error, stage, 0, STAGE_COUNT - 1, "stage");
    if (CALL_AGREE_ON(context, "the stage", stage)) {
        runtime_await(rt);
        uint64_t tasks[DEVICES];
        for (int device = 0; device < DEVICES; device++)
            tasks[device] = rt->counters.tasks[stage][device];
        MPI_Allreduce(MPI_IN_PLACE, tasks, DEVICES, MPI_UINT64_T, MPI_SUM, rt->comm);
        const starmg_stage_statistics sum = {.name = stage_name(stage),
                                             .cpu_tasks = tasks[CPU_DEVICE],
                                             .cuda_tasks = tasks[CUDA_DEVICE]};
        struct_write(error, statistics, &sum, sizeof sum);
    }
    return call_leave(context);
}

starmg_status starmg_context_reset_statistics(starmg_context *context)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    call_enter(context);
    runtime_await(&context->runtime);
    memset(&context->runtime.counters, 0, sizeof context->runtime.counters);
    return call_leave(context);
}
