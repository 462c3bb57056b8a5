#include "src/solver/krylov/reliable_update.h"

#include "graphs/algebra.h"
#include "graphs/copy.h"

struct iterate iterate_from_zero(const struct linop *exact, const struct field *source, double norm,
                                 enum precision precision)
{
    return (struct iterate){.exact = exact,
                            .source = source,
                            .y = algebra_zeros(source, source->precision),
                            .r = copy_of(source, source->layout, precision),
                            .norm = norm,
                            .peak = norm};
}

bool reliable_update(struct iterate *it, enum precision precision)
{
    const double expected = it->norm;
    TEMPORARY struct field r = linop_residual(it->exact, it->source, &it->y);
    field_release(&it->r);
    it->r = copy_or_share(&r, r.layout, precision);
    it->norm = it->peak = algebra_norm(&r);
    return it->norm > 2 * expected;
}

double reliable_update_workspace(const struct linop *exact, int columns)
{
    return linop_workspace(exact, columns);
}
