/* The hopping term, and CG on one parity. The operator has no mass, so each mass is a shift of its
 * squared form. */
#include "src/hosts/quda/solve.h"

#include <math.h>

/* Wider batches gain no speed. */
enum { WIDEST_BATCH = 48 };

/* More than the largest eigenvalue of -D^2, for any usual links. */
static const double largest_eigenvalue = 32;

static starmg_sites sites_of(QudaParity parity)
{
    if (parity != QUDA_EVEN_PARITY && parity != QUDA_ODD_PARITY)
        host_stop("a parity is 0 or 1, not %d", (int)parity);
    return parity == QUDA_EVEN_PARITY ? STARMG_EVEN_SITES : STARMG_ODD_SITES;
}

static unsigned squared_form(QudaParity parity)
{
    return STARMG_FORM_SQUARED |
           (sites_of(parity) == STARMG_EVEN_SITES ? STARMG_FORM_SCHUR_EVEN : STARMG_FORM_SCHUR_ODD);
}

/* MILC itself reports a solve that has missed. */
static bool has_solution(starmg_status status)
{
    return status == STARMG_SUCCESS || status == STARMG_ERROR_NOT_CONVERGED;
}

static void accept(starmg_status status)
{
    host_call(has_solution(status) ? STARMG_SUCCESS : status);
}

/* ---- D ---- */

static starmg_status hop(struct link_set *set, void *data)
{
    starmg_field **fields = data;
    return starmg_operator_apply(set->op, 0, fields[0], fields[1]);
}

void solve_dslash(struct links links, QudaParity parity, void *source, void *result)
{
    host_require_open();
    starmg_field *fields[] = {host_vectors(sites_of(!parity), 1),
                              host_vectors(sites_of(parity), 1)};
    host_import(fields[0], links.precision, &source);
    host_call(links_run(links, hop, fields));
    host_export(fields[1], links.precision, &result);
    starmg_field_destroy(fields[0]);
    starmg_field_destroy(fields[1]);
}

/* ---- Solutions in single precision ---- */

static const double loosest = 0.99;

/* The share of a target to aim at, which leaves room for rounding the solution. */
static double aim_for(const struct request *request)
{
    return request->links.precision == 1 ? 0.7 : 1;
}

/* Rounds x as its export will, and finds the residuals that it then has. */
static starmg_solve_result rounded_outcome(starmg_solver *solver, starmg_solve_options options,
                                           const starmg_field *b, starmg_field *x)
{
    starmg_field_spec spec = {.size = sizeof spec};
    starmg_field *rounded;
    host_call(starmg_field_describe(x, &spec));
    spec.precision = STARMG_SINGLE;
    host_call(starmg_field_create(host.context, &spec, &rounded));
    host_call(starmg_field_copy(x, rounded));
    host_call(starmg_field_copy(rounded, x));
    starmg_field_destroy(rounded);
    starmg_solve_result result = {.size = sizeof result};
    options.use_guess = options.max_iterations = 1;
    options.tolerance = loosest;
    options.tail_tolerance = 1;
    accept(starmg_solver_solve(solver, &options, b, x, &result));
    return result;
}

/* ---- Batches ---- */

starmg_status solve_batch(starmg_solver *solver, struct batch *batch)
{
    starmg_solve_result *result = &batch->result;
    const starmg_status status =
        starmg_solver_solve(solver, &batch->options, batch->b, batch->x, result);
    if (batch->request.links.precision != 1 || !has_solution(status))
        return status;
    const int64_t iterations = result->level_iterations[0];
    *result = rounded_outcome(solver, batch->options, batch->b, batch->x);
    result->level_iterations[0] += iterations;
    return status;
}

starmg_solve_options solve_options(const struct request *request, struct target target)
{
    host_require_open();
    if (!(target.residual >= 0 && target.fermilab >= 0 && target.residual + target.fermilab > 0))
        host_stop("the target residuals are %g and %g; one must be positive, and neither negative",
                  target.residual, target.fermilab);
    return (starmg_solve_options){
        .size = sizeof(starmg_solve_options),
        .tolerance =
            target.residual > 0 ? fmin(aim_for(request) * target.residual, loosest) : loosest,
        .max_iterations = request->args.max_iter > 0 ? request->args.max_iter : 1,
        .tail_tolerance = aim_for(request) * target.fermilab,
        .criterion = target.fermilab > 0 ? STARMG_HEAVY_QUARK : STARMG_RESIDUAL};
}

