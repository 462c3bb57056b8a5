/* A solver's life: creating it, updating it, and looking into it. */
#include "src/api/solver.h"

#include "graphs/dirac.h"
#include "graphs/fermions.h"
#include "runtime/spares.h"
#include "src/io/message.h"

_Static_assert(STARMG_MAX_LEVELS *LEVEL_PARTS <= MAX_LENT_FIELDS,
               "lent fields would share a serial");

static void release_solver(struct object *object)
{
    starmg_solver *solver = (starmg_solver *)object;
    hierarchy_release(&solver->hierarchy);
    field_release(&solver->clover);
}

static void log_levels(const starmg_solver *solver)
{
    const struct log *log = &solver->object.context->runtime.log;
    const struct hierarchy *h = &solver->hierarchy;
    for (int l = 0; l < h->options.levels; l++) {
        const struct layout layout = dirac_layout(&h->level[l].op);
        log_line(log, STARMG_LOG_INFO, "level %d: %s sites of %d components, in %s tiles a rank%s",
                 l, message_extents(layout.dims.x).text, dirac_rows(&h->level[l].op),
                 message_extents(layout.tiles.x).text,
                 h->level[l].splitting == &jacobi_splitting
                     ? "; an odd extent rules out the Schur form"
                     : "");
    }
    log_line(log, STARMG_LOG_INFO, "the setup took %.3g s", solver->setup_seconds);
}

/* Frees the old hierarchy's memory for the new one, unless there would be no room to mend it. */
static void make_way(starmg_solver *solver)
{
    struct hierarchy *h = &solver->hierarchy;
    const struct memory *memory = &solver->object.context->runtime.memory;
    if (!field_exists(&h->exact.links[0]) || solver->is_stripped ||
        !call_agree(solver->object.context))
        return;
    const struct usage mending = hierarchy_usage(h, &h->exact, KEPT_VECTORS);
    solver->is_stripped = memory->held + mending.peak - mending.held <= memory->capacity;
    if (solver->is_stripped)
        hierarchy_strip(h, solver->lends_coarse_operators);
}

/* Builds a hierarchy, which replaces the solver's own if all goes well. */
static bool rebuild_with(starmg_solver *solver, const starmg_solver_options *options,
                         const struct dirac *op, double mu, enum origin origin)
{
    starmg_context *context = solver->object.context;
    const double start = MPI_Wtime();
    struct hierarchy next = {.options = *options, .mu = mu};
    make_way(solver);
    hierarchy_build(&next, op, origin, &solver->hierarchy);
    if (!call_agree(context)) {
        hierarchy_release(&next);
        return false;
    }
    hierarchy_release(&solver->hierarchy);
    solver->hierarchy = next;
    solver->is_stripped = solver->lends_coarse_operators = false;
    /* Finding vectors takes much memory, in sizes that no solve asks for. */
    if (origin != KEPT_VECTORS)
        spares_free_all(&context->runtime);
    solver->setup_seconds = MPI_Wtime() - start;
    log_levels(solver);
    return true;
}

static bool rebuild(starmg_solver *solver, const struct dirac *op, double mu, enum origin origin)
{
    return rebuild_with(solver, &solver->hierarchy.options, op, mu, origin);
}

bool solver_mend(starmg_solver *solver)
{
    if (!solver->is_stripped)
        return true;
    /* To the program this is no update. */
    const double setup_seconds = solver->setup_seconds;
    const bool lends = solver->lends_coarse_operators;
    rebuild(solver, &solver->hierarchy.exact, solver->hierarchy.mu, KEPT_VECTORS);
    solver->setup_seconds = setup_seconds;
    solver->lends_coarse_operators = lends;
    return !solver->is_stripped;
}

