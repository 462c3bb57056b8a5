/* Even-odd preconditioning. H joins only sites of opposite parity, so one parity can be eliminated:
 *
 *     S = 1 - (A^-1 H)^2     source = c_kept - A^-1 H c_rest     x_rest = c_rest - A^-1 H y
 *
 * for c = A^-1 b. Vectors hold the sites of their parity alone. */
#include "src/solver/systems/system.h"

#include "graphs/apply.h"
#include "graphs/parity.h"

static enum parity_set kept_sites(const struct system *s)
{
    return s->linop.space.sites;
}

static enum parity_set other_sites(const struct system *s)
{
    return ALL_SITES ^ kept_sites(s);
}

/* A new field on `sites`: weight A^-1 H in + base + extra. */
static struct field hop_to(const struct system *s, enum parity_set sites, double weight,
                           const struct field *in, struct term base, struct term extra)
{
    const struct hop_terms terms = {.hop_weight = weight,
                                    .base_weight = base.field ? base.weight : 0,
                                    .extra_weight = extra.field ? extra.weight : 0,
                                    .dagger = s->dagger,
                                    .inverts = true,
                                    .sites = sites,
                                    .halved = true};
    const struct field out = field_like(in, in->precision);
    apply_hop(s->op, terms, in, base.field, extra.field, &out);
    return out;
}

static struct field step(const struct linop *self, double weight, const struct field *in,
                         struct term base, struct term extra)
{
    const struct system *s = (const struct system *)self;
    TEMPORARY struct field between = hop_to(s, other_sites(s), 1, in, NO_TERM, NO_TERM);
    return hop_to(s, kept_sites(s), weight, &between, base, extra);
}

static struct field apply(const struct linop *self, const struct field *in)
{
    return step(self, -1, in, (struct term){1, in}, NO_TERM);
}

static void eliminate(const struct system *s, const struct field *scaled, struct prepared *out)
{
    TEMPORARY struct field kept = parity_selected(scaled, kept_sites(s));
    out->rest = parity_selected(scaled, other_sites(s));
    out->source = hop_to(s, kept_sites(s), -1, &out->rest, (struct term){1, &kept}, NO_TERM);
}

static struct field reconstruct(const struct system *s, const struct field *rest,
                                const struct field *y)
{
    const struct term base = {1, field_exists(rest) ? rest : NULL};
    TEMPORARY struct field other = hop_to(s, other_sites(s), -1, y, base, NO_TERM);
    return kept_sites(s) == EVEN_SITES ? parity_joined(y, &other) : parity_joined(&other, y);
}

/* The vectors are the result, the other parity, and in the adjoint A^-+ times a hop's input. */
const struct splitting schur_splitting = {.by_parity = true,
                                          .apply = apply,
                                          .step = step,
                                          .work_vectors = 3,
                                          .eliminate = eliminate,
                                          .reconstruct = reconstruct};
