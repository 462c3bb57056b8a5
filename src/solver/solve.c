/* Every form is solved through M or M^+. The asymmetric Schur form is the part of M that is left
 * for one parity when the source is zero on the other, and the symmetric one is A^-1 times that. */
#include "src/solver/solve.h"

#include "graphs/apply.h"
#include "graphs/copy.h"
#include "graphs/vector.h"
#include "src/solver/algebra.h"
#include "src/solver/baselines.h"
#include "src/solver/cycle.h"

/* The reductions that a pass may be asked for, and the one that counts as progress. */
static const double deepest = 1e-14, shallowest = 0.3, useful = 0.9;

/* A pass aims below the tolerance by a margin. Each lowers that by its own miss and by `caution`,
 * but by no more than `least_learning`: a larger miss has met rounding. */
static const double first_margin = 0.8, caution = 0.5, least_learning = 1e-2;

/* Below this, the squares that make up a source's residual would underflow. */
static const double smallest_source = 1e-130;

/* The largest |F| to expect, by which the error of solving with F grows in F^+ F. */
static const double operator_norm = 8;

enum { MAX_IDLE_PASSES = 3 };

_Static_assert(STARMG_MAX_VECTORS <= STARMG_MAX_SOURCES, "any batch can be solved");

struct run {
    const struct hierarchy *h;
    const starmg_solve_options *options;
    int sources;
    struct field b;
    double size[STARMG_MAX_SOURCES]; /* of each source */
    struct progress progress;
    struct effort effort;
};

/* ---- One pass ---- */

static struct field iterate(struct run *run, const struct system *s, const struct field *source)
{
    const struct hierarchy *h = run->h;
    const struct system inner = level_system(&h->level[0], s->dagger);
    if (h->options.method == STARMG_BICGSTAB)
        return bicgstab(s, &inner, source, &run->progress);
    if (h->options.method == STARMG_CG)
        return conjugate_gradients(s, &inner, source, &run->progress);
    const struct cycle cycle = {h, 0, s->dagger, &run->effort};
    return gcr(s, &inner, cycle_as_preconditioner(&cycle), h->options.krylov[0], source,
               algebra_norm(source), &run->progress);
}

/* The part of a solve that a pass is to do. */
struct stretch {
    double residual; /* relative, at its start */
    double reduction;
};

static struct field through_system(struct run *run, bool dagger, const struct field *b,
                                   struct stretch stretch)
{
    const struct system s = {&run->h->exact, run->h->level[0].splitting, dagger};
    TEMPORARY_REDUCTION struct reduction reduction = system_reduce(&s, b);
    const double size = algebra_norm(&reduction.scaled);
    run->progress.target = fmax(stretch.reduction, deepest) * size;
    run->progress.scale = stretch.residual / size;
    TEMPORARY struct field y = iterate(run, &s, &reduction.source);
    return system_expand(&s, &reduction, &y);
}

/* `in` on the sites of the form, and times A or A^+ if asked. */
static struct field on_sites_of(const struct run *run, unsigned form, bool times_a,
                                const struct field *in)
{
    if (!(form & SCHUR_FORMS))
        return field_share(in);
    const struct hop_terms terms = {.site_weight = times_a,
                                    .base_weight = !times_a,
                                    .dagger = form & STARMG_FORM_DAGGER,
                                    .sites = schur_parity(form)};
    const struct field out = field_like(in, DOUBLE);
    apply_hop(&run->h->exact, terms, in, in, NULL, &out);
    return out;
}

static struct field through_factor(struct run *run, unsigned form, const struct field *r,
                                   struct stretch stretch)
{
    const bool dagger = form & STARMG_FORM_DAGGER, symmetric = !(form & STARMG_FORM_ASYMMETRIC);
    TEMPORARY struct field b = on_sites_of(run, form, symmetric && !dagger, r);
    TEMPORARY struct field x = through_system(run, dagger, &b, stretch);
    return on_sites_of(run, form, symmetric && dagger, &x);
}

/* Near F^-1 r, for an r of norm 1. */
static struct field correction(struct run *run, const struct field *r, struct stretch stretch)
{
    const unsigned form = run->options->form;
    if (!(form & STARMG_FORM_NORMAL))
        return through_factor(run, form, r, stretch);
    /* The first factor leaves half of the iterations to the second. */
    const int limit = run->progress.limit;
    run->progress.limit -= (limit - run->progress.iterations) / 2;
    TEMPORARY struct field y = through_factor(run, form ^ STARMG_FORM_DAGGER, r, stretch);
    run->progress.limit = limit;
    const double growth = fmax(1, operator_norm * algebra_norm(&y));
    return through_factor(run, form, &y,
                          (struct stretch){stretch.residual * growth, stretch.reduction / growth});
}

