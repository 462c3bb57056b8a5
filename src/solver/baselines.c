#include "src/solver/baselines.h"

#include "graphs/copy.h"
#include "graphs/vector.h"
#include "src/solver/algebra.h"

static const double fall_between_updates = 0.1;

/* An iteration gives up, for its caller to start again from the best y so far, if its recurrence
 * has drifted from the truth MAX_DRIFTS times in a row, or if its residual has grown this much.
 * BiCGStab, which minimises nothing, also does once it has made headway and then none for GRACE
 * iterations plus PATIENCE times as many as that took, or if its first MAX_START make none. */
static const double divergence = 1e5, headway = 0.5;
enum { MAX_DRIFTS = 3, GRACE = 50, PATIENCE = 3, MAX_START = 1000 };

struct iterate {
    const struct system *exact;
    bool squared; /* the matrix is S S^+ */
    const struct field *source;
    struct field y, best;
    struct field change, r; /* in the inner precision: what is not yet in y, and the residual */
    double norm, peak;      /* of r: now, and the largest since it was replaced */
    double best_norm;
    int steps, best_step, drifts;
};

static struct field adjoint_times(struct system s, const struct field *in)
{
    s.dagger = !s.dagger;
    return system_apply(&s, in);
}

static struct field matrix_times(const struct iterate *it, const struct system *s,
                                 const struct field *in)
{
    TEMPORARY struct field between = it->squared ? adjoint_times(*s, in) : field_view(in);
    return system_apply(s, &between);
}

static struct iterate start(const struct system *exact, const struct system *inner, bool squared,
                            const struct field *source)
{
    const enum precision precision = arithmetic_of(dirac_precision(inner->op));
    const double norm = algebra_norm(source);
    const struct field zeros = algebra_zeros(source, DOUBLE);
    return (struct iterate){.exact = exact,
                            .squared = squared,
                            .source = source,
                            .y = zeros,
                            .best = field_share(&zeros),
                            .change = algebra_zeros(source, precision),
                            .r = copy_of(source, source->layout, precision),
                            .norm = norm,
                            .peak = norm,
                            .best_norm = norm};
}

static void take_in_change(struct iterate *it)
{
    struct field y = copy_of(&it->y, it->y.layout, DOUBLE);
    ALGEBRA(AXPY, .x = &it->change, .y = &y, .a.re = 1);
    field_move(&it->y, &y);
    vector_zero(&it->change);
}

static void keep_as_best(struct iterate *it)
{
    field_release(&it->best);
    it->best = field_share(&it->y);
    it->best_norm = it->norm;
    it->best_step = it->steps;
}

static void replace_residual(struct iterate *it, double target)
{
    take_in_change(it);
    TEMPORARY struct field y = it->squared ? adjoint_times(*it->exact, &it->y) : field_view(&it->y);
    TEMPORARY struct field r =
        system_combine(it->exact, 1, &y, (struct term){-1, &y}, (struct term){1, it->source});
    const double norm = algebra_norm(&r);
    struct field rounded = copy_or_share(&r, r.layout, it->r.precision);
    field_move(&it->r, &rounded);
    const bool has_drifted = norm > 2 * it->norm || (it->norm <= target && norm > target);
    it->drifts = has_drifted ? it->drifts + 1 : 0;
    it->norm = it->peak = norm;
    if (norm < headway * it->best_norm)
        keep_as_best(it);
}

static bool is_lost(const struct iterate *it)
{
    return it->drifts >= MAX_DRIFTS || it->norm > divergence * it->best_norm;
}

static bool has_stalled(const struct iterate *it)
{
    if (it->best_step == 0)
        return it->steps >= MAX_START;
    return it->steps - it->best_step > GRACE + (int64_t)PATIENCE * it->best_step;
}

/* Ends an iteration that left a residual of this square, and tells whether to do another. */
static bool advance(struct iterate *it, double norm2, struct progress *progress)
{
    it->steps++;
    it->norm = sqrt(norm2);
    it->peak = fmax(it->peak, it->norm);
    if (it->norm < fall_between_updates * it->peak || it->norm <= progress->target)
        replace_residual(it, progress->target);
    return isfinite(it->norm) && progress_step(progress, it->norm) && !is_lost(it);
}

