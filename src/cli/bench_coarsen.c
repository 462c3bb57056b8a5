/* starmg bench coarsen: the kernels of a multigrid set-up, once the null vectors are known. */
#include "src/cli/bench.h"
#include "src/cli/commands.h"
#include "src/cli/inputs.h"

static bool drop_coarse(struct problem *problem)
{
    starmg_operator_destroy(problem->coarse);
    problem->coarse = NULL;
    return true;
}

static bool check_galerkin(struct problem *problem)
{
    problem->galerkin_checked = true;
    return job_call(problem->job,
                    starmg_operator_check_galerkin(problem->op, problem->transfer, problem->coarse,
                                                   problem->options.seed + SEED_SPINOR,
                                                   &problem->galerkin_error));
}

static bool orthonormalise(struct problem *problem)
{
    return job_call(problem->job, starmg_transfer_set_vectors(problem->transfer, problem->vectors));
}

/* An operator keeps its inverse, so each sample needs a new operator. */
static bool renew_coarse(struct problem *problem)
{
    return drop_coarse(problem) && problem_coarsen(problem);
}

static bool invert(struct problem *problem)
{
    return invert_coarse(problem->job, problem->coarse);
}

static const struct kernel kernels[] = {
    {.name = "coarsen",
     .takes = COARSENING_OPTIONS,
     .prepare = problem_make_transfer,
     .reset = drop_coarse,
     .run = problem_coarsen,
     .check = check_galerkin},
    {.name = "orthonormalise", .prepare = problem_make_vectors, .run = orthonormalise},
    {.name = "inverse",
     .takes = COARSENING_OPTIONS,
     .prepare = problem_make_transfer,
     .reset = renew_coarse,
     .run = invert,
     .check = check_galerkin},
    {0},
};

static bool run_bench_coarsen(struct job *job, struct options *options)
{
    return run_bench(job, options, kernels);
}

const struct command bench_coarsen_command = {
    .name = "bench coarsen",
    .summary = "time coarsening, orthonormalisation, or Xinv and Yhat",
    .usage = "--lattice XxYxZxT [--kernel coarsen|orthonormalise|inverse] [options]",
    .description =
        "Times a kernel on seeded random links and vectors. The defaults are clover, 4x4x4x4\n"
        "aggregates (2x2x2x2 for --operator coarse), N = 24 and single precision. --operator all\n"
        "prints a row for each operator and coarsening.",
    .takes = BENCH_OPTIONS | COARSENING_OPTIONS,
    .needs = {OPT(LATTICE)},
    .defaults = BENCH_DEFAULTS,
    .run = run_bench_coarsen,
};
