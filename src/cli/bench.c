/* Chooses a benchmark's kernel, lists the problems to time it on, and prints a row for each. */
#include "src/cli/bench.h"

#include "src/cli/inputs.h"
#include "src/cli/output.h"
#include "src/cli/rules.h"
#include "src/cli/solving.h"
#include "src/cli/values.h"

#include <string.h>

/* Enough for two coarsenings of each operator, or for every kernel of a benchmark. */
enum { MAX_ROWS = 48 };

struct bench {
    const struct kernel *kernel; /* of the rows that are being added */
    int rows;
    struct row {
        struct problem problem;
        struct timing timing;
        bool has_transfer;
    } row[MAX_ROWS];
};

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

static bool check_kernel_takes(struct job *job, const struct options *options,
                               const struct kernel *kernels, const struct kernel *chosen)
{
    option_set specific = 0;
    for (const struct kernel *kernel = kernels; kernel->name; kernel++)
        specific |= kernel->takes;
    const option_set unused = options->given & specific & ~chosen->takes;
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

static bool time_row(struct row *row)
{
    const struct kernel *kernel = row->problem.kernel;
    const bool timed = kernel->prepare(&row->problem) &&
                       time_kernel(kernel, &row->problem, &row->timing) &&
                       (!kernel->check || kernel->check(&row->problem));
    row->has_transfer = row->problem.transfer != NULL;
    problem_destroy(&row->problem);
    return timed;
}

static const char *coarsening_name(const struct options *options)
{
    return coarsening_names[chosen_coarsening(options).coarsening];
}

static json_t *row_json(const struct row *row)
{
    const struct kernel *kernel = row->problem.kernel;
    const struct options *options = &row->problem.options;
    const struct timing *timing = &row->timing;
    json_t *object = json_pack(
        "{s:s, s:s, s:s, s:o, s:i, s:i, s:f, s:f, s:f, s:f, s:f, s:I}", "kernel", kernel->name,
        "operator", operator_names[options->type], "precision", precision_names[options->precision],
        "lattice", extents_json(options->lattice), "samples", options->repeat, "calls_per_sample",
        timing->calls_per_sample, "median_ms", timing->median_ms, "min_ms", timing->min_ms,
        "max_ms", timing->max_ms, "gbytes_per_second", timing->gbytes_per_second, "gflops",
        timing->gflops, "peak_bytes", (json_int_t)timing->peak_bytes);
    if (row->has_transfer)
        json_object_set_new(object, "block", extents_json(options->block));
    if (row->has_transfer || options->type == STARMG_COARSE)
        json_object_set_new(object, "nvec", json_integer(options->nvec));
    if (row->problem.spinor_count)
        json_object_set_new(object, "sites", json_string(site_names[options->sites]));
    if (kernel->takes & OPT(GRAPH)) {
        json_object_set_new(object, "coarsening", json_string(coarsening_name(options)));
        json_object_set_new(object, "graph", json_string(graph_names[options->graph]));
    }
    if (row->problem.galerkin_checked)
        json_object_set_new(object, "galerkin_error", json_real(row->problem.galerkin_error));
    if (row->problem.solved.sources) {
        json_object_set_new(object, "solver", json_string(method_names[options->method]));
        json_object_set_new(object, "setup_seconds",
                            json_real(row->problem.hierarchy.setup_seconds));
        json_object_set_new(object, "solve_seconds", json_real(row->problem.solved.seconds));
        add_result_json(object, &row->problem.solved);
    }
    return object;
}

static json_t *rows_json(const struct bench *bench)
{
    json_t *rows = json_array();
    for (int i = 0; i < bench->rows; i++)
        json_array_append_new(rows, row_json(&bench->row[i]));
    return json_pack("{s:o}", "rows", rows);
}

static bool has_several_kernels(const struct bench *bench)
{
    return bench->row[0].problem.kernel != bench->row[bench->rows - 1].problem.kernel;
}

static void print_timing_row(struct job *job, const struct row *row, bool by_kernel)
{
    const struct options *options = &row->problem.options;
    const struct timing *timing = &row->timing;
    const char *variant = given(options, OPT(EVEN_ODD) | OPT(KD)) ? coarsening_name(options) : "";
    if (by_kernel)
        print_text(job, "%-27s", row->problem.kernel->name);
    else
        print_text(job, "%-14s %-12s", operator_names[options->type], variant);
    print_text(job, " %-12s %10.3f %10.3f %10.3f %8.1f %8.1f %9.1f",
               extents_text(options->lattice).text, timing->median_ms, timing->min_ms,
               timing->max_ms, timing->gbytes_per_second, timing->gflops,
               (double)timing->peak_bytes / (1 << 20));
    if (row->problem.galerkin_checked)
        print_text(job, " %9.1e", row->problem.galerkin_error);
    if (row->problem.solved.sources)
        print_text(job, " %11d %8.3f %8.3f", outer_iterations(&row->problem.solved),
                   row->problem.hierarchy.setup_seconds, row->problem.solved.seconds);
    print_text(job, "\n");
}

static bool print_bench(struct job *job, const struct bench *bench)
{
    const struct problem *first = &bench->row[0].problem;
    const struct options *options = &first->options;
    const bool by_kernel = has_several_kernels(bench);
    print_text(job, "%s: %s precision",
               by_kernel ? operator_names[options->type] : first->kernel->name,
               precision_names[options->precision]);
    if (first->spinor_count)
        print_text(job, ", %s", options->sites ? "one parity" : "both parities");
    if (first->solved.sources)
        print_text(job, ", %s, %d source%s", method_names[options->method], options->sources,
                   options->sources == 1 ? "" : "s");
    if (first->kernel->takes & OPT(GRAPH))
        print_text(job, ", %s graph", graph_names[options->graph]);
    if (bench->row[0].has_transfer)
        print_text(job, ", %s aggregates, N = %d", extents_text(options->block).text,
                   options->nvec);
    print_text(job, ", %d sample%s\n\n", options->repeat, options->repeat == 1 ? "" : "s");
    print_text(job, "%-27s %-12s %10s %10s %10s %8s %8s %9s%s\n", by_kernel ? "kernel" : "operator",
               "lattice", "median ms", "min ms", "max ms", "GB/s", "Gflop/s", "peak MiB",
               first->galerkin_checked ? "  Galerkin"
               : first->solved.sources ? "  iterations  setup s  solve s"
                                       : "");
    for (int i = 0; i < bench->rows; i++)
        print_timing_row(job, &bench->row[i], by_kernel);
    return true;
}

bool run_bench(struct job *job, const struct options *options, const struct kernel *kernels)
{
    struct bench bench = {0};
    if (!add_rows(&bench, job, options, kernels) || bench.rows == 0)
        return false;
    for (int i = 0; i < bench.rows; i++)
        if (!time_row(&bench.row[i]))
            return false;

    if (!given(options, OPT(JSON)))
        return print_bench(job, &bench);
    return print_json(job, bench.rows > 1 ? rows_json(&bench) : row_json(bench.row));
}
