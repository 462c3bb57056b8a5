/* Conjugate gradients.
 *
 * A replaced residual is not orthogonal to the earlier directions. Near the floor that rounding
 * sets, the usual beta = |r'|^2 / |r|^2 then leaves CG crawling along the old direction for
 * thousands of iterations. So where successive residuals are far from orthogonal, beta is (r', r' -
 * r) / |r|^2 as in Polak and Ribiere's method, which vanishes when r stands still. */
#include "graphs/algebra.h"
#include "graphs/copy.h"
#include "src/solver/krylov/recurrence.h"

struct field cg(const struct krylov_problem *problem, const struct field *source,
                struct progress *progress)
{
    struct recurrence it = recurrence_start(problem, source);
    const struct field *r = &it.now.r;
    TEMPORARY struct field p = copy_of(r, r->layout, r->precision);
    for (bool goes_on = progress_wants_more(progress, it.now.norm); goes_on;) {
        TEMPORARY struct field v = linop_apply(problem->sloppy, &p);
        const double before = it.now.norm * it.now.norm;
        const double alpha = before / ALGEBRA(REAL_DOT, .x = &p, .y = &v).of[0].re;
        ALGEBRA(AXPY, .x = &p, .y = &it.change, .a.re = alpha);
        const struct outcome sums = ALGEBRA(CG_STEP, .x = &v, .y = r, .a.re = -alpha);
        const double after = sums.of[0].re, polak_ribiere = sums.of[1].re;
        goes_on = recurrence_advance(&it, after, progress);
        const bool crawls = it.drifts > 0 || polak_ribiere < 0.5 * after;
        const double beta = (crawls ? fmax(polak_ribiere, 0) : it.now.norm * it.now.norm) / before;
        ALGEBRA(XPAY, .x = r, .y = &p, .a.re = beta);
    }
    return recurrence_finish(&it);
}

/* p and v. */
double cg_workspace(const struct krylov_problem *problem, int columns)
{
    return recurrence_workspace(problem, 2, columns);
}
