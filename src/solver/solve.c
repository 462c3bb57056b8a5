#include "src/solver/solve.h"

#include "codelets/chain.h"
#include "graphs/algebra.h"
#include "graphs/copy.h"
#include "src/solver/pass.h"
#include "src/solver/systems/positive.h"
#include "src/solver/tails.h"

/* The least that a pass is asked to reduce the residual by, and what counts as progress. */
static const double shallowest = 0.3, useful = 0.9;

/* A pass aims below the tolerance by a margin. If it misses, the margin is tightened by the factor
 * of the miss and by `caution`. That step is limited, since a larger miss comes from rounding. */
static const double first_margin = 0.8, caution = 0.5, most_tightening = 1e-2;

/* A direct pass sees the true residual, so the first needs hardly any margin. */
static const double exact_margin = 0.98;

/* Below this, the squares that make up a source's residual would underflow. */
static const double smallest_source = 1e-130;

enum { MAX_IDLE_PASSES = 3 };

/* Near the floor, F is applied to so many parts of x. See image_by_parts. */
enum { CAREFUL_PARTS = 32 };

_Static_assert(STARMG_MAX_VECTORS <= STARMG_MAX_SOURCES, "any batch can be solved");

struct run {
    struct passes passes;
    const starmg_solve_options *options;
    int sources;
    struct field b;
    double size[STARMG_MAX_SOURCES]; /* of each source */
    double margin;
    bool is_near_floor;
    int *iterations; /* of each source */
};

struct estimate {
    struct field x, r;
    double residual[STARMG_MAX_SOURCES]; /* relative */
};

static void release_estimate(struct estimate *e)
{
    field_release(&e->x);
    field_release(&e->r);
}

static void norms_of(const struct field *field, double *norms)
{
    algebra_column_norms2(field, norms);
    for (int j = 0; j < field->shape.columns; j++)
        norms[j] = sqrt(norms[j]);
}

/* A new field: F x. Here the fields of a Schur form have all sites too, with zeros on the others.
 * It releases x. */
static struct field image_of(const struct run *run, struct field x)
{
    const unsigned form = run->options->form;
    const struct positive_system f =
        positive_system_of(&run->passes.h->exact, form, run->options->shift);
    TEMPORARY struct field in = positive_selected(form, &x);
    field_release(&x);
    TEMPORARY struct field image = linop_apply(&f.linop, &in);
    return positive_extended(form, &image);
}

/* A new field: the share of x that is left when so many of its parts remain. The shares are uneven,
 * so that the parts have unrelated digits. */
static struct field rest_of(const struct field *x, int parts)
{
    const struct field rest = copy_of(x, x->layout, DOUBLE);
    if (parts < CAREFUL_PARTS)
        ALGEBRA(SCALE, .x = &rest, .a.re = (parts + 0.3 * fmod(0.618 * parts, 1)) / CAREFUL_PARTS);
    return rest;
}

/* F x with less rounding. Near the critical mass x is far larger than F x, and the errors of
 * applying F to it are several times what rounding x itself leaves. The errors of parts that add up
 * to x are independent, so they largely cancel. A part is the difference of two numbers within a
 * factor of two, which is exact. */
static struct field image_by_parts(const struct run *run, const struct field *x)
{
    const struct field sum = algebra_zeros(x, DOUBLE);
    for (int left = CAREFUL_PARTS; left > 0; left--) {
        struct field part = rest_of(x, left), later = rest_of(x, left - 1);
        ALGEBRA(AXPY, .x = &later, .y = &part, .a.re = -1);
        field_release(&later);
        TEMPORARY struct field image = image_of(run, part);
        ALGEBRA(AXPY, .x = &image, .y = &sum, .a.re = 1);
    }
    return sum;
}

