/* The tail of a solution: the part that is too small to show in the norm of the residual.
 *
 * Rounding leaves a residual of about 1e-16 x where x is large, which hides that of a tail below
 * this. But the error that it causes decays just as x does. So it may be set to zero, and what
 * remains of the residual solved for at its own scale. Each such pass reaches deeper into the tail.
 */
#ifndef SOLVER_TAILS_H
#define SOLVER_TAILS_H

#include "runtime/field.h"

/* Batches of whole fields in double precision, with r = b - F x. */
struct solve_fields {
    const struct field *b, *x, *r;
    double hopping; /* the size of a hop of F relative to its site term */
};

static inline bool tails_matter(const starmg_solve_options *options)
{
    return options->criterion != STARMG_RESIDUAL && options->tail_tolerance < 1;
}

/* Each source's tail residual by the criterion of the options: see starmg/solver.h. Waits. */
void tail_residuals(const starmg_solve_options *options, struct solve_fields fields,
                    double *residuals);

/* A new field: r where it is too large for the criterion, and zero elsewhere. Each column is
 * divided by its norm, which goes to `norms` and may be zero. Waits. */
struct field tail_unconverged(const starmg_solve_options *options, struct solve_fields fields,
                              double *norms);

#endif
