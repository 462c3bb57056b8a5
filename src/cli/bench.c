/* Chooses a benchmark's kernel, lists the problems to time it on, and times each. */
#include "src/cli/bench.h"

#include "src/cli/bench_table.h"
#include "src/cli/rules.h"
#include "src/cli/values.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const struct kernel *find_kernel(struct job *job, const struct kernel *kernels,
                                        const char *name)
{
    struct short_text names = {""};
    for (const struct kernel *kernel = kernels; kernel->name; kernel++) {
        if (!name || is_name(name, kernel->name) || (kernel->alias && is_name(name, kernel->alias)))
            return kernel;
        append_alternative(&names, kernel->name, !kernel[1].name);
    }
    if (strlen(names.text) + 1 < sizeof names.text)
        job_fail(job, "--kernel takes %s, not '%s'", names.text, name);
    else
        job_fail(job, "there is no kernel '%s'; --kernel all lists them", name);
    return NULL;
}

static option_set for_other_kernels(const struct kernel *kernels, const struct kernel *chosen)
{
    option_set specific = 0;
    for (const struct kernel *kernel = kernels; kernel->name; kernel++)
        specific |= kernel->takes;
    return specific & ~chosen->takes;
}

static bool check_kernel_takes(struct job *job, const struct options *options,
                               const struct kernel *kernels, const struct kernel *chosen)
{
    const option_set unused = options->given & for_other_kernels(kernels, chosen);
    return !unused || job_fail(job, "--%s does not apply to --kernel %s; leave it out",
                               option_name(unused), chosen->name);
}

static void add_row(struct bench *bench, struct job *job, struct options options)
{
    bench->row[bench->rows++].problem =
        (struct problem){.job = job, .options = options, .kernel = bench->kernel};
}

/* Beside the fine operators, the coarse one is the level below them. */
static void step_down_a_level(struct options *options)
{
    for (int mu = 0; mu < 4; mu++) {
        const int extent = (options->lattice[mu] + options->block[mu] - 1) / options->block[mu];
        options->lattice[mu] = extent;
        options->block[mu] = extent % 2 == 0 ? 2 : 1;
    }
}

static void add_every_operator(struct bench *bench, struct job *job, const struct options *common)
{
    for (int type = 0; type < OPERATOR_ALL; type++) {
        struct options options = *common;
        options.type = type;
        if (!operator_takes(type, OPT(ALLOW_TRUNCATION)))
            options.given &= ~OPT(ALLOW_TRUNCATION);
        if (type == STARMG_COARSE)
            step_down_a_level(&options);
        add_row(bench, job, options);
        if (bench->kernel->takes & OPT(EVEN_ODD)) {
            options.given |= operator_takes(type, OPT(KD)) ? OPT(KD) : OPT(EVEN_ODD);
            add_row(bench, job, options);
        }
    }
}

static void add_one_operator(struct bench *bench, struct job *job, struct options options)
{
    if (options.type == STARMG_COARSE && !given(&options, OPT(BLOCK)))
        for (int mu = 0; mu < 4; mu++)
            options.block[mu] = 2;
    add_row(bench, job, options);
}

static bool add_rows(struct bench *bench, struct job *job, const struct options *options,
                     const struct kernel *kernels)
{
    if (options->kernel && is_name(options->kernel, "all")) {
        if (options->type == OPERATOR_ALL)
            return job_fail(job, "--kernel all needs one operator; name it");
        for (bench->kernel = kernels; bench->kernel->name; bench->kernel++)
            add_one_operator(bench, job, *options);
        return true;
    }
    bench->kernel = find_kernel(job, kernels, options->kernel);
    if (!bench->kernel || !check_kernel_takes(job, options, kernels, bench->kernel))
        return false;
    if (options->type == OPERATOR_ALL)
        add_every_operator(bench, job, options);
    else
        add_one_operator(bench, job, *options);
    return true;
}

/* Repeats the only row, once for each name in a list. */
static bool add_schedulers(struct bench *bench, struct job *job, const char *list)
{
    if (bench->rows > 1)
        return job_fail(job, "--schedulers needs one operator and one kernel; name them");
    if (is_name(list, "all"))
        list = "eager,prio,random,ws,lws,dmda,dmdar,dmdas,modular-heft,heteroprio";
    for (bench->rows = 0; list; list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL) {
        const size_t length = strcspn(list, ",");
        if (length == 0 || length >= sizeof bench->row->scheduler || bench->rows == MAX_ROWS)
            return job_fail(job, "--schedulers takes up to %d names joined by commas, or all",
                            MAX_ROWS);
        struct row *row = &bench->row[bench->rows++];
        row->problem = bench->row[0].problem;
        for (size_t i = 0; i < length; i++)
            row->scheduler[i] = (char)tolower((unsigned char)list[i]);
    }
    return true;
}

static bool choose_scheduler(struct row *row)
{
    struct job *job = row->problem.job;
    starmg_context_info info = {.size = sizeof info};
    if ((*row->scheduler && !job_switch_scheduler(job, row->scheduler)) ||
        !job_call(job, starmg_context_describe(job->context, &info)))
        return false;
    snprintf(row->scheduler, sizeof row->scheduler, "%s", info.scheduler);
    return true;
}

/* Leaves the options describing what was timed: on which grid, and without those that it had no use
 * for. */
static bool record_problem(struct problem *problem, const struct kernel *kernels)
{
    struct options *options = &problem->options;
    options->accepted &= ~for_other_kernels(kernels, problem->kernel);
    if (!problem->transfer)
        options->accepted &= ~(OPT(BLOCK) | (options->type == STARMG_COARSE ? 0 : OPT(NVEC)));
    starmg_context_info info = {.size = sizeof info};
    if (!job_call(problem->job, starmg_context_describe(problem->job->context, &info)))
        return false;
    memcpy(options->ranks, info.ranks, sizeof options->ranks);
    return true;
}

static bool time_row(struct row *row, const struct kernel *kernels)
{
    const struct kernel *kernel = row->problem.kernel;
    job_forget_phases(row->problem.job);
    const bool timed = choose_scheduler(row) && kernel->prepare(&row->problem) &&
                       time_kernel(kernel, &row->problem, &row->timing) &&
                       (!kernel->check || kernel->check(&row->problem)) &&
                       record_problem(&row->problem, kernels);
    problem_destroy(&row->problem);
    return timed;
}

bool run_bench(struct job *job, const struct options *options, const struct kernel *kernels)
{
    struct bench bench = {0};
    if (!add_rows(&bench, job, options, kernels) || bench.rows == 0 ||
        (options->schedulers && !add_schedulers(&bench, job, options->schedulers)))
        return false;
    for (int i = 0; i < bench.rows; i++)
        if (!time_row(&bench.row[i], kernels))
            return false;
    return print_rows(job, &bench);
}