void solve_in_batches(struct request request, starmg_sites sites, starmg_solve_options options,
                      link_job *job, void *data)
{
    const int precision = request.links.precision;
    *request.residual = *request.fermilab_residual = 0;
    *request.iterations = 0;
    for (int first = 0; first < request.count; first += WIDEST_BATCH) {
        const int width =
            request.count - first < WIDEST_BATCH ? request.count - first : WIDEST_BATCH;
        struct batch batch = {options,
                              host_vectors(sites, width),
                              host_vectors(sites, width),
                              {.size = sizeof batch.result},
                              request,
                              data};
        batch.request.solutions += first;
        host_import(batch.b, precision, request.sources + first);
        accept(links_run(request.links, job, &batch));
        host_export(batch.x, precision, batch.request.solutions);
        for (int j = 0; j < width; j++) {
            *request.residual = fmax(*request.residual, batch.result.true_residual[j]);
            *request.fermilab_residual =
                fmax(*request.fermilab_residual, batch.result.tail_residual[j]);
        }
        *request.iterations =
            (int)fmax(*request.iterations, (double)batch.result.level_iterations[0]);
        starmg_field_destroy(batch.b);
        starmg_field_destroy(batch.x);
    }
}

/* ---- One mass ---- */

/* Below this mass, the rounding of links to half precision would swamp the lowest eigenvalues. */
static const double least_mass_in_half = 1e-4;

/* Half precision costs iterations, and makes them faster only where GPUs have many sites to read.
 */
static bool gains_from_half(void)
{
    const double least_sites = 16 * 16 * 16 * 16;
    return host.has_gpus &&
           (double)host.dims[0] * host.dims[1] * host.dims[2] * host.dims[3] >= least_sites;
}

static starmg_inner_precision inner_precision(int mixed_precision, double shift)
{
    return mixed_precision == 0 ? STARMG_INNER_DOUBLE
           : mixed_precision > 1 && gains_from_half() && sqrt(shift) >= 2 * least_mass_in_half
               ? STARMG_INNER_HALF
               : STARMG_INNER_SINGLE;
}

static starmg_solver *cg_of(struct link_set *set, starmg_inner_precision precision)
{
    const starmg_solver_options options = {sizeof options, STARMG_CG, .inner_precision = precision};
    if (!set->cg[precision]) {
        host_call(starmg_solver_create(set->op, &options, &set->cg[precision]));
        host_call(starmg_solver_deflate(set->cg[precision], set->modes));
    }
    return set->cg[precision];
}

static void load_modes(struct link_set *set, const char *path)
{
    starmg_modes_info info = {.size = sizeof info};
    if (starmg_modes_load(set->op, path, &set->modes) != STARMG_SUCCESS) {
        host_warn("eigenvectors are computed, not read: %s", starmg_context_message(host.context));
        return;
    }
    host_call(starmg_modes_describe(set->modes, &info, NULL, NULL));
    if (info.count < set->wanted_modes)
        host_warn("%s has %d eigenvectors, so CG is deflated by those and not by %d", path,
                  info.count, set->wanted_modes);
}

/* Eigenvectors only save time, so the run goes on without those that cannot be had. */
static void find_modes(struct link_set *set, const QudaEigensolverArgs_t *wanted)
{
    const bool is_double = wanted->prec_eigensolver == QUDA_DOUBLE_PRECISION;
    const starmg_modes_options options = {
        .size = sizeof options,
        .count = wanted->n_ev_deflate,
        .precision = is_double ? STARMG_DOUBLE : STARMG_SINGLE,
        .tolerance = fmin(fmax(wanted->tol / largest_eigenvalue, is_double ? 1e-13 : 2e-6), 1e-4)};
    links_drop_modes(set);
    set->wanted_modes = wanted->n_ev_deflate;
    if (*wanted->vec_infile)
        load_modes(set, wanted->vec_infile);
    if (!set->modes && starmg_modes_create(set->op, &options, &set->modes) != STARMG_SUCCESS)
        host_warn("CG is not deflated: %s", starmg_context_message(host.context));
    if (set->modes && *wanted->vec_outfile &&
        starmg_modes_save(set->modes, wanted->vec_outfile) != STARMG_SUCCESS)
        host_warn("the eigenvectors are not saved: %s", starmg_context_message(host.context));
    for (int k = 0; k <= STARMG_INNER_DOUBLE; k++)
        if (set->cg[k])
            host_call(starmg_solver_deflate(set->cg[k], set->modes));
}

