/* Low modes: finding them, looking at them, and giving them to a solver. */
#include "src/api/modes.h"

#include "graphs/apply.h"
#include "graphs/copy.h"
#include "graphs/dirac.h"
#include "graphs/parity.h"
#include "runtime/spares.h"
#include "src/api/solver.h"
#include "src/solver/eigen/lanczos.h"
#include "src/solver/systems/positive.h"

static const double default_tolerances[] = {[STARMG_DOUBLE] = 1e-11, [STARMG_SINGLE] = 2e-6};
enum { DEFAULT_MAX_RESTARTS = 100 };

static void release_modes(struct object *object)
{
    modes_release(&((starmg_modes *)object)->modes);
}

starmg_modes *modes_object(const starmg_operator *op)
{
    const struct identity identity = identity_of(op->type, &op->dirac, op->mu);
    starmg_modes *modes = object_create(op->object.context, sizeof *modes, release_modes);
    if (modes) {
        modes->spinors = operator_spinors(op);
        modes->identity = identity;
        modes->parameters = op->parameters;
    }
    return modes;
}

void starmg_modes_destroy(starmg_modes *modes)
{
    object_destroy(modes);
}

struct layout modes_layout(const struct dirac *op, unsigned form)
{
    return form & SCHUR_FORMS ? layout_of_one_parity(layout_even_in_x(&op->links[0]))
                              : dirac_layout(op);
}

/* ---- Finding ---- */

static unsigned usual_form(const struct dirac *op)
{
    if (dirac_traits(op)->schur_is_hermitian)
        return STARMG_FORM_SCHUR_EVEN | STARMG_FORM_SQUARED;
    return splitting_for(op, false)->by_parity
               ? STARMG_FORM_SCHUR_EVEN | STARMG_FORM_NORMAL | STARMG_FORM_DAGGER
               : STARMG_FORM_NORMAL;
}

bool modes_check(struct error *error, const struct dirac *op, unsigned form, int count)
{
    const bool needs_square = dirac_traits(op)->schur_is_hermitian && form & SCHUR_FORMS;
    const struct positive_system q = positive_system_of(op, form, 0);
    return require_form(error, op, form, SOLVE_FLAGS) &&
           refuse_if(error, !(form & (needs_square ? STARMG_FORM_SQUARED : STARMG_FORM_NORMAL)),
                     needs_square ? "on one parity of a staggered type, eigenvectors need the "
                                    "squared form"
                                  : "eigenvectors need a normal form") &&
           require_within(error, count, 1, most_modes(&q.linop.space),
                          "the number of eigenvectors");
}

static bool read_options(struct error *error, const struct dirac *op,
                         const starmg_modes_options *given, starmg_modes_options *o)
{
    if (!struct_read(error, o, sizeof *o, given) ||
        !refuse_if(error, dirac_precision(op) != DOUBLE,
                   "eigenvectors need an operator in double precision") ||
        !refuse_if(error, (unsigned)o->precision > STARMG_SINGLE,
                   "eigenvectors are found in double or single precision"))
        return false;
    o->form = o->form ? o->form : usual_form(op);
    o->form &= o->form & STARMG_FORM_SQUARED ? ~(unsigned)STARMG_FORM_DAGGER : ~0U;
    o->tolerance = o->tolerance != 0 ? o->tolerance : default_tolerances[o->precision];
    o->max_restarts = o->max_restarts ? o->max_restarts : DEFAULT_MAX_RESTARTS;
    return modes_check(error, op, o->form, o->count) &&
           require_within(error, o->max_restarts, 1, INT32_MAX, "max_restarts") &&
           require_tolerance(error, o->tolerance);
}

static void find_modes(const starmg_operator *op, const starmg_modes_options *o, starmg_modes *made)
{
    struct runtime *rt = dirac_runtime(&op->dirac);
    const double start = MPI_Wtime();
    struct mode_search search = {o->count, o->tolerance, o->max_restarts, .seed = o->seed};
    struct dirac own = dirac_copy(&op->dirac,
                                  o->form & SCHUR_FORMS ? layout_even_in_x(&op->dirac.links[0])
                                                        : dirac_layout(&op->dirac),
                                  (enum precision)o->precision);
    if (dirac_traits(&own)->mass == BARE_MASS)
        own.scalar = 0;
    if (runtime_ok(rt))
        apply_ready(&own, o->form, false);
    const struct positive_system q = positive_system_of(&own, o->form, 0);
    made->modes = lanczos(&q.linop, &search);
    made->modes.form = o->form;
    dirac_release(&own);
    spares_free_all(rt);
    made->applications = search.applications;
    made->seconds = MPI_Wtime() - start;
    if (call_agree(op->object.context) && !search.has_converged)
        error_set(&rt->error, STARMG_ERROR_NOT_CONVERGED,
                  "the eigenvectors did not converge: their residual is %.2e, and the tolerance "
                  "%.2e; %s",
                  search.reached, o->tolerance,
                  search.has_stalled ? "it no longer falls, so raise the tolerance or the precision"
                                     : "allow more restarts");
}