static struct estimate estimate_of(const struct run *run, struct field x)
{
    struct estimate e = {
        .x = x, .r = run->is_near_floor ? image_by_parts(run, &x) : image_of(run, field_share(&x))};
    ALGEBRA(XPAY, .x = &run->b, .y = &e.r, .a.re = -1);
    norms_of(&e.r, e.residual);
    for (int j = 0; j < run->sources; j++)
        e.residual[j] /= run->size[j] > 0 ? run->size[j] : 1;
    return e;
}

/* A source of zeros has the solution zero, whatever was guessed. */
static struct estimate first_estimate(const struct run *run, const struct field *guess)
{
    const struct field x = algebra_zeros(&run->b, DOUBLE);
    struct axpby take[STARMG_MAX_SOURCES];
    struct estimate e = {.x = x};
    for (int j = 0; j < run->sources; j++) {
        e.residual[j] = run->size[j] > 0;
        take[j] = (struct axpby){e.residual[j], 0};
    }
    if (!guess) {
        e.r = field_share(&run->b);
        return e;
    }
    TEMPORARY struct field given = pass_on_solved_sites(&run->passes, guess);
    algebra_column_axpby(take, &given, &x);
    return estimate_of(run, x);
}

static bool is_open(const struct run *run, const struct estimate *e, int j)
{
    return !(e->residual[j] <= run->options->tolerance);
}

/* The norm of the relative residuals in `e`, over the sources that are open in `at`. */
static double open_residual(const struct run *run, const struct estimate *at,
                            const struct estimate *e)
{
    double sum = 0;
    for (int j = 0; j < run->sources; j++)
        sum += is_open(run, at, j) ? e->residual[j] * e->residual[j] : 0;
    return sqrt(sum);
}

static bool may_iterate(const struct run *run)
{
    return run->passes.progress.iterations < run->passes.progress.limit &&
           !run->passes.progress.is_cancelled && runtime_ok(run->b.rt);
}

/* The sources go through a pass as one vector of norm 1. Column j enters it as `weights[j]` times
 * that of `r`, or not at all if that is zero, and its correction is multiplied by `units[j]`. To
 * leave the pass their memory, it releases `r` and the residual of `e`. */
static struct estimate improved(struct run *run, struct estimate *e, struct field *r,
                                const double *weights, const double *units, struct goal goal)
{
    struct axpby down[STARMG_MAX_SOURCES], up[STARMG_MAX_SOURCES];
    const int sources = run->sources;
    for (int j = 0; j < sources; j++) {
        down[j] = (struct axpby){weights[j], 0};
        up[j] = (struct axpby){1, units[j]};
    }
    const int done = run->passes.progress.iterations;
    struct field weighted = algebra_zeros(r, DOUBLE);
    algebra_column_axpby(down, r, &weighted);
    field_release(r);
    field_release(&e->r);
    const struct field x = pass_correction(&run->passes, &weighted, goal);
    algebra_column_axpby(up, &e->x, &x);
    for (int j = 0; j < sources; j++)
        run->iterations[j] += weights[j] != 0 ? run->passes.progress.iterations - done : 0;
    return estimate_of(run, x);
}

static void adopt_if(bool is_better, const struct run *run, struct estimate *e,
                     struct estimate *next)
{
    release_estimate(is_better ? e : next);
    *e = is_better ? *next : estimate_of(run, e->x);
}

/* Brings |r| / |b| down to the tolerance, and tells whether it has. A pass sees the residual of its
 * own system, which may understate the true one; the margin learns by how much. A pass that makes
 * things worse is undone. */
