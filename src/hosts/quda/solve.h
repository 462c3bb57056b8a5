/* The solves behind the interface. */
#ifndef HOSTS_QUDA_SOLVE_H
#define HOSTS_QUDA_SOLVE_H

#include "src/hosts/quda/links.h"

struct target {
    double residual, fermilab;
};

/* A call for so many sources, or shifts, and where its outcome goes. */
struct request {
    struct links links;
    QudaInvertArgs_t args;
    int count;
    void *const *sources, *const *solutions;
    double *residual, *fermilab_residual;
    int *iterations;
};

/* ---- solve.c ---- */

void solve_dslash(struct links links, QudaParity parity, void *source, void *result);

void solve_one_mass(struct request request, double mass, struct target target,
                    const QudaEigensolverArgs_t *modes);

/* `fermilab_targets` may be NULL. */
void solve_shifts(struct request request, const double *shifts, const double *targets,
                  const double *fermilab_targets);

starmg_solve_options solve_options(const struct request *request, struct target target);

/* What a job gets. It leaves the solutions in `x`, and fills in the result. */
struct batch {
    starmg_solve_options options;
    starmg_field *b, *x;
    starmg_solve_result result;
    struct request request; /* for these sources alone */
    void *data;
};

/* For a job. The residuals are those of x in the precision of MILC's arrays. */
starmg_status solve_batch(starmg_solver *solver, struct batch *batch);

/* Runs the job on each batch of the request, with `data` in it, and reports the worst outcome. */
void solve_in_batches(struct request request, starmg_sites sites, starmg_solve_options options,
                      link_job *job, void *data);

/* ---- multigrid.c ---- */

struct multigrid;

struct multigrid *multigrid_create(struct links links, double mass, const char *parameter_file);
void multigrid_solve(struct multigrid *multigrid, struct request request, double mass,
                     struct target target, bool coarsens);
void multigrid_destroy(struct multigrid *multigrid);

/* That which stands in for a null handle. */
void multigrid_drop_default(void);

#endif
