/* Conjugate gradients.
 *
 * A replaced residual is not orthogonal to the earlier directions. Near the floor that rounding
 * sets, the usual beta = |r'|^2 / |r|^2 then leaves CG crawling along the old direction for
 * thousands of iterations. So where successive residuals are far from orthogonal, beta is (r', r' -
 * r) / |r|^2 as in Polak and Ribiere's method, which vanishes when r stands still. */
#include "codelets/chain.h"
#include "graphs/algebra.h"
#include "graphs/copy.h"
#include "src/solver/krylov/recurrence.h"

/* An iteration has two results. Followers keep every residual, and so take shorter bursts. */
enum { LONGEST_CG_BURST = MOST_COLLECTED / 2 };
_Static_assert((int)LONGEST_BURST <= LONGEST_CG_BURST, "the arrays below hold either");

/* What an iteration leaves for the host. */
struct iteration {
    double pv;                   /* (p, L p) */
    double after, polak_ribiere; /* |r'|^2, and last in a burst (r', r' - r) */
};

/* r' = r + factor v, and its square. The last step of a burst also gives (r', r' - r). Followers
 * keep the old r. */
static starpu_data_handle_t step_residual(struct field *r, const struct field *v,
                                          struct factor factor, bool is_last,
                                          struct followers *followers, int k)
{
    const bool is_kept = followers && followers->count > 0;
    struct field next = !is_kept  ? field_share(r)
                        : is_last ? copy_of(r, r->layout, r->precision)
                                  : field_like(r, r->precision);
    starpu_data_handle_t sums =
        is_last ? ALGEBRA_SUBMIT(CG_STEP, {v, &next}, factor)
                : ALGEBRA_SUBMIT(AXPBY_NORM, {r, v, &next}, {.constant.re = 1}, factor);
    if (is_kept)
        followers_note(followers, k, r);
    field_move(r, &next);
    return sums;
}

/* Runs so many iterations, but for the last one's new direction. */
static void iterate(const struct krylov_problem *problem, struct recurrence *it,
                    const struct field *p, int count, struct iteration *sums)
{
    struct field *r = &it->now.r;
    const double first = it->now.norm * it->now.norm;
    starpu_data_handle_t results[2 * LONGEST_CG_BURST], *pv = results, *steps = results + count;
    struct chain chain;
    chain_open(&chain, p);
    for (int k = 0; k < count; k++) {
        TEMPORARY struct field v = linop_apply(problem->sloppy, p);
        starpu_data_handle_t before = k ? steps[k - 1] : NULL;
        pv[k] = ALGEBRA_SUBMIT(REAL_DOT, {p, &v});
        const double size = k ? 1 : first;
        const struct factor alpha = {.constant.re = size, .times = before, .over = pv[k]},
                            minus_alpha = {.constant.re = -size, .times = before, .over = pv[k]};
        steps[k] = step_residual(r, &v, minus_alpha, k == count - 1, problem->followers, k);
        if (k == count - 1)
            ALGEBRA_SUBMIT(AXPY, {p, &it->change}, alpha);
        else
            ALGEBRA_SUBMIT(CG_DIRECTION, {p, &it->change, r}, alpha,
                           {.constant.re = 1 / size, .times = steps[k], .over = before});
    }
    struct outcome read[2 * LONGEST_CG_BURST];
    algebra_read(p->rt, results, 2 * count, read);
    chain_close(&chain);
    for (int k = 0; k < count; k++)
        sums[k] = (struct iteration){read[k].of[0].re, read[count + k].of[0].re,
                                     read[count + k].of[1].re};
}

/* `beta` and `before`, the square of the residual, are those of the burst's first iteration. */
static void lead(struct followers *followers, const struct iteration *sums, int count, double beta,
                 double before)
{
    struct cg_step steps[LONGEST_BURST];
    for (int k = 0; k < count; k++) {
        steps[k] = (struct cg_step){beta, before / sums[k].pv};
        beta = sums[k].after / before;
        before = sums[k].after;
    }
    followers_follow(followers, steps, count, sqrt(before));
}

struct field cg(const struct krylov_problem *problem, const struct field *source,
                struct progress *progress)
{
    struct recurrence it = recurrence_start(problem, source);
    const struct field *r = &it.now.r;
    TEMPORARY struct field p = copy_of(r, r->layout, r->precision);
    struct followers *followers = problem->followers;
    const double own_target = progress->target;
    const int longest = followers ? (int)LONGEST_BURST : (int)LONGEST_CG_BURST;
    double beta = 0;
    for (bool goes_on = progress_wants_more(progress, it.now.norm), crawls = false; goes_on;) {
        struct iteration sums[LONGEST_CG_BURST] = {0};
        const int count = crawls ? 1 : recurrence_burst(&it, longest, progress);
        if (followers)
            followers_expect(followers, count);
        iterate(problem, &it, &p, count, sums);
        if (followers) {
            lead(followers, sums, count, beta, it.now.norm * it.now.norm);
            progress->target = fmin(own_target, followers_target(followers));
            it.updates_last = followers->count > 0 && r->precision == DOUBLE;
        }
        for (int k = 0; k < count - 1; k++)
            recurrence_count(&it, sums[k].after, progress);
        const double before = it.now.norm * it.now.norm;
        const struct iteration last = sums[count - 1];
        /* Along a zero mode there is no step to take. */
        goes_on = recurrence_advance(&it, last.after, progress) && last.pv != 0;
        /* Followers cannot pass the floor that CG has met. */
        if (followers && it.drifts > 0 && (it.updates_last || progress->target < own_target)) {
            followers_stop(followers);
            progress->target = own_target;
            goes_on &= progress_wants_more(progress, it.now.norm);
        }
        crawls = it.drifts > 0 || last.polak_ribiere < 0.5 * last.after;
        beta = (crawls ? fmax(last.polak_ribiere, 0) : it.now.norm * it.now.norm) / before;
        ALGEBRA(XPAY, .x = r, .y = &p, .a.re = beta);
    }
    return recurrence_finish(&it);
}

/* p and v. */
double cg_workspace(const struct krylov_problem *problem, int columns)
{
    return recurrence_workspace(problem, 2, columns);
}
