/* S = K M on all sites, for staggered fermions. K inverts M within each 2^4 cube, which turns the
 * imaginary spectrum of M into a circle like that of Wilson fermions, as multigrid needs. */
#include "src/solver/systems/system.h"

#include "graphs/apply.h"

static struct field apply(const struct linop *self, const struct field *in)
{
    const struct system *s = (const struct system *)self;
    return applied_form(s->op, STARMG_FORM_KD | (s->dagger ? STARMG_FORM_DAGGER : 0), in);
}

/* The vectors are the result and the one between the two factors. */
const struct splitting kahler_dirac_splitting = {
    .by_cubes = true, .apply = apply, .step = linop_unfused_step, .work_vectors = 2};