static void remember_operator(starmg_solver *solver, const starmg_operator *op)
{
    const struct dirac *exact = &solver->hierarchy.exact;
    field_release(&solver->clover);
    if (dirac_traits(exact)->site_term == CLOVER_SITE_TERM)
        solver->clover = field_share(&exact->site);
    solver->clover_kappa = exact->kappa;
    solver->type = op->type;
    solver->parameters = op->parameters;
}

/* ---- Creating ---- */

/* Gives the solver stand-ins for its levels, with just the fields that a build keeps. */
static void borrow_vectors(starmg_solver *solver, const starmg_operator *op,
                           const struct saved_level *saved)
{
    const starmg_solver_options *options = &solver->hierarchy.options;
    starmg_field_spec spec = operator_spinors(op);
    for (int l = 0; l < options->levels - 1; l++) {
        spec.vectors = options->vectors[l];
        if (!require_field(op->object.context, saved[l].vectors, spec, "V"))
            return;
        spec.spins = 2;
        spec.colours = options->vectors[l];
        for (int mu = 0; mu < AXES; mu++)
            spec.dims[mu] /= options->block[l][mu];
        if (!require_field(op->object.context, saved[l].coordinates, spec, "the coordinates"))
            return;
        solver->hierarchy.level[l].p.v = field_share(saved[l].vectors->data);
        solver->hierarchy.level[l].coordinates = field_share(saved[l].coordinates->data);
    }
}

void solver_restore(const starmg_operator *op, const starmg_solver_options *options,
                    const struct saved_level *saved, starmg_solver **solver)
{
    starmg_context *context = op->object.context;
    starmg_solver_options planned;
    solver_plan(&op->object, &op->dirac, options, &planned);
    starmg_solver *made = object_create(context, sizeof *made, release_solver);
    if (!made)
        return;
    made->hierarchy.options = planned;
    if (saved)
        borrow_vectors(made, op, saved);
    if (!rebuild(made, &op->dirac, op->mu, saved ? KEPT_VECTORS : RANDOM_VECTORS)) {
        object_destroy(made);
        return;
    }
    remember_operator(made, op);
    *solver = made;
}

starmg_status starmg_solver_create(const starmg_operator *op, const starmg_solver_options *options,
                                   starmg_solver **solver)
{
    if (solver)
        *solver = NULL;
    if (!op)
        return STARMG_ERROR_ARGUMENT;
    require(call_enter(op->object.context), solver, "solver");
    if (call_agree(op->object.context) && solver)
        solver_restore(op, options, NULL, solver);
    return call_leave(op->object.context);
}

starmg_status starmg_solver_validate(const starmg_operator *op,
                                     const starmg_solver_options *options)
{
    if (!op)
        return STARMG_ERROR_ARGUMENT;
    starmg_solver_options planned;
    call_enter(op->object.context);
    solver_plan(&op->object, &op->dirac, options, &planned);
    return call_leave(op->object.context);
}

void starmg_solver_destroy(starmg_solver *solver)
{
    object_destroy(solver);
}

/* ---- Updating ---- */

static bool check_mass(struct error *error, enum mass_parameter kind, const starmg_mass *m)
{
    const bool staggered = kind == BARE_MASS;
    return refuse_if(error, kind == NO_MASS_PARAMETER,
                     "a coarse operator has no mass to set; update the solver with a new one") &&
           require_parameter(error, m->kappa, "kappa") && require_parameter(error, m->mu, "mu") &&
           require_parameter(error, m->mass, "mass") &&
           refuse_if(error, staggered && (m->kappa != 0 || m->mu != 0),
                     "staggered types have no kappa or mu; leave them zero") &&
           refuse_if(error, !staggered && m->mass != 0,
                     "Wilson types take kappa; leave mass zero") &&
           refuse_if(error, !staggered && m->kappa == 0, "kappa must not be zero");
}

