/* starmg coarsen: from links to a checked coarse operator. Whatever can be refused is refused
 * before the long phases, and files are written only after the Galerkin check has passed. */
#include "src/cli/commands.h"
#include "src/cli/inputs.h"
#include "src/cli/output.h"
#include "src/cli/parameters.h"
#include "src/cli/values.h"

struct coarsening {
    struct job *job;
    struct options *options;
    starmg_field *vectors;
    starmg_operator *op, *coarse;
    starmg_transfer *transfer;

    double galerkin_error;
    starmg_operator_info fine;
    starmg_transfer_info shape;
    json_t *tasks; /* for each stage that ran, its tasks on CPUs and on CUDA */
};

/* Vectors are rounded to fixed point once, after they have been made orthonormal. */
static starmg_precision vector_precision(const struct options *options)
{
    return options->precision == STARMG_DOUBLE ? STARMG_DOUBLE : STARMG_SINGLE;
}

static bool read_vectors(struct coarsening *c)
{
    struct job *job = c->job;
    starmg_field_spec spec = {.size = sizeof spec};
    if (!job_call(job, starmg_field_read(job->context, c->options->vectors, STARMG_FIELD_VECTORS,
                                         vector_precision(c->options), &c->vectors)) ||
        !job_call(job, starmg_field_describe(c->vectors, &spec)))
        return false;
    c->options->nvec = spec.vectors;
    return true;
}

static bool check_shapes(struct coarsening *c)
{
    return (!c->vectors || check_fits(c->job, c->op, c->vectors, c->options->vectors)) &&
           create_transfer(c->job, c->options, c->op, c->options->nvec, &c->transfer) &&
           check_coarsening(c->job, c->options, c->op, c->transfer);
}

/* Thermalising takes long, so the shapes and parameters are tried on random links first. */
static bool rehearse(struct coarsening *c)
{
    if (!random_operator(c->job, c->options, c->options->generate, &c->op) || !check_shapes(c))
        return false;
    starmg_transfer_destroy(c->transfer);
    starmg_operator_destroy(c->op);
    return job_call(c->job, starmg_context_reset_statistics(c->job->context));
}

static bool describe_operator(struct coarsening *c)
{
    if (!job_call(c->job, starmg_operator_describe(c->op, &c->fine)))
        return false;
    if (c->options->mu_factor != 0 && c->fine.mu == 0)
        job_warn(c->job, "--mu-factor changes nothing, because the operator's mu is 0");
    return true;
}

static bool find_vectors(struct coarsening *c)
{
    const struct options *options = c->options;
    starmg_field_spec spec;
    if (!spinor_spec(c->job, c->op, options->nvec, &spec))
        return false;
    spec.precision = vector_precision(options);
    if (!random_field(c->job, &spec, options->seed + SEED_VECTORS, &c->vectors))
        return false;
    if (options->relax_iterations == 0)
        return true;
    const starmg_relax_options relax = {.size = sizeof relax,
                                        .iterations = options->relax_iterations};
    return job_call(c->job, starmg_operator_relax(c->op, &relax, c->vectors));
}

static bool orthonormalise(struct coarsening *c)
{
    const bool done = job_call(c->job, starmg_transfer_set_vectors(c->transfer, c->vectors));
    starmg_field_destroy(c->vectors);
    return done;
}

static bool coarsen(struct coarsening *c)
{
    const starmg_coarsen_options how = chosen_coarsening(c->options);
    return job_call(c->job, starmg_operator_coarsen(c->op, c->transfer, &how, &c->coarse));
}

static bool check_galerkin(struct coarsening *c)
{
    return job_call(c->job, starmg_operator_check_galerkin(c->op, c->transfer, c->coarse,
                                                           c->options->seed + SEED_SPINOR,
                                                           &c->galerkin_error));
}

static bool invert(struct coarsening *c)
{
    return invert_coarse(c->job, c->coarse);
}

static bool save(struct coarsening *c)
{
    const starmg_operator_save_options contents = {.size = sizeof contents,
                                                   .transfer = c->transfer,
                                                   .inverse = given(c->options, OPT(INVERSE))};
    return job_call(c->job, starmg_operator_save(c->coarse, c->options->out, &contents));
}

static bool phase(struct coarsening *c, const char *name, bool (*work)(struct coarsening *))
{
    if (!work(c))
        return false;
    job_end_phase(c->job, name);
    return true;
}

static bool run_phases(struct coarsening *c)
{
    struct options *options = c->options;
    return (!options->vectors || phase(c, "read_vectors", read_vectors)) &&
           (!given(options, OPT(GENERATE)) || rehearse(c)) &&
           load_operator(c->job, options, &c->op) && describe_operator(c) && check_shapes(c) &&
           (options->vectors || phase(c, "null_vectors", find_vectors)) &&
           phase(c, "orthonormalise", orthonormalise) && phase(c, "coarsen", coarsen) &&
           phase(c, "galerkin_check", check_galerkin) &&
           (!given(options, OPT(INVERSE)) || phase(c, "inverse", invert)) &&
           (!options->out || phase(c, "write", save));
}