static bool converge(struct run *run, struct estimate *e)
{
    double before = open_residual(run, e, e);
    bool is_exact = pass_is_direct(run->passes.h, run->options->form, run->options->shift);
    for (int idle = 0; before > 0 && idle < MAX_IDLE_PASSES && may_iterate(run);) {
        double weights[STARMG_MAX_SOURCES], units[STARMG_MAX_SOURCES];
        for (int j = 0; j < run->sources; j++) {
            units[j] = run->size[j] * before;
            weights[j] = is_open(run, e, j) ? 1 / units[j] : 0;
        }
        const double needed = run->options->tolerance / before;
        const double reduction =
            is_exact ? exact_margin * needed : run->margin * fmin(needed, shallowest);
        is_exact = false;
        struct estimate next =
            improved(run, e, &e->r, weights, units, (struct goal){before, reduction});
        const double achieved = open_residual(run, e, &next) / before;
        idle = achieved < useful ? 0 : idle + 1;
        if (!run->passes.fell_short && open_residual(run, &next, &next) != 0)
            run->margin *= fmax(most_tightening, fmin(1, caution * reduction / achieved));
        adopt_if(achieved < 1, run, e, &next);
        if (achieved > shallowest && !run->passes.fell_short && !run->is_near_floor &&
            open_residual(run, e, e) > 0) {
            run->is_near_floor = true;
            run->margin = first_margin;
            field_release(&e->r);
            *e = estimate_of(run, e->x);
        }
        before = open_residual(run, e, e);
    }
    return before == 0;
}

/* A shift adds to the site term. It counts for more in a Schur form that divides by that term. */
static struct solve_fields fields_of(const struct run *run, const struct estimate *e)
{
    const struct dirac *op = &run->passes.h->exact;
    const double site = fabs(op->scalar) + run->options->shift * fmax(1, op->scalar * op->scalar),
                 hopping = site > 0 ? fabs(op->kappa) / site : INFINITY;
    return (struct solve_fields){&run->b, &e->x, &e->r, hopping};
}

static bool tails_are_open(const struct run *run, const double *tails)
{
    bool any = false;
    for (int j = 0; j < run->sources; j++)
        any |= tails[j] > run->options->tail_tolerance;
    return any && tails_matter(run->options);
}

/* One pass on the part of the residual that is too large for the tails. Each source is weighted by
 * the factor by which it misses their tolerance. Returns the norm of those parts before the pass,
 * each relative to its source. */
static double refine_tails(struct run *run, struct estimate *e, const double *tails)
{
    const double tolerance = run->options->tail_tolerance;
    double weights[STARMG_MAX_SOURCES], units[STARMG_MAX_SOURCES], miss = 0, residual = 0;
    struct field r = tail_unconverged(run->options, fields_of(run, e), units);
    for (int j = 0; j < run->sources; j++) {
        /* Where r is as large as x, the computed x is noise, and overstates the true one. */
        weights[j] = tails[j] > tolerance ? fmin(tails[j], 1) / tolerance : 0;
        miss = hypot(miss, weights[j]);
        residual = hypot(residual, weights[j] > 0 ? units[j] / run->size[j] : 0);
    }
    for (int j = 0; j < run->sources; j++) {
        weights[j] /= miss;
        units[j] = weights[j] > 0 ? units[j] / weights[j] : 0;
    }
    const struct goal goal = {residual, run->margin * caution * fmin(1 / miss, shallowest)};
    struct estimate next = improved(run, e, &r, weights, units, goal);
    adopt_if(isfinite(open_residual(run, &next, &next)), run, e, &next);
    return residual;
}

/* Leaves each source's tail residual in `tails`. */
static void converge_with_tails(struct run *run, struct estimate *e, double *tails)
{
    double least = INFINITY;
    for (int idle = 0;;) {
        const bool converged = converge(run, e);
        tail_residuals(run->options, fields_of(run, e), tails);
        if (!converged || !tails_are_open(run, tails) || idle == MAX_IDLE_PASSES ||
            !may_iterate(run))
            return;
        const double residual = refine_tails(run, e, tails);
        idle = residual < useful * least ? 0 : idle + 1;
        run->margin *= idle ? shallowest : 1;
        least = fmin(least, residual);
    }
}

static bool has_any_value(const struct field *b, int column)
{
    struct axpby magnify[STARMG_MAX_SOURCES] = {0};
    magnify[column].alpha = 1 / (smallest_source * smallest_source);
    TEMPORARY struct field magnified = algebra_zeros(b, DOUBLE);
    algebra_column_axpby(magnify, b, &magnified);
    return algebra_norm2(&magnified) != 0;
}