/* ---- The passes ---- */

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
    vector_norms2(field, norms);
    for (int j = 0; j < field->shape.columns; j++)
        norms[j] = sqrt(norms[j]);
}

static struct estimate estimate_of(const struct run *run, struct field x)
{
    struct estimate e = {.x = x, .r = field_like(&x, DOUBLE)};
    apply_form(&run->h->exact, run->options->form, &x, &e.r);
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
    TEMPORARY struct field given = on_sites_of(run, run->options->form, false, guess);
    vector_axpby(take, &given, &x);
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

/* The open sources go through a pass as one vector, each relative to its own size. */
static struct estimate improved(struct run *run, const struct estimate *e, struct stretch stretch)
{
    struct axpby down[STARMG_MAX_SOURCES], up[STARMG_MAX_SOURCES];
    for (int j = 0; j < run->sources; j++) {
        const double unit = run->size[j] * stretch.residual;
        down[j] = (struct axpby){is_open(run, e, j) ? 1 / unit : 0, 0};
        up[j] = (struct axpby){1, unit};
    }
    TEMPORARY struct field r = algebra_zeros(&e->r, DOUBLE);
    vector_axpby(down, &e->r, &r);
    const struct field x = correction(run, &r, stretch);
    vector_axpby(up, &e->x, &x);
    return estimate_of(run, x);
}

/* A pass sees the residual of its own system, which may understate the true one. `margin` learns by
 * how much. A pass that makes things worse is undone. */
static void converge(struct run *run, struct estimate *e, int *iterations)
{
    double margin = first_margin, before = open_residual(run, e, e);
    for (int idle = 0; before > 0 && idle < MAX_IDLE_PASSES &&
                       run->progress.iterations < run->progress.limit && runtime_ok(run->b.rt);) {
        const int done = run->progress.iterations;
        const double reduction = margin * fmin(run->options->tolerance / before, shallowest);
        struct estimate next = improved(run, e, (struct stretch){before, reduction});
        const double achieved = open_residual(run, e, &next) / before;
        for (int j = 0; j < run->sources; j++)
            iterations[j] += is_open(run, e, j) ? run->progress.iterations - done : 0;
        idle = achieved < useful ? 0 : idle + 1;
        margin *= fmax(least_learning, fmin(1, caution * reduction / achieved));
        if (achieved < 1) {
            release_estimate(e);
            *e = next;
        } else {
            release_estimate(&next);
        }
        before = open_residual(run, e, e);
    }
}

static bool has_any_value(const struct field *b, int column)
{
    struct axpby magnify[STARMG_MAX_SOURCES] = {0};
    magnify[column].alpha = 1 / (smallest_source * smallest_source);
    TEMPORARY struct field magnified = algebra_zeros(b, DOUBLE);
    vector_axpby(magnify, b, &magnified);
    return vector_norm2(&magnified) != 0;
}

static void check_sizes(const struct run *run, const struct estimate *e)
{
    struct error *error = &run->b.rt->error;
    for (int j = 0; j < run->sources && runtime_ok(run->b.rt); j++) {
        if (!isfinite(run->size[j] + e->residual[j]))
            error_set(error, STARMG_ERROR_DATA,
                      "source %d or its guess is not finite, or too large to square; scale it down",
                      j);
        else if (run->size[j] < smallest_source && has_any_value(&run->b, j))
            error_set(error, STARMG_ERROR_DATA, "source %d is too small to square; scale it up", j);
    }
}

static void report(const struct run *run, const struct estimate *e, starmg_solve_result *result)
{
    result->sources = run->sources;
    memcpy(result->true_residual, e->residual, run->sources * sizeof *e->residual);
    result->seconds = run->effort.seconds[0];
    for (int l = 0; l < run->h->options.levels; l++) {
        result->level_seconds[l] = run->effort.seconds[l] - run->effort.seconds[l + 1];
        result->level_iterations[l] = l ? run->effort.iterations[l] : run->progress.iterations;
    }
}

struct field solve(const struct hierarchy *h, const starmg_solve_options *options,
                   const struct field *b, const struct field *guess, starmg_solve_result *result)
{
    const double start = MPI_Wtime();
    struct run run = {.h = h,
                      .options = options,
                      .sources = b->shape.columns,
                      .progress = {.limit = options->max_iterations,
                                   .label = &b->rt->label.iteration,
                                   .monitor = options->monitor,
                                   .monitor_user = options->monitor_user}};
    run.b = on_sites_of(&run, options->form, false, b);
    norms_of(&run.b, run.size);
    struct estimate e = first_estimate(&run, guess);
    check_sizes(&run, &e);
    converge(&run, &e, result->iterations);
    run.effort.seconds[0] = MPI_Wtime() - start;
    report(&run, &e, result);
    field_release(&e.r);
    field_release(&run.b);
    return e.x;
}