static struct dirac with_mass(const starmg_solver *solver, const starmg_mass *m)
{
    const struct dirac *exact = &solver->hierarchy.exact;
    struct dirac op = dirac_copy(exact, dirac_layout(exact), DOUBLE);
    if (dirac_traits(&op)->mass == BARE_MASS) {
        op.scalar = 2 * m->mass;
        return op;
    }
    op.kappa = m->kappa;
    op.twist = 2 * m->kappa * m->mu;
    if (field_exists(&solver->clover)) {
        struct field site = clover_reweighed(&solver->clover, m->kappa / solver->clover_kappa);
        field_move(&op.site, &site);
    }
    return op;
}

starmg_operator_type solver_type(const starmg_solver *solver)
{
    const starmg_operator_type type = solver->type;
    if (solver->hierarchy.mu == 0)
        return type;
    return type == STARMG_WILSON   ? STARMG_TWISTED_MASS
           : type == STARMG_CLOVER ? STARMG_TWISTED_CLOVER
                                   : type;
}

starmg_status starmg_solver_set_mass(starmg_solver *solver, const starmg_mass *mass)
{
    if (!solver)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = solver->object.context;
    struct error *error = call_enter(context);
    starmg_mass m;
    if (struct_read(error, &m, sizeof m, mass) && require(error, mass, "mass"))
        check_mass(error, dirac_traits(&solver->hierarchy.exact)->mass, &m);
    if (CALL_AGREE_ON(context, "the solver or the mass", serial_of(solver), m.kappa, m.mu,
                      m.mass)) {
        struct dirac op = with_mass(solver, &m);
        rebuild(solver, &op, m.mu, KEPT_VECTORS);
        dirac_release(&op);
    }
    return call_leave(context);
}

static bool check_replacement(const starmg_solver *solver, const starmg_operator *op)
{
    starmg_context *context = solver->object.context;
    struct error *error = &context->runtime.error;
    return require_object(context, op, "op") &&
           refuse_if(error,
                     !same_level(operator_spinors(op), dirac_spinors(&solver->hierarchy.exact)),
                     "the new operator must be in double precision, with the lattice, spins and "
                     "colours of the solver's") &&
           solver_check_levels(error, &op->dirac, &solver->hierarchy.options);
}

starmg_status starmg_solver_update(starmg_solver *solver, const starmg_operator *op,
                                   starmg_update update)
{
    static const enum origin origins[] = {[STARMG_KEEP_VECTORS] = KEPT_VECTORS,
                                          [STARMG_REFRESH_VECTORS] = REFRESHED_VECTORS,
                                          [STARMG_NEW_VECTORS] = RANDOM_VECTORS};
    if (!solver)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = solver->object.context;
    struct error *error = call_enter(context);
    const bool valid = require_within(error, (int)update, 0, STARMG_NEW_VECTORS, "update") &&
                       (!op || check_replacement(solver, op));
    if (CALL_AGREE_ON(context, "the solver, the operator or the update", serial_of(solver),
                      serial_of(op), update) &&
        valid) {
        if (!op)
            rebuild(solver, &solver->hierarchy.exact, solver->hierarchy.mu, origins[update]);
        else if (rebuild(solver, &op->dirac, op->mu, origins[update]))
            remember_operator(solver, op);
    }
    return call_leave(context);
}

static bool have_same_vectors(const starmg_solver_options *a, const starmg_solver_options *b)
{
    return a->method == b->method && a->levels == b->levels &&
           memcmp(a->block, b->block, sizeof a->block) == 0 &&
           memcmp(a->vectors, b->vectors, sizeof a->vectors) == 0;
}

starmg_status starmg_solver_set_options(starmg_solver *solver, const starmg_solver_options *options)
{
    if (!solver)
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(solver->object.context);
    const struct hierarchy *h = &solver->hierarchy;
    starmg_solver_options planned;
    if (solver_plan(&solver->object, &h->exact, options, &planned) &&
        refuse_if(error, !have_same_vectors(&planned, &h->options),
                  "the method, levels, blocks and N cannot change; create another solver"))
        rebuild_with(solver, &planned, &h->exact, h->mu, KEPT_VECTORS);
    return call_leave(solver->object.context);
}

