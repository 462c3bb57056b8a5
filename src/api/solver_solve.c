/* starmg_solver_solve, starmg_solver_solve_shifts and starmg_solver_precondition. */
#include "src/solver/solve.h"
#include "graphs/apply.h"
#include "src/api/solver.h"
#include "src/solver/batch.h"
#include "src/solver/methods.h"
#include "src/solver/pass.h"
#include "src/solver/shifts.h"
#include "src/solver/systems/positive.h"
#include "src/solver/tails.h"

static const double default_tolerance = 1e-10, default_tail_factor = 100;
enum { DEFAULT_MAX_ITERATIONS = 10000 };

static bool check_shift(struct error *error, const struct dirac *op, unsigned form, double shift)
{
    return require_parameter(error, shift, "a shift") &&
           (shift >= 0 || error_set(error, STARMG_ERROR_ARGUMENT,
                                    "a shift must not be negative, but one is %g", shift)) &&
           refuse_if(error, !form_is_positive(op, form),
                     "shifts need a positive form: a normal one, or a Schur form of a staggered "
                     "type, with a positive mass if it is the asymmetric one");
}

static bool read_options(struct error *error, const struct dirac *op,
                         const starmg_solve_options *given, starmg_solve_options *o)
{
    if (!struct_read(error, o, sizeof *o, given))
        return false;
    o->tolerance = o->tolerance != 0 ? o->tolerance : default_tolerance;
    o->max_iterations = o->max_iterations ? o->max_iterations : DEFAULT_MAX_ITERATIONS;
    if (o->tail_tolerance == 0)
        o->tail_tolerance = default_tail_factor * o->tolerance;
    return require_form(error, op, o->form, SOLVE_FLAGS) &&
           require_within(error, (int)o->criterion, 0, STARMG_HEAVY_QUARK, "criterion") &&
           require_within(error, o->max_iterations, 1, INT32_MAX, "max_iterations") &&
           require_tolerance(error, o->tolerance) &&
           (o->shift == 0 || check_shift(error, op, o->form, o->shift)) &&
           (o->tail_tolerance > 0 ||
            error_set(error, STARMG_ERROR_ARGUMENT, "the tail tolerance must be positive, not %g",
                      o->tail_tolerance));
}

static bool check_spinors(const starmg_solver *solver, unsigned form, const starmg_field *b,
                          const starmg_field *x)
{
    starmg_context *context = solver->object.context;
    struct error *error = &context->runtime.error;
    const enum parity_set solved = form & SCHUR_FORMS ? schur_parity(form) : ALL_SITES;
    return require_field(context, b, on_any_sites(dirac_spinors(&solver->hierarchy.exact)), "b") &&
           require_output(context, x, on_any_sites(b->spec), b, "x") && x &&
           refuse_if(error, x->spec.precision != STARMG_DOUBLE, "x must be in double precision") &&
           refuse_if(error, x->spec.sites && (enum parity_set)x->spec.sites != solved,
                     "x may hold one parity only for the Schur system of that parity") &&
           refuse_if(error, b->spec.sites && !((enum parity_set)b->spec.sites & solved),
                     "b holds the parity that this Schur system does not read");
}

/* One source or shift, and how far it has come. */
struct outcome_of {
    const char *what;
    int number, iterations;
    double residual, tail;
};

static bool require_below(struct error *error, const starmg_solve_options *o, struct outcome_of one,
                          const char *measure, double reached, double tolerance)
{
    if (reached <= tolerance)
        return true;
    if (one.iterations >= o->max_iterations)
        return error_set(error, STARMG_ERROR_NOT_CONVERGED,
                         "%s %d did not converge: its %s is %.2e after %d iterations, and the "
                         "tolerance %.2e; allow more iterations, unless the operator is singular",
                         one.what, one.number, measure, reached, one.iterations, tolerance);
    return error_set(
        error, STARMG_ERROR_NOT_CONVERGED,
        "%s %d did not converge: its %s stopped falling at a floor of %.2e, after "
        "%d iterations; the tolerance %.2e is below rounding, or the operator is singular",
        one.what, one.number, measure, reached, one.iterations, tolerance);
}

static bool require_convergence(struct error *error, const starmg_solve_options *o,
                                struct outcome_of one)
{
    const char *tail =
        o->criterion == STARMG_HEAVY_QUARK ? "heavy-quark residual" : "slice residual";
    return require_below(error, o, one, "residual", one.residual, o->tolerance) &&
           (!tails_matter(o) || require_below(error, o, one, tail, one.tail, o->tail_tolerance));
}

