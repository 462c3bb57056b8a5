/* Solvers: adaptive multigrid, and BiCGStab and CG to compare it with.
 *
 * Level 0 is the operator's own lattice. In the arrays below, entry l is about level l, or about
 * the step from it to level l + 1. */
#ifndef STARMG_SOLVER_H
#define STARMG_SOLVER_H

#include "starmg/modes.h"

STARMG_BEGIN_DECLS

typedef struct starmg_solver starmg_solver;

#define STARMG_MAX_LEVELS 12

typedef enum {
    STARMG_MULTIGRID = 0,
    STARMG_BICGSTAB,
    STARMG_CG,
    /* Multigrid; but CG for a staggered type if no option of multigrid is given, and one aggregate
       would span the lattice along some axis. */
    STARMG_AUTOMATIC
} starmg_method;

/* Of the multigrid cycle, or of the iterations of BiCGStab and CG. Solutions and the residuals that
 * decide convergence are always double. */
typedef enum {
    STARMG_INNER_DEFAULT = 0, /* half for multigrid of a fine type on GPUs, and otherwise single */
    STARMG_INNER_SINGLE,
    STARMG_INNER_HALF,
    STARMG_INNER_QUARTER,
    STARMG_INNER_DOUBLE
} starmg_inner_precision;

typedef enum {
    STARMG_POLYNOMIAL = 0,   /* that of GMRES, fitted in the setup; it takes no global sum */
    STARMG_MINIMAL_RESIDUAL, /* it needs no setup, but takes a global sum in each step */
    STARMG_SCHWARZ           /* a polynomial within blocks: no exchange if ranks hold whole ones */
} starmg_smoother;

/* The members from `levels` on are for multigrid. Entries of `block` and `vectors` past the last
 * step must be zero, and those of the other arrays have no effect there. */
typedef struct {
    size_t size;
    starmg_method method;
    starmg_inner_precision inner_precision;

    /* At least 2. By default one more than the blocks or N that are given, whichever are more, and
     * without those, as many as the lattice needs. */
    int levels;
    int block[STARMG_MAX_LEVELS][4];
    int vectors[STARMG_MAX_LEVELS];
    int allow_truncation;                /* as in starmg_coarsen_options */
    double mu_factor[STARMG_MAX_LEVELS]; /* likewise */

    uint64_t seed;
    /* Applications of a level's operator to its null vectors, in a setup and in a refresh. */
    int setup_iterations[STARMG_MAX_LEVELS];
    int refresh_iterations[STARMG_MAX_LEVELS];
    /* Times that the hierarchy then improves its own vectors; none by default. */
    int bootstrap_iterations;

    /* Applications of a level's operator in one smoothing; at most STARMG_MAX_SMOOTHING. */
    int smoothing[STARMG_MAX_LEVELS];
    /* Iterations on a level, at most STARMG_MAX_KRYLOV: between restarts on level 0, and in one
     * visit on the others, which ends sooner if the residual falls by `coarse_tolerance`. */
    int krylov[STARMG_MAX_LEVELS];
    double coarse_tolerance[STARMG_MAX_LEVELS]; /* from entry 1 on */
    starmg_smoother smoother[STARMG_MAX_LEVELS];
    /* Blocks whose extents divide the level's. With them, whatever the smoother, the search for
     * null vectors drops the hops between blocks in seven of eight applications, which saves
     * exchanges. By default there are none, or for a Schwarz smoother the largest extents up to 8.
     */
    int schwarz_block[STARMG_MAX_LEVELS][4];
    /* Low modes that deflate the last level, at most a quarter of its unknowns. By default only
     * light twisted quarks have any, unless `setup_iterations` is given. They are found anew at
     * each coarsening. */
    int deflation;
} starmg_solver_options;

#define STARMG_MAX_SMOOTHING 32
#define STARMG_MAX_KRYLOV 64

typedef struct {
    size_t size;
    int levels; /* 1 for BiCGStab and CG */
    int dims[STARMG_MAX_LEVELS][4];
    /* Whether a level iterates on its even sites. One with an odd extent cannot, and level 0 of
     * staggered multigrid uses K instead. */
    int even_odd[STARMG_MAX_LEVELS];
    double setup_seconds; /* of the latest creation, load or update */
} starmg_solver_info;

/* Sets up a solver for a copy of `op`, which must be in double precision. `options` may be NULL. */
starmg_status starmg_solver_create(const starmg_operator *op, const starmg_solver_options *options,
                                   starmg_solver **solver);

/* Destroys the solver, its hierarchy and the fields that it has lent. */
void starmg_solver_destroy(starmg_solver *solver);

