/* A multigrid handle, which MILC keeps for a whole run: across masses, twists and gauge fields. */
#include "src/hosts/quda/parameters.h"
#include "src/hosts/quda/solve.h"

#include <stdlib.h>

struct multigrid {
    struct parameters parameters;
    starmg_solver *solver; /* NULL before the first setup */
    uint64_t set;          /* the number of its links */
    double mass;
    struct glimpse vectors_links; /* of the gauge field that its vectors were found on */
};

/* What a call asks of it. */
struct order {
    struct multigrid *multigrid;
    struct links links;
    double mass;
    bool coarsens;
};

static struct multigrid *for_null_handle;

static bool has_hierarchy(const struct multigrid *m)
{
    starmg_solver_info info = {.size = sizeof info};
    host_call(starmg_solver_describe(m->solver, &info, NULL));
    return info.levels > 1;
}

/* The vectors come from the saved setup, and all options from the parameter file. */
static starmg_solver *loaded(const struct parameters *p, const starmg_operator *op)
{
    const starmg_solver_load_options any_mass = {.size = sizeof any_mass, .allow_other_mass = 1};
    starmg_solver *solver = NULL;
    if (starmg_solver_load(op, p->load, &any_mass, &solver) == STARMG_SUCCESS &&
        starmg_solver_set_options(solver, &p->options) == STARMG_SUCCESS)
        return solver;
    host_warn("null vectors are computed, not read: %s", starmg_context_message(host.context));
    starmg_solver_destroy(solver);
    return NULL;
}

/* A saved setup only saves time, so the run goes on without one that cannot be read or written. */
static void set_up(struct multigrid *m, const starmg_operator *op)
{
    const struct parameters *p = &m->parameters;
    double error;
    starmg_solver_destroy(m->solver);
    m->solver = *p->load ? loaded(p, op) : NULL;
    if (!m->solver && starmg_solver_create(op, &p->options, &m->solver) != STARMG_SUCCESS)
        host_stop("the multigrid setup failed: %s. Level 0 here is level 1 in MGparams, where "
                  "optimized_kd false doubles the block",
                  starmg_context_message(host.context));
    if (p->verifies && has_hierarchy(m))
        host_call(starmg_solver_check_galerkin(m->solver, 1, &error));
    if (*p->save && starmg_solver_save(m->solver, p->save) != STARMG_SUCCESS)
        host_warn("the null vectors are not saved: %s", starmg_context_message(host.context));
}

static starmg_status catch_up(struct link_set *set, void *data)
{
    const struct order *order = data;
    struct multigrid *m = order->multigrid;
    const starmg_update update = order->coarsens ? STARMG_KEEP_VECTORS : STARMG_KEEP_COARSE_LEVELS;
    if (m->set != set->number) {
        const struct glimpse glimpse = links_glimpse(order->links);
        starmg_operator *op = links_with_mass(set, order->mass);
        if (m->solver && links_are_related(&glimpse, &m->vectors_links)) {
            host_call(starmg_solver_update(m->solver, op, update));
        } else {
            set_up(m, op);
            m->vectors_links = glimpse;
        }
        starmg_operator_destroy(op);
    } else if (m->mass != order->mass) {
        host_call(starmg_solver_set_mass(
            m->solver,
            &(starmg_mass){.size = sizeof(starmg_mass), .mass = order->mass, .update = update}));
    }
    m->set = set->number;
    m->mass = order->mass;
    return STARMG_SUCCESS;
}

struct multigrid *multigrid_create(struct links links, double mass, const char *parameter_file)
{
    host_require_open();
    struct multigrid *m = host_allocate(1, sizeof *m);
    m->parameters = parameters_read(parameter_file);
    links_run(links, catch_up, &(struct order){m, links, mass, true});
    return m;
}

static struct multigrid *default_multigrid(void)
{
    if (!for_null_handle) {
        host_warn("MILC has not passed its multigrid parameters, because a CG solve came first on "
                  "these links; StarMG's defaults are used");
        for_null_handle = host_allocate(1, sizeof *for_null_handle);
        for_null_handle->parameters.options = (starmg_solver_options){
            .size = sizeof(starmg_solver_options), .method = STARMG_AUTOMATIC};
    }
    return for_null_handle;
}

static starmg_status solve_by_multigrid(struct link_set *set, void *data)
{
    struct batch *batch = data;
    const struct order *order = batch->data;
    catch_up(set, batch->data);
    return solve_batch(order->multigrid->solver, batch);
}

void multigrid_solve(struct multigrid *multigrid, struct request request, double mass,
                     struct target target, bool coarsens)
{
    const starmg_solve_options options = solve_options(&request, target);
    if (multigrid)
        multigrid_drop_default();
    struct order order = {multigrid ? multigrid : default_multigrid(), request.links, mass,
                          coarsens};
    solve_in_batches(request, STARMG_ALL_SITES, options, solve_by_multigrid, &order);
}

/* The solver of a handle that outlives qudaFinalize has gone with the context. */
void multigrid_destroy(struct multigrid *multigrid)
{
    if (multigrid && host.context)
        starmg_solver_destroy(multigrid->solver);
    free(multigrid);
}

void multigrid_drop_default(void)
{
    multigrid_destroy(for_null_handle);
    for_null_handle = NULL;
}
