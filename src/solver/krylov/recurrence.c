#include "src/solver/krylov/recurrence.h"

#include "graphs/algebra.h"
#include "graphs/copy.h"

static const double fall_between_updates = 0.1;

/* A y is the new best if it leaves this share of the best residual. One that leaves `divergence`
 * times that has diverged. */
static const double headway = 0.5, divergence = 1e5;

enum { MAX_DRIFTS = 3, STEPS_PER_UNCHECKED = 12 };

/* Rounding and inexact vectors keep bringing the low modes back, so this precedes every second
 * reliable update. More often saves no iteration. */
static void deflate(const struct linop *deflation, const struct field *r, const struct field *y)
{
    TEMPORARY struct field low = linop_apply(deflation, r);
    ALGEBRA(AXPY, .x = &low, .y = y, .a.re = 1);
}

struct recurrence recurrence_start(const struct krylov_problem *problem, const struct field *source)
{
    const enum precision precision = problem->sloppy->space.vectors;
    struct iterate now = iterate_from_zero(problem->exact, source, algebra_norm(source), precision);
    if (problem->deflation) {
        deflate(problem->deflation, source, &now.y);
        reliable_update(&now, precision);
    }
    return (struct recurrence){.now = now,
                               .deflation = problem->deflation,
                               .change = algebra_zeros(source, arithmetic_of(precision)),
                               .best = field_share(&now.y),
                               .best_norm = now.norm,
                               .first_norm = now.norm};
}

/* The sum goes to a new field, since `best` may share the old one. */
static void take_in_change(struct recurrence *it)
{
    struct field y = copy_of(&it->now.y, it->now.y.layout, it->now.y.precision);
    ALGEBRA(AXPY, .x = &it->change, .y = &y, .a.re = 1);
    field_move(&it->now.y, &y);
    algebra_zero(&it->change);
}

static void keep_as_best(struct recurrence *it)
{
    field_release(&it->best);
    it->best = field_share(&it->now.y);
    it->best_norm = it->now.norm;
    it->best_step = it->steps;
}

/* A recurrence that claims to have converged, but has not, has drifted too. */
static void replace_residual(struct recurrence *it, double target)
{
    const bool claims_convergence = it->now.norm <= target;
    take_in_change(it);
    if (it->deflation && !claims_convergence && ++it->updates % 2 == 0) {
        TEMPORARY struct field r = linop_residual(it->now.exact, it->now.source, &it->now.y);
        deflate(it->deflation, &r, &it->now.y);
    }
    const bool has_drifted = reliable_update(&it->now, it->now.r.precision) ||
                             (claims_convergence && it->now.norm > target);
    it->drifts = has_drifted ? it->drifts + 1 : 0;
    if (it->now.norm < headway * it->best_norm)
        keep_as_best(it);
}

bool recurrence_has_met_rounding(const struct recurrence *it)
{
    return it->drifts >= MAX_DRIFTS;
}

int recurrence_burst(const struct recurrence *it, int longest, const struct progress *progress)
{
    const double remaining =
        it->steps * log(it->now.norm / progress->target) / log(it->first_norm / it->now.norm);
    const double length = fmin(min_int(1 + it->steps / STEPS_PER_UNCHECKED, longest),
                               remaining > 0 ? 1 + remaining / 2 : longest);
    return min_int((int)length, progress->limit - progress->iterations);
}

void recurrence_count(struct recurrence *it, double norm2, struct progress *progress)
{
    it->steps++;
    iterate_record(&it->now, sqrt(norm2));
    if (isfinite(norm2))
        progress_step(progress, it->now.norm);
}

bool recurrence_advance(struct recurrence *it, double norm2, struct progress *progress)
{
    it->steps++;
    iterate_record(&it->now, sqrt(norm2));
    const bool is_due = reliable_update_is_due(&it->now, fall_between_updates) && !it->updates_last;
    if (is_due || it->now.norm <= progress->target)
        replace_residual(it, progress->target);
    return isfinite(it->now.norm) && progress_step(progress, it->now.norm) &&
           !recurrence_has_met_rounding(it) && it->now.norm <= divergence * it->best_norm;
}

struct field recurrence_finish(struct recurrence *it)
{
    if (it->now.norm < it->best_norm) {
        take_in_change(it);
        keep_as_best(it);
    }
    field_release(&it->now.y);
    field_release(&it->now.r);
    field_release(&it->change);
    return it->best;
}

/* y and the best y; r and the change. */
double recurrence_workspace(const struct krylov_problem *problem, int vectors, int columns)
{
    struct space change = problem->sloppy->space;
    change.vectors = arithmetic_of(change.vectors);
    return 2 * space_bytes(&problem->exact->space, columns) + space_bytes(&change, columns) +
           (1 + vectors) * space_bytes(&problem->sloppy->space, columns) +
           reliable_update_workspace(problem->exact, columns);
}