/* Checks the arguments as starmg_solver_create does, and spends no time on vectors. */
starmg_status starmg_solver_validate(const starmg_operator *op,
                                     const starmg_solver_options *options);

/* Local. Tells the levels, and in `options` those in use, with every default filled in. Either may
 * be NULL. */
starmg_status starmg_solver_describe(const starmg_solver *solver, starmg_solver_info *info,
                                     starmg_solver_options *options);

/* ---- Solving ---- */

/* Told after each outer iteration, on the calling thread of every rank, the iteration's own
 * estimate of the relative residual; for a batch, the 2-norm of those that have not converged.
 * While a tail is refined, it is that of the part of the residual that is still too large. */
typedef void starmg_monitor_callback(void *user, int iteration, double residual);

/* A small |r| / |b|, for r = b - F x, says nothing of x where that has fallen far below its peak,
 * as it does away from a heavy quark's source. So a solve goes on until a second measure of r, the
 * tail residual, is small too. */
typedef enum {
    /* The largest of (r_s / max b) / (x_s / max x) over the slices s across all four axes, where
     * r_s and x_s are the largest entries on a slice. An ordinary solve meets this with no further
     * iteration. */
    STARMG_SLICES = 0,
    /* None: |r| / |b| alone decides. */
    STARMG_RESIDUAL,
    /* The root of the mean over sites of |r|^2 / |x|^2, which follows x along every axis. */
    STARMG_HEAVY_QUARK
} starmg_criterion;

typedef struct {
    size_t size;
    /* The system F x = b: any form but K M. A Schur system reads its own parity of b alone. */
    unsigned form;
    double tolerance;   /* on |b - F x| / |b|, for each source; 1e-10 by default */
    int max_iterations; /* 10000 by default */
    int use_guess;      /* start from x, rather than from zero */
    starmg_monitor_callback *monitor;
    void *monitor_user;
    double tail_tolerance; /* on the tail residual; 100 times `tolerance` by default. From 1 on it
                              asks nothing. */
    starmg_criterion criterion;
    /* Optional, on all ranks or none. Once the monitor, a signal handler or another thread has made
     * it nonzero on any rank, the solve ends with STARMG_ERROR_CANCELLED and the best x so far. It
     * costs a collective call in each iteration. */
    const volatile int *cancel;
    /* Solves (F + shift) x = b, by CG whatever the solver's method. The shift is positive, and so
     * must F be: a normal form, or a Schur form of a staggered type. */
    double shift;
} starmg_solve_options;

#define STARMG_MAX_SOURCES 512

typedef struct {
    size_t size;
    int sources;
    int iterations[STARMG_MAX_SOURCES];       /* outer ones that each source took part in */
    double true_residual[STARMG_MAX_SOURCES]; /* recomputed from x; zero for a source of zeros */
    double seconds;
    /* Without the time on coarser levels. Transfers count for the finer of their two levels. */
    double level_seconds[STARMG_MAX_LEVELS];
    int64_t level_iterations[STARMG_MAX_LEVELS]; /* of the slowest part, if there were several */
    double tail_residual[STARMG_MAX_SOURCES];    /* by the criterion; zero with STARMG_RESIDUAL */
    /* Those of the outer iterations that CG did because the solver's own method had stalled. */
    int fallback_iterations;
} starmg_solve_result;

/* Solves F x = b. `b` is a spinor or a batch, and `x` is like it and in double precision. A batch
 * is solved together, or in parts if memory is short: each part then has the limit on iterations,
 * and counts them anew. If a source misses a tolerance, the status is STARMG_ERROR_NOT_CONVERGED,
 * and `x` and `result` hold what was reached. `options` and `result` may be NULL. */
starmg_status starmg_solver_solve(starmg_solver *solver, const starmg_solve_options *options,
                                  const starmg_field *b, starmg_field *x,
                                  starmg_solve_result *result);

#define STARMG_MAX_SHIFTS 64

typedef struct {
    size_t size;
    int count;
    const double *shifts;     /* in any order; none is negative */
    const double *tolerances; /* optional: one for each shift, or zero for that of the options */
    starmg_field *const *x;   /* a solution for each shift */
} starmg_shifts;

/* Solves (F + shift) x = b for each shift, with F as for the option `shift`. Multi-shift CG serves
 * all with the iterations of the smallest, in the inner precision. Then each is refined until it
 * meets its own tolerance. It takes no guess. Entry k of the result is about shift k and its worst
 * source, and level_iterations[0] counts all iterations. */
starmg_status starmg_solver_solve_shifts(starmg_solver *solver, const starmg_solve_options *options,
                                         const starmg_field *b, const starmg_shifts *shifts,
                                         starmg_solve_result *result);