static void check_sizes(const struct run *run, const struct estimate *e, int first)
{
    struct error *error = &run->b.rt->error;
    for (int j = 0; j < run->sources && runtime_ok(run->b.rt); j++) {
        if (!isfinite(run->size[j] + e->residual[j]))
            error_set(error, STARMG_ERROR_DATA,
                      "source %d or its guess is not finite, or too large to square; scale it down",
                      first + j);
        else if (run->size[j] < smallest_source && has_any_value(&run->b, j))
            error_set(error, STARMG_ERROR_DATA, "source %d is too small to square; scale it up",
                      first + j);
    }
}

static void report(const struct run *run, const struct estimate *e, starmg_solve_result *result)
{
    result->sources = run->sources;
    memcpy(result->true_residual, e->residual, run->sources * sizeof *e->residual);
    result->fallback_iterations = run->passes.fallback.iterations;
    result->seconds = run->passes.effort.seconds[0];
    for (int l = 0; l < run->passes.h->options.levels; l++) {
        result->level_seconds[l] =
            run->passes.effort.seconds[l] - run->passes.effort.seconds[l + 1];
        result->level_iterations[l] =
            l ? run->passes.effort.iterations[l] : run->passes.progress.iterations;
    }
}

/* The source on the sites of a Schur form, and x. Checking a new x takes that, its residual, and
 * three more to apply the longest form. */
double solve_workspace(const struct hierarchy *h, int sources)
{
    const struct system s = system_of(&jacobi_splitting, &h->exact, 0);
    const double whole = space_bytes(&s.linop.space, sources);
    return 2 * whole + fmax(pass_workspace(h, sources), 5 * whole);
}

/* Each column enters the cycle at norm 1, since its precision has a small range. */
struct field solve_by_one_cycle(const struct hierarchy *h, unsigned form, const struct field *b)
{
    struct run run = {.passes = {.h = h, .form = form, .is_one_cycle = true},
                      .sources = b->shape.columns};
    struct axpby down[STARMG_MAX_SOURCES], up[STARMG_MAX_SOURCES];
    run.b = pass_on_solved_sites(&run.passes, b);
    norms_of(&run.b, run.size);
    check_sizes(&run, &(struct estimate){0}, 0);
    for (int j = 0; j < run.sources; j++) {
        down[j] = (struct axpby){run.size[j] > 0 ? 1 / run.size[j] : 0, 0};
        up[j] = (struct axpby){0, run.size[j]};
    }
    struct field scaled = algebra_zeros(b, DOUBLE);
    algebra_column_axpby(down, &run.b, &scaled);
    field_release(&run.b);
    struct chain chain;
    chain_open_mixed(&chain, b);
    const struct field x = pass_correction(&run.passes, &scaled, (struct goal){1, 1});
    chain_close(&chain);
    algebra_column_axpby(up, &x, &x);
    return x;
}

struct field solve(const struct hierarchy *h, const starmg_solve_options *options,
                   const struct field *b, const struct field *guess, int first,
                   starmg_solve_result *result)
{
    const double start = MPI_Wtime();
    const struct progress progress = progress_of(b->rt, options);
    struct run run = {
        .passes = {.h = h, .form = options->form, .shift = options->shift, .progress = progress},
        .options = options,
        .sources = b->shape.columns,
        .margin = first_margin,
        .iterations = result->iterations};
    struct chain chain;
    chain_open_mixed(&chain, b);
    run.b = pass_on_solved_sites(&run.passes, b);
    norms_of(&run.b, run.size);
    struct estimate e = first_estimate(&run, guess);
    check_sizes(&run, &e, first);
    converge_with_tails(&run, &e, result->tail_residual);
    chain_close(&chain);
    run.passes.effort.seconds[0] = MPI_Wtime() - start;
    report(&run, &e, result);
    field_release(&e.r);
    field_release(&run.b);
    return e.x;
}
