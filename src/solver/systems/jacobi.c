/* S = A^-1 M = 1 + A^-1 H on all sites. It stands in for the Schur form on a lattice with an odd
 * extent, where H also joins sites of one parity. */
#include "src/solver/systems/system.h"

static struct field step(const struct linop *self, double weight, const struct field *in,
                         struct term base, struct term extra)
{
    const struct system *s = (const struct system *)self;
    const struct hop_terms terms = {
        .hop_weight = -weight, .dagger = s->dagger, .inverts = true, .sites = ALL_SITES};
    return hop_sum(s->op, terms, in, base, extra);
}

static struct field apply(const struct linop *self, const struct field *in)
{
    return step(self, -1, in, (struct term){1, in}, NO_TERM);
}

/* The vectors are the result, and in the adjoint A^-+ times the input. */
const struct splitting jacobi_splitting = {.apply = apply, .step = step, .work_vectors = 2};