static struct field finish(struct iterate *it)
{
    if (it->norm < it->best_norm) {
        take_in_change(it);
        keep_as_best(it);
    }
    field_release(&it->y);
    field_release(&it->change);
    field_release(&it->r);
    return it->best;
}

static dcomplex quotient(dcomplex a, dcomplex b)
{
    return d_mul(a, d_inverse(b));
}

/* The shadow residual is random, because a point source for one breaks down at once. */
struct field bicgstab(const struct system *exact, const struct system *inner,
                      const struct field *source, struct progress *progress)
{
    struct iterate it = start(exact, inner, false, source);
    TEMPORARY struct field p = copy_of(&it.r, it.r.layout, it.r.precision);
    TEMPORARY struct field shadow = field_like(&p, p.precision);
    vector_randomise(&shadow, UINT64_MAX);
    const double first_norm = it.norm;
    dcomplex rho = ALGEBRA(DOT, .x = &shadow, .y = &it.r).of[0];
    for (bool goes_on = progress_wants_more(progress, it.norm); goes_on;) {
        TEMPORARY struct field v = system_apply(inner, &p);
        const dcomplex alpha = quotient(rho, ALGEBRA(DOT, .x = &shadow, .y = &v).of[0]);
        ALGEBRA(AXPY, .x = &v, .y = &it.r, .a = d_scale(-1, alpha));
        TEMPORARY struct field t = system_apply(inner, &it.r);
        const struct outcome fit = ALGEBRA(DOT_NORM, .x = &t, .y = &it.r);
        const dcomplex omega = fit.of[1].re > 0 ? quotient(fit.of[0], fit.of[1]) : d_make(0, 0);
        const struct outcome next = ALGEBRA(BICGSTAB_STEP, .x = &p, .y = &it.r, .z = &it.change,
                                            .w = &t, .u = &shadow, .a = alpha, .b = omega);
        goes_on = advance(&it, next.of[1].re, progress) && !has_stalled(&it);
        const dcomplex beta = d_mul(quotient(next.of[0], rho), quotient(alpha, omega));
        ALGEBRA(AXPY, .x = &v, .y = &p, .a = d_scale(-1, omega));
        ALGEBRA(XPAY, .x = &it.r, .y = &p, .a = beta);
        rho = next.of[0];
    }
    progress->stalled = !(it.norm <= progress->target) && progress->iterations < progress->limit &&
                        it.drifts < MAX_DRIFTS;
    progress->rate = pow(it.best_norm / first_norm, 1.0 / it.steps);
    return finish(&it);
}

/* A replaced residual is not orthogonal to the earlier directions. The usual beta = |r'|^2 / |r|^2
 * then leaves CG crawling along the old one, for thousands of iterations near the floor that
 * rounding sets. So where successive residuals are far from orthogonal, beta is (r', r' - r) /
 * |r|^2 as in Polak and Ribiere's method, which vanishes when r stands still. */
struct field conjugate_gradients(const struct system *exact, const struct system *inner,
                                 const struct field *source, struct progress *progress)
{
    const bool hermitian = exact->op->family == STAGGERED_FAMILY && exact->splitting == EVEN_ODD;
    struct iterate it = start(exact, inner, !hermitian, source);
    TEMPORARY struct field p = copy_of(&it.r, it.r.layout, it.r.precision);
    for (bool goes_on = progress_wants_more(progress, it.norm); goes_on;) {
        TEMPORARY struct field v = matrix_times(&it, inner, &p);
        const double before = it.norm * it.norm;
        const double alpha = before / ALGEBRA(REAL_DOT, .x = &p, .y = &v).of[0].re;
        ALGEBRA(AXPY, .x = &p, .y = &it.change, .a.re = alpha);
        const struct outcome after = ALGEBRA(CG_STEP, .x = &v, .y = &it.r, .a.re = -alpha);
        goes_on = advance(&it, after.of[0].re, progress);
        const bool is_jammed = it.drifts > 0 || after.of[1].re < 0.5 * after.of[0].re;
        const double beta = (is_jammed ? fmax(after.of[1].re, 0) : it.norm * it.norm) / before;
        ALGEBRA(XPAY, .x = &it.r, .y = &p, .a.re = beta);
    }
    TEMPORARY struct field y = finish(&it);
    return hermitian ? field_share(&y) : adjoint_times(*exact, &y);
}