/* From now on CG takes these modes of the solver's operator out of the systems that they fit: see
 * docs/eigenvectors.md. The solver shares the vectors, so `modes` may be destroyed. It drops them
 * when it gets another operator, but for a new staggered mass, or if `modes` is NULL. */
starmg_status starmg_solver_deflate(starmg_solver *solver, const starmg_modes *modes);

/* Applies one multigrid cycle, so that out is about form(M)^-1 in; a normal form takes two. The
 * fields are as in a solve. A cycle is not exactly linear, so use it in a flexible method, such as
 * GCR. */
starmg_status starmg_solver_precondition(starmg_solver *solver, unsigned form,
                                         const starmg_field *in, starmg_field *out);

/* ---- Following an operator that changes ---- */

typedef enum {
    STARMG_KEEP_VECTORS = 0, /* only coarsen again */
    STARMG_REFRESH_VECTORS,  /* relax the vectors a little under the new operator */
    STARMG_NEW_VECTORS,      /* as starmg_solver_create */
    /* The cheapest: only the fine operator and its smoother change. Solves stay exact, but take
     * more iterations the further the operator is from the one that was last coarsened. */
    STARMG_KEEP_COARSE_LEVELS
} starmg_update;

/* Wilson types use kappa, mu and odd_shift, doublets epsilon too, and staggered types mass. */
typedef struct {
    size_t size;
    double kappa, mu, mass;
    double odd_shift, epsilon;
    starmg_update update;
} starmg_mass;

/* Changes the mass without a new operator. It keeps links and csw, so C - 1 is scaled with kappa:
 * for a clover term that is not linear in kappa, update with a new operator. A mu of zero removes
 * the twist. After a failure the solver is as it was. */
starmg_status starmg_solver_set_mass(starmg_solver *solver, const starmg_mass *mass);

/* `op` replaces the solver's operator, and must act on the same spinors. NULL keeps it. After a
 * failure the solver is as it was. */
starmg_status starmg_solver_update(starmg_solver *solver, const starmg_operator *op,
                                   starmg_update update);

/* While `defers` is set, starmg_solver_set_mass and starmg_solver_update only check their arguments
 * and take note. The first call that needs the hierarchy makes one update, as thorough as the most
 * thorough of those. If that fails, so does the call, and the update stays due. */
starmg_status starmg_solver_defer_updates(starmg_solver *solver, int defers);

/* Keeps the vectors, and changes the other options: those of starmg_solver_describe, edited. The
 * method, levels, blocks and N must stay as they are. */
starmg_status starmg_solver_set_options(starmg_solver *solver,
                                        const starmg_solver_options *options);

/* ---- The hierarchy ---- */

typedef enum {
    STARMG_LEVEL_VECTORS = 0, /* the block-orthonormal V; on every level but the last */
    STARMG_LEVEL_COORDINATES, /* likewise: P^+ times the null vectors, for a refresh */
    STARMG_LEVEL_X,           /* this and the next: on every level but the first */
    STARMG_LEVEL_Y
} starmg_level_part;

/* Lends a field, until the solver is updated or destroyed. Coarsening is even-odd, or Kahler-Dirac
 * on level 0 of a staggered type. */
starmg_status starmg_solver_field(starmg_solver *solver, int level, starmg_level_part part,
                                  const starmg_field **field);

/* As starmg_operator_check_galerkin; *error is the largest on any level. After
 * STARMG_KEEP_COARSE_LEVELS it tells how far they lag behind. */
starmg_status starmg_solver_check_galerkin(starmg_solver *solver, uint64_t seed, double *error);

/* Writes a multigrid solver's options and vectors into a directory, for any process grid to load.
 * Whatever happens, the directory holds either the earlier hierarchy or the new one, whole. Only
 * what an earlier save wrote is replaced: any other hierarchy.json is an error. */
starmg_status starmg_solver_save(starmg_solver *solver, const char *directory);

/* Asks, before a setup, whether saving it would be refused. It changes nothing. */
starmg_status starmg_solver_check_save(starmg_context *context, const char *directory);

typedef struct {
    size_t size;
    /* Use the vectors even if they were found for other links or parameters than those of `op`.
     * Without this, that is an error that names the difference. */
    int allow_other_operator;
    /* The same for another kappa, mu or mass alone. */
    int64_t allow_other_mass;
} starmg_solver_load_options;

/* As starmg_solver_create, with the saved options and vectors. `options` may be NULL. */
starmg_status starmg_solver_load(const starmg_operator *op, const char *directory,
                                 const starmg_solver_load_options *options, starmg_solver **solver);

STARMG_END_DECLS

#endif
