/* Every form is solved through M or M^+. The asymmetric Schur form is the part of M that is left
 * for one parity when the source is zero on the other, and the symmetric one is A^-1 times that. */
#include "src/solver/pass.h"

#include "graphs/apply.h"
#include "src/solver/algebra.h"
#include "src/solver/baselines.h"

/* No pass is asked for a smaller reduction. */
static const double deepest = 1e-14;

/* The largest |F| to expect, by which the error of solving with F grows in F^+ F. */
static const double operator_norm = 8;

static struct field iterate(struct passes *passes, starmg_method method, const struct system *s,
                            const struct field *source)
{
    const struct hierarchy *h = passes->h;
    struct system inner = *s;
    inner.op = &h->level[0].op;
    if (method == STARMG_BICGSTAB)
        return bicgstab(s, &inner, source, &passes->progress);
    if (method == STARMG_CG)
        return conjugate_gradients(s, &inner, source, &passes->progress);
    const struct cycle cycle = {h, 0, s->dagger, s->odd, &passes->effort};
    return gcr(s, &inner, cycle_as_preconditioner(&cycle), h->options.krylov[0], source,
               algebra_norm(source), &passes->progress);
}

static struct field through_system(struct passes *passes, unsigned form, const struct field *b,
                                   struct goal goal)
{
    const struct hierarchy *h = passes->h;
    struct progress *progress = &passes->progress;
    const bool falls_back = fallback_is_due(&passes->fallback);
    const struct system s = {.op = &h->exact,
                             .splitting =
                                 falls_back ? fallback_splitting(h) : h->level[0].splitting,
                             .dagger = form & STARMG_FORM_DAGGER,
                             .odd = form & STARMG_FORM_SCHUR_ODD};
    TEMPORARY_REDUCTION struct reduction reduction = system_reduce(&s, b);
    const double size = algebra_norm(&reduction.scaled);
    progress->target = fmax(goal.reduction, deepest) * size;
    progress->scale = goal.residual / size;
    fallback_begin(&passes->fallback, progress);
    TEMPORARY struct field y =
        iterate(passes, falls_back ? STARMG_CG : h->options.method, &s, &reduction.source);
    passes->fell_short = progress->reached > progress->target;
    fallback_end(&passes->fallback, h, progress);
    return system_expand(&s, &reduction, &y);
}

/* `in` on the sites of the form, and times A or A^+ if asked. */
static struct field on_sites_of(const struct passes *passes, unsigned form, bool times_a,
                                const struct field *in)
{
    if (!(form & SCHUR_FORMS))
        return field_share(in);
    const struct hop_terms terms = {.site_weight = times_a,
                                    .base_weight = !times_a,
                                    .dagger = form & STARMG_FORM_DAGGER,
                                    .sites = schur_parity(form)};
    const struct field out = field_like(in, DOUBLE);
    apply_hop(&passes->h->exact, terms, in, in, NULL, &out);
    return out;
}

struct field pass_on_solved_sites(const struct passes *passes, const struct field *in)
{
    return on_sites_of(passes, passes->form, false, in);
}

static struct field through_factor(struct passes *passes, unsigned form, const struct field *r,
                                   struct goal goal)
{
    const bool dagger = form & STARMG_FORM_DAGGER, symmetric = !(form & STARMG_FORM_ASYMMETRIC);
    TEMPORARY struct field b = on_sites_of(passes, form, symmetric && !dagger, r);
    TEMPORARY struct field x = through_system(passes, form, &b, goal);
    return on_sites_of(passes, form, symmetric && dagger, &x);
}

struct field pass_correction(struct passes *passes, const struct field *r, struct goal goal)
{
    const unsigned form = passes->form;
    if (!(form & STARMG_FORM_NORMAL))
        return through_factor(passes, form, r, goal);
    /* The first factor leaves half of the iterations to the second. */
    const int limit = passes->progress.limit;
    passes->progress.limit -= (limit - passes->progress.iterations) / 2;
    TEMPORARY struct field y = through_factor(passes, form ^ STARMG_FORM_DAGGER, r, goal);
    passes->progress.limit = limit;
    const double growth = fmax(1, operator_norm * algebra_norm(&y));
    return through_factor(passes, form, &y,
                          (struct goal){goal.residual * growth, goal.reduction / growth});
}