static starmg_status solve_by_cg(struct link_set *set, void *data)
{
    struct batch *batch = data;
    const QudaEigensolverArgs_t *modes = batch->data;
    if (modes->n_ev_deflate > set->wanted_modes)
        find_modes(set, modes);
    host_import(batch->x, batch->request.links.precision, batch->request.solutions);
    return solve_batch(
        cg_of(set, inner_precision(batch->request.args.mixed_precision, batch->options.shift)),
        batch);
}

void solve_one_mass(struct request request, double mass, struct target target,
                    const QudaEigensolverArgs_t *modes)
{
    starmg_solve_options options = solve_options(&request, target);
    options.form = squared_form(request.args.evenodd);
    options.shift = 4 * mass * mass;
    options.use_guess = 1;
    solve_in_batches(request, sites_of(request.args.evenodd), options, solve_by_cg, (void *)modes);
}

/* ---- Many masses ---- */

/* Below this tolerance, refining each shift after a run in single precision costs more than a run
 * in double. */
static const double least_in_single = 1e-5;

struct shifted {
    starmg_solve_options options;
    starmg_inner_precision precision;
    starmg_field *b, *x[STARMG_MAX_SHIFTS];
    starmg_shifts shifts;
    starmg_solve_result result;
    bool is_for_floats;
};

static starmg_status solve_all_shifts(struct link_set *set, void *data)
{
    struct shifted *s = data;
    starmg_solver *solver = cg_of(set, s->precision);
    const starmg_status status =
        starmg_solver_solve_shifts(solver, &s->options, s->b, &s->shifts, &s->result);
    for (int k = 0; k < s->shifts.count && s->is_for_floats && has_solution(status); k++) {
        starmg_solve_options one = s->options;
        one.shift = s->shifts.shifts[k];
        const starmg_solve_result rounded = rounded_outcome(solver, one, s->b, s->x[k]);
        s->result.true_residual[k] = rounded.true_residual[0];
        s->result.tail_residual[k] = rounded.tail_residual[0];
    }
    return status;
}

void solve_shifts(struct request request, const double *shifts, const double *targets,
                  const double *fermilab_targets)
{
    const starmg_sites sites = sites_of(request.args.evenodd);
    struct target first = {targets[0], 0};
    bool needs_double = request.args.mixed_precision == 0;
    for (int k = 0; k < request.count; k++) {
        needs_double |= (targets[k] > 0 ? targets[k] : targets[0]) < least_in_single;
        if (fermilab_targets && fermilab_targets[k] > 0)
            first.fermilab = fmin(first.fermilab > 0 ? first.fermilab : 1, fermilab_targets[k]);
    }
    struct shifted s = {solve_options(&request, first),
                        needs_double ? STARMG_INNER_DOUBLE : STARMG_INNER_SINGLE,
                        .b = host_vectors(sites, 1), .is_for_floats = request.links.precision == 1};
    s.options.form = squared_form(request.args.evenodd);
    host_import(s.b, request.links.precision, request.sources);
    *request.iterations = 0;
    for (int done = 0; done < request.count; done += s.shifts.count) {
        double tolerances[STARMG_MAX_SHIFTS];
        s.shifts =
            (starmg_shifts){sizeof s.shifts, (int)fmin(request.count - done, STARMG_MAX_SHIFTS),
                            shifts + done, tolerances, s.x};
        s.result.size = sizeof s.result;
        for (int k = 0; k < s.shifts.count; k++) {
            s.x[k] = host_vectors(sites, 1);
            tolerances[k] = fmin(aim_for(&request) * targets[done + k], 0.5);
        }
        accept(links_run(request.links, solve_all_shifts, &s));
        for (int k = 0; k < s.shifts.count; k++) {
            host_export(s.x[k], request.links.precision, request.solutions + done + k);
            starmg_field_destroy(s.x[k]);
            request.residual[done + k] = s.result.true_residual[k];
            request.fermilab_residual[done + k] = s.result.tail_residual[k];
        }
        *request.iterations += (int)s.result.level_iterations[0];
    }
    starmg_field_destroy(s.b);
}
