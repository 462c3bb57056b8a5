/* The additive Schwarz smoother. It cuts the lattice into blocks, and drops the hops between them:
 *
 *     y = guess + q(S_blocks) (r - S guess)
 *
 * for the polynomial q that nearly inverts S_blocks. Where each rank holds whole blocks, only the
 * residual needs an exchange. The blocks belong to the lattice and not to the ranks, so the bits
 * are the same on any grid. */
#include "graphs/dirac.h"
#include "src/solver/precond/polynomial.h"
#include "src/solver/precond/smoother.h"

struct blocks {
    struct dirac op;
    struct polynomial p;
};

static void set_up(struct smoother *self, const struct system *s, uint64_t seed)
{
    struct runtime *rt = s->linop.space.rt;
    struct blocks *blocks = self->state = runtime_allocate(rt, 1, sizeof *blocks);
    if (!blocks)
        return;
    blocks->op = dirac_within_blocks(s->op, self->block);
    if (runtime_ok(rt))
        splitting_ready(s->splitting, &blocks->op);
    const struct system inner = system_with(s, &blocks->op);
    if (runtime_ok(rt))
        blocks->p = polynomial_for_smoothing(&inner.linop, self->applications, seed);
}

static struct usage setup_usage(const struct smoother *self, const struct system *s)
{
    struct usage sum = dirac_within_blocks_usage(s->op);
    usage_add(&sum,
              (struct usage){0, polynomial_for_smoothing_workspace(&s->linop, self->applications)});
    return sum;
}

static struct field smooth(const struct smoother *self, const struct system *s,
                           const struct field *r, const struct field *guess)
{
    const struct blocks *blocks = self->state;
    const struct system inner = system_with(s, &blocks->op);
    return polynomial_smooth(&blocks->p, &s->linop, &inner.linop, r, guess);
}

static void release(struct smoother *self)
{
    dirac_release(&((struct blocks *)self->state)->op);
}

/* The vectors are the residual and the sum so far. */
const struct smoother_method schwarz_smoother = {"schwarz", smooth,      .work_vectors = 2,
                                                 set_up,    setup_usage, release};