starmg_status starmg_modes_create(const starmg_operator *op, const starmg_modes_options *options,
                                  starmg_modes **modes)
{
    if (modes)
        *modes = NULL;
    if (!op)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = op->object.context;
    struct error *error = call_enter(context);
    starmg_modes_options o;
    const bool valid =
        read_options(error, &op->dirac, options, &o) && require(error, modes, "modes");
    if (CALL_AGREE_ON(context, "the operator or the options", serial_of(op), o.count, o.form,
                      o.precision, o.tolerance, o.max_restarts, SEED_HALVES(o.seed)) &&
        valid && modes) {
        starmg_modes *made = modes_object(op);
        if (made)
            find_modes(op, &o, made);
        if (call_agree(context))
            *modes = made;
        else
            object_destroy(made);
    }
    return call_leave(context);
}

/* ---- Looking ---- */

starmg_status starmg_modes_describe(const starmg_modes *modes, starmg_modes_info *info,
                                    double *values, double *residuals)
{
    if (!modes)
        return STARMG_ERROR_ARGUMENT;
    const struct modes *m = &modes->modes;
    const starmg_modes_info ours = {
        sizeof ours,         m->count,      m->form, (starmg_precision)m->vector->precision,
        modes->applications, modes->seconds};
    struct error error = {0};
    if (info)
        struct_write(&error, info, &ours, sizeof ours);
    for (int k = 0; k < m->count && values; k++)
        values[k] = m->value[k] + 4 * modes->identity.mass * modes->identity.mass;
    if (residuals)
        memcpy(residuals, m->residual, m->count * sizeof *residuals);
    return call_local(modes->object.context, &error);
}

starmg_status starmg_modes_vector(const starmg_modes *modes, int k, starmg_field *vector)
{
    if (!modes)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = modes->object.context;
    struct error *error = call_enter(context);
    const struct modes *m = &modes->modes;
    starmg_field_spec wanted = on_any_sites(modes->spinors);
    wanted.vectors = 1;
    const bool valid = require_within(error, k, 0, m->count - 1, "k") &&
                       require_output(context, vector, wanted, NULL, "vector");
    if (CALL_AGREE_ON(context, "the modes, k or the vector", serial_of(modes), k,
                      serial_of(vector)) &&
        valid) {
        TEMPORARY struct field copy =
            copy_of(&m->vector[k], m->vector[k].layout, m->vector[k].precision);
        spinors_deliver(vector, &copy, m->form & SCHUR_FORMS ? schur_parity(m->form) : ALL_SITES);
    }
    return call_leave(context);
}

/* ---- Deflating ---- */

bool modes_check_operator(struct error *error, const struct identity *own,
                          const struct parameters *own_parameters, const struct identity *given,
                          const struct parameters *given_parameters)
{
    struct identity at_that_mass = *own;
    at_that_mass.mass = given->mass;
    const struct differences list =
        identity_differences(&at_that_mass, own_parameters, given, given_parameters, false);
    return identity_check_spinors(own, given, "find the eigenvectors again", error) &&
           (!*list.text ||
            error_set(error, STARMG_ERROR_ARGUMENT,
                      "the eigenvectors are those of %s; find them again", list.text));
}

static void deflate(starmg_solver *solver, const starmg_modes *modes)
{
    starmg_context *context = solver->object.context;
    struct hierarchy *h = &solver->hierarchy;
    struct modes shared = {0};
    if (modes) {
        const struct identity given = identity_of(solver_type(solver), &h->exact, h->mu);
        modes_check_operator(&context->runtime.error, &modes->identity, &modes->parameters, &given,
                             &solver->parameters);
        if (call_agree(context))
            shared = modes_in_layout(&modes->modes, modes_layout(&h->exact, modes->modes.form));
    }
    if (!call_agree(context)) {
        modes_release(&shared);
        return;
    }
    modes_release(&h->level[0].modes);
    h->level[0].modes = shared;
}

starmg_status starmg_solver_deflate(starmg_solver *solver, const starmg_modes *modes)
{
    if (!solver)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = solver->object.context;
    struct error *error = call_enter(context);
    const bool valid =
        refuse_if(
            error, solver->hierarchy.options.method != STARMG_CG,
            "only CG takes eigenvectors; multigrid has the option deflation for its last level") &&
        (!modes || require_object(context, modes, "modes"));
    if (CALL_AGREE_ON(context, "the solver or the modes", serial_of(solver), serial_of(modes)) &&
        valid && solver_mend(solver))
        deflate(solver, modes);
    return call_leave(context);
}
