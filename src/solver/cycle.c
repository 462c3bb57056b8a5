#include "src/solver/cycle.h"

#include "graphs/copy.h"
#include "graphs/transfer.h"
#include "src/solver/algebra.h"

static struct system system_of(const struct cycle *cycle)
{
    struct system s = level_system(&cycle->hierarchy->level[cycle->level], cycle->dagger);
    s.odd = cycle->odd;
    return s;
}

/* M x = b on the cycle's level, roughly. The clock starts after a wait, so that the finer level's
 * tasks are done by then. */
static struct field solve_roughly(const struct cycle *cycle, const struct field *b)
{
    const starmg_solver_options *options = &cycle->hierarchy->options;
    const int l = cycle->level;
    const struct system s = system_of(cycle);
    TEMPORARY_REDUCTION struct reduction reduction = system_reduce(&s, b);
    const double norm = algebra_norm(&reduction.source), start = MPI_Wtime();
    struct progress progress = {.target = options->coarse_tolerance[l] * norm,
                                .limit = options->krylov[l]};
    TEMPORARY struct field y = gcr(&s, &s, cycle_as_preconditioner(cycle), options->krylov[l],
                                   &reduction.source, norm, &progress);
    cycle->effort->seconds[l] += MPI_Wtime() - start;
    cycle->effort->iterations[l] += progress.iterations;
    return system_expand(&s, &reduction, &y);
}

/* S y = r is B M x = r with zeros on the sites that S leaves out. */
static struct field coarse_correction(const struct cycle *cycle, const struct field *r)
{
    const struct level *level = &cycle->hierarchy->level[cycle->level];
    const struct system s = system_of(cycle);
    struct cycle next = *cycle;
    next.level++;
    next.odd = false;
    TEMPORARY struct field b =
        transfer_restricted(&level->p, r, system_sites(&s), dirac_layout(&level[1].op));
    TEMPORARY struct field x = solve_roughly(&next, &b);
    r->rt->label.level = level->op.level;
    return transfer_prolonged(&level->p, &x, system_sites(&s));
}

struct field cycle_apply(const struct cycle *cycle, const struct field *r)
{
    const struct level *level = &cycle->hierarchy->level[cycle->level];
    const struct system s = system_of(cycle);
    TEMPORARY struct field rounded =
        copy_or_view(r, r->layout, arithmetic_of(dirac_precision(s.op)));
    if (cycle->level == cycle->hierarchy->options.levels - 1)
        return polynomial_smooth(&level->smoother, &s, &rounded, NULL);
    TEMPORARY struct field guess = coarse_correction(cycle, &rounded);
    return polynomial_smooth(&level->smoother, &s, &rounded, &guess);
}

static struct field precondition(const void *cycle, const struct field *r)
{
    return cycle_apply(cycle, r);
}

struct preconditioner cycle_as_preconditioner(const struct cycle *cycle)
{
    return (struct preconditioner){precondition, cycle};
}