static int largest_at(const double *values, int count)
{
    int at = 0;
    for (int j = 1; j < count; j++)
        at = values[j] > values[at] ? j : at;
    return at;
}

static struct outcome_of worst_source(const starmg_solve_options *o,
                                      const starmg_solve_result *found)
{
    int j = largest_at(found->true_residual, found->sources);
    if (found->true_residual[j] <= o->tolerance)
        j = largest_at(found->tail_residual, found->sources);
    return (struct outcome_of){"source", j, (int)found->level_iterations[0],
                               found->true_residual[j], found->tail_residual[j]};
}

static void ready_for(struct hierarchy *h, unsigned form, bool is_direct)
{
    apply_ready(&h->exact, form, false);
    if (is_direct)
        apply_ready(&h->level[0].op, form, false);
}

static void run(starmg_solver *solver, const starmg_solve_options *o, const starmg_field *b,
                starmg_field *x, starmg_solve_result *result)
{
    struct hierarchy *h = &solver->hierarchy;
    ready_for(h, o->form, pass_is_direct(h, o->form, o->shift));
    TEMPORARY struct field source = spinors_input(b, dirac_layout(&h->exact), DOUBLE);
    TEMPORARY struct field guess =
        o->use_guess ? spinors_input(x, dirac_layout(&h->exact), DOUBLE) : (struct field){0};
    TEMPORARY struct field solution =
        batch_solve(h, o, &source, o->use_guess ? &guess : NULL, result);
    spinors_deliver(x, &solution, ALL_SITES);
}

static void hand_over(starmg_context *context, const starmg_solve_options *o,
                      const starmg_solve_result *found, starmg_solve_result *result)
{
    struct runtime *rt = &context->runtime;
    if (call_agree(context) && result)
        struct_write(&rt->error, result, found, sizeof *found);
    if (o->cancel && runtime_any(rt, *o->cancel))
        error_set(&rt->error, STARMG_ERROR_CANCELLED, "the solve was cancelled after %d iterations",
                  (int)found->level_iterations[0]);
}

static void log_solve(const starmg_solver *solver, const starmg_solve_result *found)
{
    const struct runtime *rt = &solver->object.context->runtime;
    if (found->fallback_iterations > 0)
        log_line(&rt->log, STARMG_LOG_WARNING,
                 "%s stalled on this operator, so CG did %d of the %d iterations",
                 solver_methods[solver->hierarchy.options.method].name, found->fallback_iterations,
                 (int)found->level_iterations[0]);
    if (runtime_ok(rt))
        log_line(&rt->log, STARMG_LOG_INFO, "the solve took %d iterations and %.3g s",
                 (int)found->level_iterations[0], found->seconds);
}

static bool agree_on_solve(const starmg_solver *solver, const starmg_solve_options *o,
                           const starmg_field *b, const starmg_field *x)
{
    return CALL_AGREE_ON(solver->object.context, "the solver, the options or the fields",
                         serial_of(solver), o->form, o->tolerance, o->tail_tolerance, o->criterion,
                         o->max_iterations, o->use_guess != 0, o->cancel != NULL, o->shift,
                         serial_of(b), serial_of(x));
}

starmg_status starmg_solver_solve(starmg_solver *solver, const starmg_solve_options *options,
                                  const starmg_field *b, starmg_field *x,
                                  starmg_solve_result *result)
{
    if (!solver)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = solver->object.context;
    struct error *error = call_enter(context);
    starmg_solve_options o;
    starmg_solve_result found = {0};
    const bool valid = read_options(error, solver_operator(solver), options, &o) &&
                       (!result || struct_write(error, result, &found, sizeof found)) &&
                       check_spinors(solver, o.form, b, x);
    if (agree_on_solve(solver, &o, b, x) && valid && solver_mend(solver)) {
        run(solver, &o, b, x, &found);
        hand_over(context, &o, &found, result);
        require_convergence(error, &o, worst_source(&o, &found));
        log_solve(solver, &found);
    }
    return call_leave(context);
}

/* ---- Several shifts ---- */

