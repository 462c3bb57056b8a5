/* starmg_context_*. */
#include "codelets/stages.h"
#include "config.h"
#include "src/api/objects.h"
#include "src/io/message.h"

#include <stdlib.h>

_Static_assert(STAGE_COUNT <= STARMG_MAX_STAGES, "the statistics have no room for every stage");

const char *starmg_version(void)
{
    return PACKAGE_VERSION;
}

static bool check_grid(struct error *error, const int grid[AXES], int ranks)
{
    double product = 1;
    bool given = false;
    for (int mu = 0; mu < AXES; mu++) {
        product *= grid[mu] > 0 ? grid[mu] : 0;
        given |= grid[mu] != 0;
    }
    return !given || product == ranks ||
           error_set(error, STARMG_ERROR_ARGUMENT,
                     "the extents of the grid of ranks %s must multiply to the number of ranks, %d",
                     message_extents(grid).text, ranks);
}

static bool mpi_is_usable(struct error *error, MPI_Comm comm)
{
    int initialised, finalised;
    MPI_Initialized(&initialised);
    MPI_Finalized(&finalised);
    if (!initialised || finalised)
        return error_set(error, STARMG_ERROR_RUNTIME, "MPI is not running; call MPI_Init_thread");
    return comm != MPI_COMM_NULL ||
           error_set(error, STARMG_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL");
}

starmg_status starmg_context_create(MPI_Comm comm, const starmg_context_options *options,
                                    starmg_context **context)
{
    if (!context)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *made = *context = calloc(1, sizeof *made);
    if (!made)
        return STARMG_ERROR_MEMORY;
    struct runtime *rt = &made->runtime;
    if (!mpi_is_usable(&rt->error, comm) || !runtime_open(rt, comm))
        return rt->error.status;

    starmg_context_options chosen;
    if (struct_read(&rt->error, &chosen, sizeof chosen, options))
        check_grid(&rt->error, chosen.ranks, rt->ranks);
    made->grid_is_given =
        call_agree_on(made, chosen.ranks, sizeof chosen.ranks, "the grid") && chosen.ranks[0] > 0;
    if (made->grid_is_given)
        runtime_set_grid(rt, point_from(chosen.ranks));
    rt->progress = chosen.progress;
    rt->progress_user = chosen.progress_user;
    made->is_open = runtime_ok(rt);
    return rt->error.status;
}

void starmg_context_destroy(starmg_context *context)
{
    if (!context)
        return;
    while (context->regions > 0)
        starmg_context_end(context);
    while (context->objects)
        object_destroy(context->objects);
    runtime_close(&context->runtime);
    free(context);
}

void context_meet_lattice(starmg_context *context, struct point dims)
{
    if (context->runtime.tiling.ranks.x[0] == 0 || (!context->grid_is_given && !context->objects))
        runtime_set_grid(&context->runtime, grid_for(dims, context->runtime.ranks));
}

const char *starmg_context_message(const starmg_context *context)
{
    return context ? context->runtime.error.message : "there is no context";
}

starmg_status starmg_context_describe(starmg_context *context, starmg_context_info *info)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    const struct runtime *rt = &context->runtime;
    starmg_context_info ours = {.scheduler = starpu_sched_get_sched_policy()->policy_name,
                                .isa = rt->cpu->isa,
                                .cpu_workers = (int)starpu_cpu_worker_get_count(),
                                .cuda_workers = (int)starpu_cuda_worker_get_count()};
    memcpy(ours.ranks, rt->tiling.ranks.x, sizeof ours.ranks);
#ifdef HAVE_CUDA
    ours.built_with_cuda = 1;
#endif
#ifdef STARPU_USE_FXT
    ours.built_with_fxt = 1;
#endif
    struct error error = {0};
    struct_write(&error, info, &ours, sizeof ours);
    return call_local(context, &error);
}

starmg_status starmg_context_begin(starmg_context *context)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    call_enter(context);
    context->regions++;
    workers_wake();
    return call_leave(context);
}

starmg_status starmg_context_end(starmg_context *context)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    if (context->regions > 0) {
        context->regions--;
        workers_rest();
        runtime_drain(&context->runtime);
    } else {
        error_set(error, STARMG_ERROR_ARGUMENT, "starmg_context_end has no starmg_context_begin");
    }
    return call_leave(context);
}

static starmg_statistics sum_over_ranks(const struct runtime *rt)
{
    const struct counters *counters = &rt->counters;
    double work[] = {counters->flops, counters->bytes};
    uint64_t peak = counters->peak_bytes, tasks[STAGE_COUNT][DEVICES];
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        for (int device = 0; device < DEVICES; device++)
            tasks[stage][device] = counters->tasks[stage][device];
    MPI_Allreduce(MPI_IN_PLACE, work, 2, MPI_DOUBLE, MPI_SUM, rt->comm);
    MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_UINT64_T, MPI_MAX, rt->comm);
    MPI_Allreduce(MPI_IN_PLACE, tasks, STAGE_COUNT * DEVICES, MPI_UINT64_T, MPI_SUM, rt->comm);

    starmg_statistics sum = {
        .flops = work[0], .bytes = work[1], .peak_bytes = peak, .stages = STAGE_COUNT};
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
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
    runtime_drain(&context->runtime);
    const starmg_statistics sum = sum_over_ranks(&context->runtime);
    struct_write(error, statistics, &sum, sizeof sum);
    return call_leave(context);
}

starmg_status starmg_context_reset_statistics(starmg_context *context)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    call_enter(context);
    runtime_drain(&context->runtime);
    memset(&context->runtime.counters, 0, sizeof context->runtime.counters);
    return call_leave(context);
}