static bool count_tasks(struct coarsening *c)
{
    for (int k = 0; k < starmg_stage_count(); k++) {
        starmg_stage_statistics stage = {.size = sizeof stage};
        if (!job_call(c->job, starmg_context_stage_statistics(c->job->context, k, &stage)))
            return false;
        if (stage.cpu_tasks || stage.cuda_tasks)
            json_object_set_new(c->tasks, stage.name,
                                json_pack("{s:I, s:I}", "cpu", (json_int_t)stage.cpu_tasks, "cuda",
                                          (json_int_t)stage.cuda_tasks));
    }
    return true;
}

static json_t *seconds_json(const struct job *job)
{
    json_t *seconds = json_object();
    for (int i = 0; i < job->phases; i++)
        json_object_set_new(seconds, job->phase[i].name, json_real(job->phase[i].seconds));
    return seconds;
}

static json_t *coarsening_json(const struct coarsening *c)
{
    const starmg_coarsen_options how = chosen_coarsening(c->options);
    return with_parameters(
        json_pack("{s:s, s:o, s:o, s:f, s:o, s:o}", "coarsening", coarsening_name(how.coarsening),
                  "dims", extents_json(c->fine.dims), "coarse_dims",
                  extents_json(c->shape.coarse_dims), "galerkin_error", c->galerkin_error,
                  "seconds", seconds_json(c->job), "tasks", json_incref(c->tasks)),
        c->options);
}

static void print_seconds(struct job *job)
{
    double total = 0;
    print_text(job, "\n");
    print_row(job, "phase", "%10s", "seconds");
    for (int i = 0; i < job->phases; i++) {
        print_row(job, job->phase[i].name, "%10.4f", job->phase[i].seconds);
        total += job->phase[i].seconds;
    }
    print_row(job, "total", "%10.4f", total);
}

static void print_tasks(struct job *job, json_t *tasks)
{
    print_text(job, "\n");
    print_row(job, "stage", "%10s %11s", "CPU tasks", "CUDA tasks");
    const char *name;
    json_t *counts;
    json_object_foreach(tasks, name, counts)
        print_row(job, name, "%10" JSON_INTEGER_FORMAT " %11" JSON_INTEGER_FORMAT,
                  json_integer_value(json_object_get(counts, "cpu")),
                  json_integer_value(json_object_get(counts, "cuda")));
}

static bool print_coarsening(const struct coarsening *c)
{
    struct job *job = c->job;
    const starmg_coarsen_options how = chosen_coarsening(c->options);
    print_row(job, "operator", "%s on %s, %s precision", operator_name(c->fine.type),
              extents_text(c->fine.dims).text, precision_name(c->fine.precision));
    print_row(job, "coarsening", "%s, %s graph, %s aggregates, N = %d",
              coarsening_name(how.coarsening), graph_name(how.graph),
              extents_text(c->shape.block).text, c->options->nvec);
    print_parameters(job, c->options);
    print_row(job, "coarse lattice", "%s", extents_text(c->shape.coarse_dims).text);
    print_row(job, "Galerkin error", "%.2e (passed)", c->galerkin_error);
    if (c->options->out)
        print_row(job, "written to", "%s", c->options->out);
    print_seconds(job);
    print_tasks(job, c->tasks);
    return true;
}

static bool run_coarsen(struct job *job, struct options *options)
{
    struct coarsening c = {.job = job,
                           .options = options,
                           .fine = {.size = sizeof c.fine},
                           .shape = {.size = sizeof c.shape},
                           .tasks = json_object()};
    const bool ok =
        run_phases(&c) && job_call(job, starmg_transfer_describe(c.transfer, &c.shape)) &&
        count_tasks(&c) &&
        (given(options, OPT(JSON)) ? print_json(job, coarsening_json(&c)) : print_coarsening(&c));
    json_decref(c.tasks);
    return ok;
}

const struct command coarsen_command = {
    .name = "coarsen",
    .summary = "build a coarse operator and check it",
    .usage = "--operator NAME LINKS PARAMETERS --block XxYxZxT\n"
             "                      (--nvec N | --vectors V.npy) [--out DIR] [options]",
    .description =
        "Finds null vectors, builds X and Y, in single precision by default, and checks the\n"
        "Galerkin identity. LINKS is --gauge, --generate, --fat-links or --from. Wilson types\n"
        "need --kappa, and staggered types --mass. DIR receives V.npy, X.npy, Y.npy and\n"
        "manifest.json.\n"
        "\n"
        "  starmg coarsen --generate 8x8x8x8 --operator clover --kappa 0.13 --csw 1.7 \\\n"
        "                 --block 4x4x4x4 --nvec 24 --out coarse",
    .takes = OPERATOR_OPTIONS | COARSENING_OPTIONS | OPT(BLOCK) | OPT(NVEC) | OPT(VECTORS) |
             OPT(RELAX_ITERATIONS) | OPT(INVERSE) | OPT(OUT),
    .needs = {OPT(OPERATOR), OPT(BLOCK), OPT(NVEC) | OPT(VECTORS)},
    .defaults = {.precision = STARMG_SINGLE},
    .saves_operator = true,
    .run = run_coarsen,
};
