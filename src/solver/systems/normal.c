#include "src/solver/systems/normal.h"

static struct field apply(const struct linop *self, const struct field *in)
{
    const struct normal_system *n = (const struct normal_system *)self;
    TEMPORARY struct field between = linop_apply(&n->adjoint.linop, in);
    return linop_apply(&n->s.linop, &between);
}

/* A residual, b + (1 - L) x - x, is that of S for S^+ x, which S may find in one pass. */
static struct field step(const struct linop *self, double weight, const struct field *in,
                         struct term base, struct term extra)
{
    const struct normal_system *n = (const struct normal_system *)self;
    if (base.field != in || base.weight != -weight)
        return linop_unfused_step(self, weight, in, base, extra);
    TEMPORARY struct field y = linop_apply(&n->adjoint.linop, in);
    return linop_step(&n->s.linop, weight, &y, (struct term){-weight, &y}, extra);
}

static double workspace(const struct linop *self, int columns)
{
    const struct normal_system *n = (const struct normal_system *)self;
    return space_bytes(&self->space, columns) + linop_workspace(&n->s.linop, columns);
}

struct normal_system normal_system_of(const struct system *s)
{
    return (struct normal_system){{s->linop.space, apply, step, workspace}, *s, system_adjoint(s)};
}
