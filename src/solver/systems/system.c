#include "src/solver/systems/system.h"

#include "graphs/algebra.h"
#include "graphs/apply.h"
#include "graphs/copy.h"
#include "graphs/dirac.h"
#include "graphs/parity.h"

const struct splitting *splitting_for(const struct dirac *op, bool for_multigrid)
{
    const struct point dims = dirac_layout(op).dims;
    if (for_multigrid && dirac_traits(op)->has_kahler_dirac)
        return &kahler_dirac_splitting;
    if (dirac_traits(op)->site_term == SCALAR_SITE_TERM && op->scalar == 0)
        return &bare_splitting;
    return (dims.x[0] | dims.x[1] | dims.x[2] | dims.x[3]) & 1 ? &jacobi_splitting
                                                               : &schur_splitting;
}

void splitting_ready(const struct splitting *splitting, struct dirac *op)
{
    if (splitting->by_cubes)
        apply_ready(op, STARMG_FORM_KD, false);
    else if (splitting->is_bare)
        dirac_need_stencil(op, false);
    else
        dirac_need_scaled_hops(op);
}

static double workspace(const struct linop *self, int columns)
{
    const struct system *s = (const struct system *)self;
    return s->splitting->work_vectors * space_bytes(&self->space, columns);
}

struct system system_of(const struct splitting *splitting, const struct dirac *op, unsigned form)
{
    const enum parity_set parity = form & STARMG_FORM_SCHUR_ODD ? ODD_SITES : EVEN_SITES;
    const struct space space = {
        dirac_runtime(op),   dirac_layout(op),           splitting->by_parity ? parity : ALL_SITES,
        dirac_precision(op), dirac_spinor_precision(op), dirac_rows(op)};
    return (struct system){{space, splitting->apply, splitting->step, workspace},
                           splitting,
                           op,
                           form & STARMG_FORM_DAGGER};
}

struct system system_adjoint(const struct system *s)
{
    struct system adjoint = *s;
    adjoint.dagger = !s->dagger;
    return adjoint;
}

struct system system_with(const struct system *s, const struct dirac *op)
{
    struct system other = *s;
    other.op = op;
    other.linop.space.precision = dirac_precision(op);
    other.linop.space.vectors = dirac_spinor_precision(op);
    return other;
}

/* Replaces v by B v, or by B^+ v in the adjoint problem. */
static void multiply_by_b(const struct system *s, struct field *v)
{
    const unsigned form =
        (s->splitting->by_cubes ? STARMG_FORM_KD : 0) | (s->dagger ? STARMG_FORM_DAGGER : 0);
    if (s->splitting->is_bare)
        return;
    struct field out = field_like(v, v->precision);
    apply_preconditioner(s->op, form, v, &out);
    field_move(v, &out);
}

struct prepared system_prepare(const struct system *s, struct field *b, bool with_size)
{
    if (!s->dagger)
        multiply_by_b(s, b);
    struct prepared prepared = {.size = with_size ? algebra_norm(b) : 0};
    if (s->splitting->by_parity)
        s->splitting->eliminate(s, b, &prepared);
    else
        prepared.source = field_share(b);
    field_release(b);
    return prepared;
}

struct field system_solution(const struct system *s, struct prepared *prepared, struct field *y)
{
    field_release(&prepared->source);
    struct field other = s->splitting->by_parity ? s->splitting->other_parity(s, &prepared->rest, y)
                                                 : (struct field){0};
    struct field x =
        s->splitting->by_parity ? parity_joined(y, s->linop.space.sites, &other) : field_share(y);
    field_release(&other);
    field_release(&prepared->rest);
    field_release(y);
    if (s->dagger)
        multiply_by_b(s, &x);
    return x;
}

double system_prepared_bytes(const struct system *s, int columns)
{
    const struct space whole = space_of_all_sites(s->linop.space);
    return space_bytes(&whole, columns);
}

/* A whole field, and either another or its two halves with a hop's two more. */
double system_conversion_bytes(const struct system *s, int columns)
{
    return (s->splitting->by_parity ? 3 : 2) * system_prepared_bytes(s, columns);
}

struct field system_select(const struct system *s, const struct field *whole)
{
    TEMPORARY struct field v =
        s->splitting->by_parity ? parity_selected(whole, s->linop.space.sites) : field_share(whole);
    return copy_or_share(&v, v.layout, s->linop.space.vectors);
}
