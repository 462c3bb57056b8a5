/* starmg memory: what a solver would need, without allocating any of it. */
#include "src/cli/commands.h"
#include "src/cli/output.h"
#include "src/cli/parameters.h"
#include "src/cli/solving.h"
#include "src/cli/values.h"

#include <inttypes.h>
#include <string.h>

static json_int_t json_count(uint64_t count)
{
    return count < INT64_MAX ? (json_int_t)count : INT64_MAX;
}

static json_t *memory_json(const starmg_memory_info *info)
{
    json_t *levels = json_array();
    for (int l = 0; l < info->levels; l++)
        json_array_append_new(levels,
                              json_pack("{s:o, s:I}", "dims", extents_json(info->dims[l]),
                                        "link_elements", json_count(info->link_elements[l])));
    return json_pack("{s:I, s:I, s:I, s:I, s:o}", "resident_bytes",
                     json_count(info->resident_bytes), "setup_bytes", json_count(info->setup_bytes),
                     "solve_bytes", json_count(info->solve_bytes), "update_bytes",
                     json_count(info->update_bytes), "levels", levels);
}

static void print_bound(struct job *job, const char *label, uint64_t bytes)
{
    print_row(job, label, "at most %.3f GiB on a rank", (double)bytes / (1 << 30));
}

static bool print_memory(struct job *job, const struct options *options,
                         const starmg_memory_info *info)
{
    print_parameters(job, options);
    for (int l = 0; l < info->levels; l++)
        print_row(job, l ? "" : "levels", "%-15s %" PRIu64 " link elements",
                  extents_text(info->dims[l]).text, info->link_elements[l]);
    print_bound(job, "between calls", info->resident_bytes);
    print_bound(job, "setup", info->setup_bytes);
    print_bound(job, "solve", info->solve_bytes);
    print_bound(job, "update", info->update_bytes);
    return true;
}

static bool run_memory(struct job *job, struct options *options)
{
    if (options->type == OPERATOR_ALL)
        return job_fail(job, "memory takes one operator at a time; name it");
    if ((options->type == STARMG_COARSE) != given(options, OPT(COLOURS)))
        return job_fail(job, "--operator coarse and --colours need each other");
    starmg_problem problem = {.size = sizeof problem,
                              .type = options->type,
                              .colours = options->colours,
                              .sources = options->sources};
    memcpy(problem.dims, options->lattice, sizeof problem.dims);
    memcpy(problem.ranks, options->plan_ranks, sizeof problem.ranks);
    const starmg_solver_options solver = chosen_solver(options);
    starmg_memory_info info = {.size = sizeof info};
    starmg_solver_options planned = {.size = sizeof planned};
    if (!job_call(job, starmg_solver_memory(job->context, &problem, &solver, &info)) ||
        !job_call(job, starmg_solver_plan(job->context, &problem, &solver, &planned)))
        return false;
    record_solver(&planned, options);
    /* These take no memory. */
    options->accepted &= ~(OPT(MU_FACTORS) | OPT(SETUP_ITERATIONS) | OPT(COARSE_TOL) | OPT(SEED));
    return given(options, OPT(JSON)) ? print_json(job, with_parameters(memory_json(&info), options))
                                     : print_memory(job, options, &info);
}

const struct command memory_command = {
    .name = "memory",
    .summary = "bound the memory that a solver would need",
    .usage = "--lattice XxYxZxT [--operator NAME] [--for-ranks XxYxZxT] [options]",
    .description =
        "Bounds the memory of a setup, a solve and an update on the fullest rank, with the\n"
        "workers that a run started the same way would have. The default is clover.",
    .takes = OPT(LATTICE) | OPT(OPERATOR) | OPT(COLOURS) | OPT(SOURCES) | OPT(SOLVER) |
             OPT(PLAN_RANKS) | HIERARCHY_OPTIONS,
    .needs = {OPT(LATTICE)},
    .defaults = {.type = STARMG_CLOVER, .precision = STARMG_SINGLE, .sources = 1},
    .run = run_memory,
};