/* Fills in the options of shift k. */
static bool read_shift(const starmg_solver *solver, const starmg_solve_options *given,
                       const starmg_field *b, const starmg_shifts *s, int k,
                       starmg_solve_options *o)
{
    struct error *error = &solver->object.context->runtime.error;
    starmg_solve_options own = *given;
    own.size = sizeof own;
    own.shift = s->shifts[k];
    own.tolerance = s->tolerances && s->tolerances[k] != 0 ? s->tolerances[k] : own.tolerance;
    for (int j = 0; j < k; j++)
        refuse_if(error, s->x[k] && s->x[j] == s->x[k], "each shift needs an x of its own");
    return read_options(error, solver_operator(solver), &own, o) &&
           check_shift(error, solver_operator(solver), o->form, o->shift) &&
           check_spinors(solver, o->form, b, s->x[k]);
}

static bool read_shifts(const starmg_solver *solver, const starmg_solve_options *options,
                        const starmg_field *b, const starmg_shifts *given, starmg_shifts *s,
                        starmg_solve_options *each)
{
    struct error *error = &solver->object.context->runtime.error;
    starmg_solve_options o;
    bool valid =
        struct_read(error, s, sizeof *s, given) && struct_read(error, &o, sizeof o, options) &&
        require_within(error, s->count, 1, STARMG_MAX_SHIFTS, "the number of shifts") &&
        require(error, s->shifts, "shifts") && require(error, s->x, "x") &&
        refuse_if(error, o.use_guess || o.shift != 0,
                  "a solve for several shifts takes no guess, and no shift in its options");
    for (int k = 0; valid && k < s->count; k++)
        valid = read_shift(solver, &o, b, s, k, &each[k]);
    valid = CALL_AGREE_ON(solver->object.context, "the number of shifts", s->count) && valid;
    for (int k = 0; valid && k < s->count; k++)
        valid = agree_on_solve(solver, &each[k], b, s->x[k]);
    return valid;
}

static void run_shifts(starmg_solver *solver, const starmg_solve_options *each,
                       const starmg_field *b, const starmg_shifts *s, starmg_solve_result *found)
{
    struct hierarchy *h = &solver->hierarchy;
    struct field x[STARMG_MAX_SHIFTS] = {0};
    ready_for(h, each->form, true);
    TEMPORARY struct field source = spinors_input(b, dirac_layout(&h->exact), DOUBLE);
    if (runtime_ok(source.rt))
        solve_shifts(h, each, s->count, &source, x, found);
    for (int k = 0; k < s->count; k++) {
        if (runtime_ok(source.rt))
            spinors_deliver(s->x[k], &x[k], ALL_SITES);
        field_release(&x[k]);
    }
}

starmg_status starmg_solver_solve_shifts(starmg_solver *solver, const starmg_solve_options *options,
                                         const starmg_field *b, const starmg_shifts *shifts,
                                         starmg_solve_result *result)
{
    if (!solver)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = solver->object.context;
    struct error *error = call_enter(context);
    starmg_shifts s;
    starmg_solve_options each[STARMG_MAX_SHIFTS] = {0};
    starmg_solve_result found = {0};
    if (result)
        struct_write(error, result, &found, sizeof found);
    if (read_shifts(solver, options, b, shifts, &s, each) && solver_mend(solver)) {
        run_shifts(solver, each, b, &s, &found);
        hand_over(context, each, &found, result);
        for (int k = 0; k < s.count; k++)
            require_convergence(error, &each[k],
                                (struct outcome_of){"shift", k, found.iterations[k],
                                                    found.true_residual[k],
                                                    found.tail_residual[k]});
        log_solve(solver, &found);
    }
    return call_leave(context);
}

/* ---- One cycle ---- */

starmg_status starmg_solver_precondition(starmg_solver *solver, unsigned form,
                                         const starmg_field *in, starmg_field *out)
{
    if (!solver)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = solver->object.context;
    struct error *error = call_enter(context);
    struct dirac *exact = &solver->hierarchy.exact;
    const bool valid = solver_require_multigrid(error, solver) &&
                       require_form(error, exact, form, SOLVE_FLAGS & ~STARMG_FORM_SQUARED) &&
                       check_spinors(solver, form, in, out);
    if (CALL_AGREE_ON(context, "the solver, the form or the fields", serial_of(solver), form,
                      serial_of(in), serial_of(out)) &&
        valid && solver_mend(solver)) {
        apply_ready(exact, form, false);
        TEMPORARY struct field source = spinors_input(in, dirac_layout(exact), DOUBLE);
        TEMPORARY struct field result = solve_by_one_cycle(&solver->hierarchy, form, &source);
        spinors_deliver(out, &result, ALL_SITES);
    }
    return call_leave(context);
}