/* ---- Looking ---- */

starmg_status starmg_solver_describe(const starmg_solver *solver, starmg_solver_info *info,
                                     starmg_solver_options *options)
{
    if (!solver)
        return STARMG_ERROR_ARGUMENT;
    const struct hierarchy *h = &solver->hierarchy;
    starmg_solver_info ours = {.levels = h->options.levels, .setup_seconds = solver->setup_seconds};
    for (int l = 0; l < ours.levels; l++) {
        const struct layout layout = dirac_layout(&h->level[l].op);
        memcpy(ours.dims[l], layout.dims.x, sizeof ours.dims[l]);
        ours.even_odd[l] = h->level[l].splitting->by_parity;
    }
    struct error error = {0};
    if (info)
        struct_write(&error, info, &ours, sizeof ours);
    if (options)
        struct_write(&error, options, &h->options, sizeof h->options);
    return call_local(solver->object.context, &error);
}

static const starmg_field *lend_part(starmg_solver *solver, int l, starmg_level_part part)
{
    static const starmg_field_kind kinds[LEVEL_PARTS] = {STARMG_FIELD_VECTORS, STARMG_FIELD_VECTORS,
                                                         STARMG_FIELD_COARSE_SITE,
                                                         STARMG_FIELD_COARSE_LINKS};
    struct level *level = &solver->hierarchy.level[l];
    struct field *const parts[LEVEL_PARTS] = {&level->p.v, &level->coordinates, &level->op.site,
                                              &level->op.links[0]};
    starmg_field_spec spec = dirac_spinors(&level[part == STARMG_LEVEL_COORDINATES].op);
    spec.kind = kinds[part];
    spec.vectors = spec.kind == STARMG_FIELD_VECTORS ? level->p.vectors : 0;
    return field_lend(&solver->lent[l][part], &solver->object, l * LEVEL_PARTS + (int)part, spec,
                      parts[part]);
}

static bool require_multigrid(struct error *error, const starmg_solver *solver)
{
    return refuse_if(error, solver->hierarchy.options.method != STARMG_MULTIGRID,
                     "BiCGStab and CG have no hierarchy; use multigrid");
}

starmg_status starmg_solver_field(starmg_solver *solver, int level, starmg_level_part part,
                                  const starmg_field **field)
{
    if (field)
        *field = NULL;
    if (!solver)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = solver->object.context;
    struct error *error = call_enter(context);
    const bool is_coarse_operator = part >= STARMG_LEVEL_X;
    const int first = is_coarse_operator, last = solver->hierarchy.options.levels - 2 + first;
    const bool valid = require(error, field, "field") && require_multigrid(error, solver) &&
                       require_within(error, (int)part, 0, LEVEL_PARTS - 1, "part") &&
                       require_within(error, level, first, last, "the level of this part");
    if (CALL_AGREE_ON(context, "the solver, the level or the part", serial_of(solver), level,
                      part) &&
        valid && field && (!is_coarse_operator || solver_mend(solver))) {
        *field = lend_part(solver, level, part);
        solver->lends_coarse_operators |= is_coarse_operator;
    }
    return call_leave(context);
}

starmg_status starmg_solver_check_galerkin(starmg_solver *solver, uint64_t seed, double *error)
{
    if (!solver)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = solver->object.context;
    struct error *failure = call_enter(context);
    if (require(failure, error, "error"))
        require_multigrid(failure, solver);
    if (CALL_AGREE_ON(context, "the solver or the seed", serial_of(solver), SEED_HALVES(seed)) &&
        error && solver_mend(solver)) {
        *error = hierarchy_galerkin_error(&solver->hierarchy, seed);
        require_galerkin(failure, *error, dirac_precision(&solver->hierarchy.level[0].op));
    }
    return call_leave(context);
}
