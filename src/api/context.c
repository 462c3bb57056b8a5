/* starmg_context_*, apart from the statistics. */
#include "config.h"
#include "runtime/caller.h"
#include "runtime/lifetime.h"
#include "runtime/spares.h"
#include "runtime/transports.h"
#include "src/api/objects.h"
#include "src/io/message.h"

#include <stdlib.h>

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

/* This rank's number in the order of the grid, with x fastest. `digest` stands for the whole map.
 */
static int find_place(struct error *error, const starmg_context_options *o, int rank, int ranks,
                      uint64_t *digest)
{
    if (o->ranks[0] == 0) {
        error_set(error, STARMG_ERROR_ARGUMENT, "rank_at needs the grid in `ranks`");
        return rank;
    }
    int mine = -1, found = 0;
    for (int k = 0; k < ranks; k++) {
        caller_begin_callback();
        const int owner = o->rank_at(o->rank_user, point_at(k, point_from(o->ranks)).x);
        caller_end_callback();
        *digest = *digest * 1000003 + (unsigned)owner;
        mine = owner == rank ? k : mine;
        found += owner == rank;
    }
    if (found != 1)
        error_set(error, STARMG_ERROR_ARGUMENT,
                  "rank_at gives rank %d %d places in the grid %s; it must give each rank of the "
                  "communicator one, from coordinates in the order x, y, z, t",
                  rank, found, message_extents(o->ranks).text);
    return mine;
}

static bool mpi_is_usable(struct error *error, MPI_Comm comm)
{
    int initialised, finalised, is_inter;
    MPI_Initialized(&initialised);
    MPI_Finalized(&finalised);
    if (!initialised || finalised)
        return error_set(error, STARMG_ERROR_RUNTIME, "MPI is not running; call MPI_Init_thread");
    if (workers_obstacle())
        return error_set(error, STARMG_ERROR_RUNTIME, "%s", workers_obstacle());
    if (comm == MPI_COMM_NULL)
        return error_set(error, STARMG_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    MPI_Comm_test_inter(comm, &is_inter);
    return refuse_if(error, is_inter, "an intercommunicator has no grid; use MPI_Intercomm_merge");
}

static void open_context(starmg_context *context, MPI_Comm comm,
                         const starmg_context_options *options)
{
    struct runtime *rt = &context->runtime;
    int order, ranks;
    MPI_Comm_rank(comm, &order);
    MPI_Comm_size(comm, &ranks);
    starmg_context_options o;
    uint64_t map = 0;
    if (struct_read(&rt->error, &o, sizeof o, options) && check_grid(&rt->error, o.ranks, ranks) &&
        o.rank_at)
        order = find_place(&rt->error, &o, order, ranks, &map);
    rt->progress = o.progress;
    rt->progress_user = o.progress_user;
    const struct worker_request request = {o.gpus, o.memory_cap, .log = {o.log, o.log_user}};
    context->is_open = runtime_open(rt, comm, order, &request) &&
                       CALL_AGREE_ON(context, "the grid", o.ranks[0], o.ranks[1], o.ranks[2],
                                     o.ranks[3], SEED_HALVES(map));
    context->grid_is_given = context->is_open && o.ranks[0] > 0;
    if (context->grid_is_given)
        runtime_set_grid(rt, point_from(o.ranks));
    if (!context->is_open)
        log_line(&rt->log, STARMG_LOG_ERROR, "%s", rt->error.message);
}

starmg_status starmg_context_create(MPI_Comm comm, const starmg_context_options *options,
                                    starmg_context **context)
{
    /* A rank that gets no context must still tell the others. */
    starmg_context stand_in = {0}, *made = context ? *context = calloc(1, sizeof *made) : NULL;
    if (!made) {
        made = &stand_in;
        require(&made->runtime.error, context, "context");
        error_set(&made->runtime.error, STARMG_ERROR_MEMORY, "out of host memory");
    }
    caller_enter();
    if (mpi_is_usable(&made->runtime.error, comm))
        open_context(made, comm, options);
    runtime_close(&stand_in.runtime);
    caller_leave();
    return made->runtime.error.status;
}

void starmg_context_destroy(starmg_context *context)
{
    if (!context)
        return;
    caller_enter();
    for (; context->regions > 0; context->regions--)
        workers_rest();
    while (context->objects)
        object_destroy(context->objects);
    runtime_close(&context->runtime);
    free(context);
    caller_leave();
}

struct point context_grid_for(const starmg_context *context, struct point dims)
{
    const struct runtime *rt = &context->runtime;
    const bool is_open =
        rt->tiling.ranks.x[0] == 0 || (!context->grid_is_given && !context->objects);
    return is_open ? grid_for(dims, rt->ranks) : rt->tiling.ranks;
}

void context_meet_lattice(starmg_context *context, struct point dims)
{
    runtime_set_grid(&context->runtime, context_grid_for(context, dims));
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
                                .transport = transports_name(rt),
                                .cpu_workers = (int)starpu_cpu_worker_get_count(),
                                .cuda_workers = (int)starpu_cuda_worker_get_count()};
    memcpy(ours.ranks, rt->tiling.ranks.x, sizeof ours.ranks);
    for (int gpu = 0; gpu < STARMG_MAX_GPUS; gpu++)
        ours.gpus |= (unsigned)(workers_on_gpu(gpu) >= 0) << gpu;
#ifdef HAVE_CUDA
    ours.built_with_cuda = 1;
#endif
#ifdef HAVE_NCCL
    ours.built_with_nccl = 1;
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
        runtime_await(&context->runtime);
    } else {
        error_set(error, STARMG_ERROR_ARGUMENT, "starmg_context_end has no starmg_context_begin");
    }
    return call_leave(context);
}

starmg_status starmg_context_trim(starmg_context *context)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    call_enter(context);
    if (runtime_ok(&context->runtime))
        spares_free_all(&context->runtime);
    return call_leave(context);
}
