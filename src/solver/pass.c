/* Every form is solved through M or M^+. The asymmetric Schur form is the part of M that is left
 * for one parity when the source is zero on the other, and the symmetric one is A^-1 times that. */
#include "src/solver/pass.h"

#include "graphs/algebra.h"
#include "graphs/apply.h"
#include "graphs/copy.h"
#include "src/solver/krylov/krylov.h"
#include "src/solver/methods.h"
#include "src/solver/precond/deflation.h"

/* No pass is asked for a smaller reduction. */
static const double deepest = 1e-14;

/* The largest |F| to expect, by which the error of solving with F grows in F^+ F. */
static const double operator_norm = 8;

/* M x = b, or M^+ x = b, by the solver's own method or by CG in its place. It releases b. */
static struct field through_system(struct passes *passes, unsigned form, struct field *b,
                                   struct goal goal)
{
    const struct hierarchy *h = passes->h;
    struct progress *progress = &passes->progress;
    const bool falls_back = fallback_is_due(&passes->fallback);
    const struct method *method = &solver_methods[falls_back ? STARMG_CG : h->options.method];
    const struct system s =
        system_of(falls_back ? fallback_splitting(h) : h->level[0].splitting, &h->exact, form);
    struct prepared prepared = system_prepare(&s, b, true);
    progress->target = fmax(goal.reduction, deepest) * prepared.size;
    progress->scale = goal.residual / prepared.size;
    fallback_begin(&passes->fallback, progress);
    struct field y = method->solve(h, &s, &prepared.source, progress, &passes->effort);
    passes->fell_short = progress->reached > progress->target;
    fallback_end(&passes->fallback, h, progress);
    return system_solution(&s, &prepared, &y);
}

/* The same by one cycle. */
static struct field through_cycle(struct passes *passes, unsigned form, struct field *b)
{
    const struct hierarchy *h = passes->h;
    const struct system s = system_of(h->level[0].splitting, &h->exact, form),
                        sloppy = level_system(&h->level[0], form);
    const struct kcycle cycle = kcycle_of(h, 0, &sloppy, &passes->effort);
    struct prepared prepared = system_prepare(&s, b, false);
    struct field y = linop_apply(&cycle.linop, &prepared.source);
    copy_in_place(&y, y.layout, DOUBLE);
    return system_solution(&s, &prepared, &y);
}

double pass_workspace(const struct hierarchy *h, int columns)
{
    const struct system own = system_of(h->level[0].splitting, &h->exact, 0);
    const struct system other = system_of(fallback_splitting(h), &h->exact, 0);
    const double iterating = fmax(solver_methods[h->options.method].workspace(h, &own, columns),
                                  solver_methods[STARMG_CG].workspace(h, &other, columns));
    return fmax(system_prepared_bytes(&own, columns) + iterating,
                system_conversion_bytes(&other, columns));
}

/* `in` on the sites of the form, and times A or A^+ if asked. */
static struct field on_sites_of(const struct passes *passes, unsigned form, bool times_a,
                                const struct field *in)
{
    if (!times_a || !(form & SCHUR_FORMS)) {
        TEMPORARY struct field kept = positive_selected(form, in);
        return positive_extended(form, &kept);
    }
    const struct hop_terms terms = {
        .site_weight = 1, .dagger = form & STARMG_FORM_DAGGER, .sites = schur_parity(form)};
    const struct field out = field_like(in, DOUBLE);
    hop_apply(&passes->h->exact, terms, in, in, NULL, &out);
    return out;
}

struct field pass_on_solved_sites(const struct passes *passes, const struct field *in)
{
    return on_sites_of(passes, passes->form, false, in);
}

/* It releases r. */
static struct field through_factor(struct passes *passes, unsigned form, struct field *r,
                                   struct goal goal)
{
    const bool dagger = form & STARMG_FORM_DAGGER, symmetric = !(form & STARMG_FORM_ASYMMETRIC);
    struct field b = on_sites_of(passes, form, symmetric && !dagger, r);
    field_release(r);
    TEMPORARY struct field x = passes->is_one_cycle ? through_cycle(passes, form, &b)
                                                    : through_system(passes, form, &b, goal);
    return on_sites_of(passes, form, symmetric && dagger, &x);
}

bool pass_is_direct(const struct hierarchy *h, unsigned form, double shift)
{
    if (shift != 0 || form & STARMG_FORM_SQUARED)
        return shift != 0 || h->options.method != STARMG_MULTIGRID || h->exact.scalar == 0;
    return form & STARMG_FORM_NORMAL && deflation_of(cg_modes(h), &h->exact, form, 0).modes;
}

/* It releases r. */
static struct field directly(struct passes *passes, struct field *r, struct goal goal)
{
    const struct hierarchy *h = passes->h;
    struct progress *progress = &passes->progress;
    const struct positive_system exact = positive_system_of(&h->exact, passes->form, passes->shift),
                                 sloppy = positive_system_of(&h->level[0].op, passes->form,
                                                             passes->shift);
    const struct deflation deflation =
        deflation_of(cg_modes(h), &h->exact, passes->form, passes->shift);
    const struct krylov_problem problem = {&exact.linop, &sloppy.linop,
                                           .deflation = deflation_linop(&deflation)};
    TEMPORARY struct field source = positive_selected(passes->form, r);
    field_release(r);
    progress->target = fmax(goal.reduction, deepest / 10);
    progress->scale = goal.residual;
    progress->reached = 0;
    TEMPORARY struct field y = cg(&problem, &source, progress);
    passes->fell_short = progress->reached > progress->target;
    return positive_extended(passes->form, &y);
}

struct field pass_correction(struct passes *passes, struct field *r, struct goal goal)
{
    const unsigned form = passes->form;
    if (!passes->is_one_cycle && pass_is_direct(passes->h, form, passes->shift))
        return directly(passes, r, goal);
    if (form & STARMG_FORM_SQUARED) {
        const struct field x = through_factor(passes, form | STARMG_FORM_ASYMMETRIC, r, goal);
        ALGEBRA(SCALE, .x = &x, .a.re = 1 / passes->h->exact.scalar);
        return x;
    }
    if (!(form & STARMG_FORM_NORMAL))
        return through_factor(passes, form, r, goal);
    /* F^+ F takes two solves, and the first gets at most half of the iterations. */
    const int limit = passes->progress.limit;
    passes->progress.limit -= (limit - passes->progress.iterations) / 2;
    struct field y = through_factor(passes, form ^ STARMG_FORM_DAGGER, r, goal);
    passes->progress.limit = limit;
    const double growth = fmax(1, operator_norm * algebra_norm(&y));
    return through_factor(passes, form, &y,
                          (struct goal){goal.residual * growth, goal.reduction / growth});
}
