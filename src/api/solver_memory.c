/* starmg_solver_memory and starmg_solver_plan: a solver for a problem that is only described. */
#include "src/api/solver.h"
#include "src/solver/memory.h"

enum { MAX_RANKS = 1 << 24 };

static bool check_problem(struct error *error, const starmg_problem *p)
{
    double ranks = 1;
    bool has_grid = false;
    for (int mu = 0; mu < AXES; mu++) {
        ranks *= max_int(p->ranks[mu], 0);
        has_grid |= p->ranks[mu] != 0;
    }
    const bool coarse = p->type == STARMG_COARSE;
    return require_operator_type(error, p->type) && require_lattice(error, p->dims) &&
           require_within(error, p->sources, 0, STARMG_MAX_SOURCES, "sources") &&
           refuse_if(error, !coarse && p->colours, "only a coarse operator takes colours") &&
           (!coarse || require_within(error, p->colours, 1, STARMG_MAX_VECTORS, "colours")) &&
           refuse_if(
               error, has_grid && (ranks < 1 || ranks > MAX_RANKS),
               "the grid to plan for must have four positive extents, and at most 2^24 ranks");
}

/* As much of a runtime as decides layouts and memory, on the problem's grid. */
static struct runtime imagined(const starmg_context *context, const starmg_problem *p)
{
    const struct runtime *real = &context->runtime;
    struct runtime rt = {.tiling = real->tiling,
                         .shared_memory = real->shared_memory,
                         .memory = real->memory,
                         .replicated_flops = real->replicated_flops,
                         .gpu_transport = real->gpu_transport};
    runtime_set_grid(&rt, p->ranks[0] ? point_from(p->ranks)
                                      : context_grid_for(context, point_from(p->dims)));
    rt.ranks = (int)volume(rt.tiling.ranks);
    return rt;
}

/* Writes either `info` or `planned`. */
static starmg_status query(starmg_context *context, const starmg_problem *problem,
                           const starmg_solver_options *options, starmg_memory_info *info,
                           starmg_solver_options *planned)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    starmg_problem p;
    if (struct_read(error, &p, sizeof p, problem) && require(error, problem, "problem"))
        check_problem(error, &p);
    if (CALL_AGREE_ON(context, "the problem", p.type, p.dims[0], p.dims[1], p.dims[2], p.dims[3],
                      p.colours, p.sources, p.ranks[0], p.ranks[1], p.ranks[2], p.ranks[3])) {
        struct runtime rt = imagined(context, &p);
        const struct dirac op = operator_without_fields(&rt, p.type, p.colours, point_from(p.dims));
        starmg_solver_options o;
        if (solver_plan(&(struct object){.context = context}, &op, options, &o)) {
            const starmg_memory_info found = solver_memory(&op, &o, max_int(p.sources, 1));
            if (planned)
                struct_write(error, planned, &o, sizeof o);
            else
                struct_write(error, info, &found, sizeof found);
        }
    }
    return call_leave(context);
}

starmg_status starmg_solver_memory(starmg_context *context, const starmg_problem *problem,
                                   const starmg_solver_options *options, starmg_memory_info *info)
{
    return query(context, problem, options, info, NULL);
}

starmg_status starmg_solver_plan(starmg_context *context, const starmg_problem *problem,
                                 const starmg_solver_options *options,
                                 starmg_solver_options *planned)
{
    return query(context, problem, options, NULL, planned);
}
