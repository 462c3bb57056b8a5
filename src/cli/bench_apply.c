/* starmg bench apply: the kernels of a multigrid cycle, on one spinor. */
#include "src/cli/bench.h"
#include "src/cli/commands.h"
#include "src/cli/inputs.h"

#include <string.h>

static bool make_spinors(struct problem *problem, const starmg_field_spec *in,
                         const starmg_field_spec *out)
{
    struct job *job = problem->job;
    return random_field(job, in, problem->options.seed + SEED_SPINOR, &problem->in) &&
           job_call(job, starmg_field_create(job->context, out, &problem->out));
}

static bool describe_levels(struct problem *problem, starmg_field_spec *fine,
                            starmg_field_spec *coarse)
{
    starmg_transfer_info info = {.size = sizeof info};
    if (!spinor_spec(problem->job, problem->op, 0, fine) ||
        !job_call(problem->job, starmg_transfer_describe(problem->transfer, &info)))
        return false;
    *coarse = *fine;
    coarse->spins = 2;
    coarse->colours = info.vectors;
    memcpy(coarse->dims, info.coarse_dims, sizeof coarse->dims);
    return true;
}

static bool prepare_operator(struct problem *problem)
{
    starmg_field_spec spec;
    return problem_make_operator(problem) && spinor_spec(problem->job, problem->op, 0, &spec) &&
           make_spinors(problem, &spec, &spec);
}

static bool prepare_restrict(struct problem *problem)
{
    starmg_field_spec fine, coarse;
    return problem_make_transfer(problem) && describe_levels(problem, &fine, &coarse) &&
           make_spinors(problem, &fine, &coarse);
}

static bool prepare_prolong(struct problem *problem)
{
    starmg_field_spec fine, coarse;
    return problem_make_transfer(problem) && describe_levels(problem, &fine, &coarse) &&
           make_spinors(problem, &coarse, &fine);
}

static bool run_operator(struct problem *problem)
{
    return job_call(problem->job, starmg_operator_apply(problem->op, chosen_form(&problem->options),
                                                        problem->in, problem->out));
}

static bool run_restrict(struct problem *problem)
{
    return job_call(problem->job,
                    starmg_transfer_restrict(problem->transfer, problem->in, problem->out));
}

static bool run_prolong(struct problem *problem)
{
    return job_call(problem->job,
                    starmg_transfer_prolong(problem->transfer, problem->in, problem->out));
}

static const struct kernel kernels[] = {
    {.name = "operator",
     .takes = FORM_OPTIONS,
     .prepare = prepare_operator,
     .run = run_operator,
     .back_to_back = true},
    {.name = "restrict", .prepare = prepare_restrict, .run = run_restrict, .back_to_back = true},
    {.name = "prolong", .prepare = prepare_prolong, .run = run_prolong, .back_to_back = true},
    {0},
};

static bool run_bench_apply(struct job *job, struct options *options)
{
    return run_bench(job, options, kernels);
}

const struct command bench_apply_command = {
    .name = "bench apply",
    .summary = "time an operator, restriction or prolongation",
    .usage = "--lattice XxYxZxT [--kernel operator|restrict|prolong] [options]",
    .description =
        "Times a kernel on seeded random links and vectors; under 1 ms, as the mean of 100 calls\n"
        "with one wait. The defaults are clover, 4x4x4x4 aggregates (2x2x2x2 for --operator\n"
        "coarse), N = 24 and single precision. --operator all prints a row for each operator.",
    .takes = BENCH_OPTIONS | FORM_OPTIONS,
    .needs = {OPT(LATTICE)},
    .defaults = BENCH_DEFAULTS,
    .run = run_bench_apply,
};
