/* BiCGStab. Its shadow residual is random, because the usual choice, the source, breaks down at
 * once on a point source. */
#include "codelets/chain.h"
#include "graphs/algebra.h"
#include "graphs/copy.h"
#include "src/solver/krylov/recurrence.h"

/* BiCGStab minimises nothing, so it may wander for ever. It has stalled if its first MAX_START
 * iterations find no better y, or if it finds none for GRACE iterations plus PATIENCE times as many
 * as the last one took. */
enum { MAX_START = 1000, GRACE = 50, PATIENCE = 3 };

static bool has_stalled(const struct recurrence *it)
{
    if (it->best_step == 0)
        return it->steps >= MAX_START;
    return it->steps - it->best_step > GRACE + (int64_t)PATIENCE * it->best_step;
}

/* A burst puts off a reliable update, which BiCGStab bears less well than CG. */
enum { LONGEST_BICGSTAB_BURST = 4 };

struct vectors {
    struct field p, shadow;
};

/* The results of an iteration: (shadow, v) for v = L p; (t, s) and |t|^2 for t = L s; and the next
 * rho = (shadow, r) with |r|^2. */
enum { SIGMA, FIT, NEXT, SUMS_PER_STEP };

/* Submits an iteration, whose tasks find their coefficients themselves, up to the next direction
 * p = r + beta (p - omega v). */
static void submit_step(const struct linop *l, struct recurrence *it, const struct vectors *s,
                        struct factor rho, starpu_data_handle_t *sums)
{
    const struct field *r = &it->now.r;
    TEMPORARY struct field v = linop_apply(l, &s->p);
    sums[SIGMA] = ALGEBRA_SUBMIT(DOT, {&s->shadow, &v});
    const struct factor alpha = {rho.constant, rho.times, .over = sums[SIGMA]};
    ALGEBRA_SUBMIT(AXPY, {&v, r}, {d_scale(-1, alpha.constant), alpha.times, .over = alpha.over});
    TEMPORARY struct field t = linop_apply(l, r);
    sums[FIT] = ALGEBRA_SUBMIT(DOT_NORM, {&t, r});
    const struct factor omega = {{1, 0}, sums[FIT], sums[FIT], .over_at = 1};
    sums[NEXT] =
        ALGEBRA_SUBMIT(BICGSTAB_STEP, {&s->p, r, &it->change, &t, &s->shadow}, alpha, omega);
    /* beta omega is the next rho over sigma. */
    ALGEBRA_SUBMIT(XPAYPBZ, {r, &v, &s->p}, {{-1, 0}, sums[NEXT], .over = sums[SIGMA]},
                   {{-1, 0}, sums[FIT], sums[FIT], .times_at = 1}, .b_times_a = true);
}

/* Runs so many iterations and waits once. Gives the square of each one's residual, and returns the
 * next rho. */
static dcomplex iterate(const struct linop *l, struct recurrence *it, const struct vectors *s,
                        dcomplex rho, int count, double *norms2)
{
    starpu_data_handle_t sums[LONGEST_BICGSTAB_BURST][SUMS_PER_STEP];
    struct outcome read[LONGEST_BICGSTAB_BURST][SUMS_PER_STEP];
    struct chain chain;
    chain_open(&chain, &s->p);
    for (int k = 0; k < count; k++)
        submit_step(l, it, s,
                    k ? (struct factor){{1, 0}, .times = sums[k - 1][NEXT]}
                      : (struct factor){.constant = rho},
                    sums[k]);
    algebra_read(s->p.rt, (starpu_data_handle_t *)sums, count * SUMS_PER_STEP,
                 (struct outcome *)read);
    chain_close(&chain);
    for (int k = 0; k < count; k++)
        norms2[k] = read[k][NEXT].of[1].re;
    return read[count - 1][NEXT].of[0];
}

struct field bicgstab(const struct krylov_problem *problem, const struct field *source,
                      struct progress *progress)
{
    struct recurrence it = recurrence_start(problem, source);
    const struct field *r = &it.now.r;
    struct vectors s = {
        .p = copy_of(r, r->layout, r->precision),
        .shadow = space_random_vectors(&problem->sloppy->space, r->shape.columns, UINT64_MAX)};

    dcomplex rho = ALGEBRA(DOT, .x = &s.shadow, .y = r).of[0];
    for (bool goes_on = progress_wants_more(progress, it.now.norm); goes_on;) {
        double norms2[LONGEST_BICGSTAB_BURST] = {0};
        const int count = recurrence_burst(&it, LONGEST_BICGSTAB_BURST, progress);
        rho = iterate(problem->sloppy, &it, &s, rho, count, norms2);
        const bool stands_still = sqrt(norms2[count - 1]) == it.now.norm; /* as on a zero mode */
        for (int k = 0; k < count - 1; k++)
            recurrence_count(&it, norms2[k], progress);
        goes_on = recurrence_advance(&it, norms2[count - 1], progress) && !stands_still &&
                  !has_stalled(&it);
    }
    field_release(&s.p);
    field_release(&s.shadow);
    progress->stalled = !(it.now.norm <= progress->target) &&
                        progress->iterations < progress->limit && !recurrence_has_met_rounding(&it);
    progress->rate = pow(it.best_norm / it.first_norm, 1.0 / it.steps);
    return recurrence_finish(&it);
}

/* p, the shadow residual, v and t. */
double bicgstab_workspace(const struct krylov_problem *problem, int columns)
{
    return recurrence_workspace(problem, 4, columns);
}
