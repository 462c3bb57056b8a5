/* starmg bench pack: packing and exchanging all faces of a spinor field. */
#include "src/cli/bench.h"
#include "src/cli/commands.h"

enum packing { PROJECTED, PLAIN, DEEP, TWISTED };

static bool run_pack(struct problem *problem)
{
    return job_call(problem->job, starmg_halo_pack(problem->halo, problem->spinors[0]));
}

static bool run_exchange(struct problem *problem)
{
    return run_pack(problem) && job_call(problem->job, starmg_halo_exchange(problem->halo));
}

static bool prepare_pack(struct problem *problem)
{
    const enum packing packing = problem->kernel->op;
    const bool has_four_spins = problem->options.type < STARMG_STAGGERED;
    const starmg_halo_options options = {
        .size = sizeof options,
        .depth = packing == DEEP ? 3 : 1,
        .project = packing == TWISTED || (packing == PROJECTED && has_four_spins),
        .twist = packing == TWISTED ? STARMG_TWIST_SINGLET : STARMG_TWIST_NONE,
        .b = packing == TWISTED ? 0.1 : 0};
    return problem_make_spinors(problem, 1) &&
           job_call(problem->job,
                    starmg_halo_create(problem->spinors[0], &options, &problem->halo));
}

/* A copy of as many time slices as move the bytes of the default kernel, to the nearest two. */
static bool prepare_copy(struct problem *problem)
{
    int *lattice = problem->options.lattice;
    const double traffic = problem->options.type < STARMG_STAGGERED ? 0.75 : 1;
    double faces = 0;
    for (int mu = 0; mu < 4; mu++)
        faces += 2.0 * lattice[3] / lattice[mu];
    const int pairs = (int)(traffic * faces / 2 + 0.5);
    lattice[3] = 2 * pairs;
    return problem_make_pair(problem);
}

static const struct kernel kernels[] = {
    {.name = "pack",
     .op = PROJECTED,
     .prepare = prepare_pack,
     .run = run_pack,
     .back_to_back = true},
    {.name = "plain", .op = PLAIN, .prepare = prepare_pack, .run = run_pack, .back_to_back = true},
    {.name = "deep", .op = DEEP, .prepare = prepare_pack, .run = run_pack, .back_to_back = true},
    {.name = "twisted",
     .op = TWISTED,
     .prepare = prepare_pack,
     .run = run_pack,
     .back_to_back = true},
    {.name = "exchange",
     .op = PROJECTED,
     .prepare = prepare_pack,
     .run = run_exchange,
     .back_to_back = true},
    {.name = "copy", .prepare = prepare_copy, .run = problem_copy, .back_to_back = true},
    {0},
};

static bool run_bench_pack(struct job *job, struct options *options)
{
    return run_bench(job, options, kernels);
}

const struct command bench_pack_command = {
    .name = "bench pack",
    .summary = "time the packing and exchange of halos",
    .usage = "--lattice XxYxZxT [--kernel pack|plain|deep|twisted|exchange|copy|all] [options]",
    .description = "Times the packing of all eight faces of a random spinor: with spin projection "
                   "if it has four\n"
                   "spins (pack), without (plain), three deep, twisted first, or followed by the "
                   "exchange. copy\n"
                   "moves about as many bytes as pack, in one run.",
    .takes = SPINOR_BENCH_OPTIONS,
    .needs = {OPT(LATTICE)},
    .defaults = {SPINOR_BENCH_DEFAULTS},
    .run = run_bench_pack,
};
