/* starmg solve: from links and sources to solutions. A solve that does not converge is still
 * reported, but writes no solution. */
#include "src/cli/commands.h"
#include "src/cli/inputs.h"
#include "src/cli/output.h"
#include "src/cli/parameters.h"
#include "src/cli/point.h"
#include "src/cli/rules.h"
#include "src/cli/solving.h"
#include "src/cli/sources.h"
#include "src/cli/values.h"

#include <inttypes.h>
#include <stdio.h>

struct attempt {
    starmg_solver_info info;
    starmg_solver_options used;
    starmg_solve_result result;
    bool converged;
};

struct solving {
    struct job *job;
    struct options *options;
    starmg_operator *op;
    starmg_field *b, *guess, *x;
    struct attempt main, baseline;
    bool has_pion;
    double pion[STARMG_MAX_EXTENT];
};

/* ---- The work ---- */

static int width_of(const starmg_field *spinors)
{
    starmg_field_spec spec = {.size = sizeof spec};
    starmg_field_describe(spinors, &spec);
    return spec.vectors ? spec.vectors : 1;
}

static bool check_guess(struct solving *s)
{
    return check_fits(s->job, s->op, s->guess, s->options->guess) &&
           (width_of(s->guess) == width_of(s->b) ||
            job_fail(s->job, "%s holds %d spinors, but there are %d sources", s->options->guess,
                     width_of(s->guess), width_of(s->b)));
}

static bool read_inputs(struct solving *s)
{
    struct job *job = s->job;
    struct options *options = s->options;
    const bool point = is_point_source(options);
    return (point || read_spinors(job, options->source, STARMG_DOUBLE, &s->b)) &&
           (!options->guess || read_spinors(job, options->guess, STARMG_DOUBLE, &s->guess)) &&
           load_operator_to_solve(job, options, &s->op) &&
           (point ? make_point_sources(job, options, s->op, &s->b)
                  : check_fits(job, s->op, s->b, options->source)) &&
           (!s->guess || check_guess(s)) && field_like(job, s->b, &s->x);
}

static bool has_odd_extent(const int dims[4])
{
    return (dims[0] | dims[1] | dims[2] | dims[3]) & 1;
}

/* What can be refused before a field is read or generated. */
static bool check_solve_options(struct job *job, const struct options *options)
{
    if (options->tol >= 1)
        return job_fail(job, "--tol must be below 1, not %g", options->tol);
    if (!is_point_source(options))
        return !given(options, OPT(SOURCE_AT)) ||
               job_fail(job, "--source-at is for --source point; leave it out");
    return !given(options, OPT(GENERATE)) || check_source_site(job, options, options->generate);
}

/* The library would refuse this only after the setup. */
static bool check_schur_fits(struct solving *s)
{
    starmg_operator_info op = {.size = sizeof op};
    starmg_operator_describe(s->op, &op);
    return !given(s->options, OPT(SCHUR)) || !has_odd_extent(op.dims) ||
           job_fail(s->job, "--schur needs even extents, not %s", extents_text(op.dims).text);
}

/* Not converging is a failure only if the attempt `matters`, and even then this returns true. */
static bool attempt(struct solving *s, const struct options *options, bool matters,
                    struct attempt *a)
{
    struct job *job = s->job;
    starmg_solver *solver;
    a->info.size = sizeof a->info;
    a->used.size = sizeof a->used;
    if (!make_solver(job, options, s->op, &solver) ||
        !job_call(job, starmg_solver_describe(solver, &a->info, &a->used)) ||
        (options->save && !job_call(job, starmg_solver_save(solver, options->save))) ||
        (s->guess && !job_call(job, starmg_field_copy(s->guess, s->x))))
        return false;
    const starmg_status status = run_solver(job, options, solver, s->b, s->x, &a->result);
    const bool ran = status == STARMG_SUCCESS || status == STARMG_ERROR_NOT_CONVERGED;
    a->converged = status == STARMG_SUCCESS;
    if (matters || !ran)
        job_call(job, status);
    starmg_solver_destroy(solver);
    return ran;
}

/* A baseline that cannot run takes nothing away from the solve that did. */
static void compare(struct solving *s)
{
    struct options options = *s->options;
    options.method = operator_takes(options.type, OPT(MASS)) ? STARMG_CG : STARMG_BICGSTAB;
    options.save = options.load = NULL;
    if (attempt(s, &options, false, &s->baseline))
        return;
    s->baseline.info.levels = 0;
    job_forgive(s->job, "the solver to compare with could not run");
}

static bool use_solution(struct solving *s)
{
    s->has_pion = is_point_source(s->options) && !given(s->options, OPT(SCHUR) | OPT(NORMAL));
    return (!s->has_pion || pion_correlator(s->job, s->x, s->pion)) &&
           (!s->options->out ||
            job_call(s->job, starmg_field_write_spinors(s->x, s->options->out)));
}

static void warn_of_levels(struct solving *s)
{
    bool any = false;
    for (int l = 0; l < s->main.info.levels; l++)
        any |= has_odd_extent(s->main.info.dims[l]);
    if (any)
        job_warn(s->job, "a level has an odd extent, so it is iterated without the Schur form");
    const starmg_solver_options *lists = &s->options->hierarchy;
    const int end = s->main.info.levels;
    if (lists->setup_iterations[end - 1] || lists->mu_factor[end - 1] != 0 ||
        (end < STARMG_MAX_LEVELS && (lists->smoother[end] || lists->smoothing[end] ||
                                     lists->krylov[end] || lists->coarse_tolerance[end] != 0)))
        job_warn(s->job, "a list has values for more levels than there are; --levels adds some");
}

/* ---- The report ---- */

static json_t *level_json(const struct attempt *a, int l)
{
    json_t *level =
        json_pack("{s:o, s:b, s:I, s:f}", "dims", extents_json(a->info.dims[l]), "even_odd",
                  a->info.even_odd[l], "iterations", (json_int_t)a->result.level_iterations[l],
                  "seconds", a->result.level_seconds[l]);
    if (l < a->info.levels - 1) {
        json_object_set_new(level, "block", extents_json(a->used.block[l]));
        json_object_set_new(level, "nvec", json_integer(a->used.vectors[l]));
    }
    return level;
}

static json_t *attempt_json(const struct options *options, const struct attempt *a)
{
    json_t *levels = json_array();
    for (int l = 0; l < a->info.levels; l++)
        json_array_append_new(levels, level_json(a, l));
    json_t *object = json_pack("{s:s, s:b, s:f, s:f, s:o}", "solver", method_name(a->used.method),
                               "converged", a->converged, "setup_seconds", a->info.setup_seconds,
                               "solve_seconds", a->result.seconds, "levels", levels);
    add_result_json(object, options, &a->result);
    return object;
}

static json_t *solving_json(const struct solving *s)
{
    json_t *object = attempt_json(s->options, &s->main);
    if (s->has_pion) {
        json_t *pion = json_array();
        for (int t = 0; t < s->main.info.dims[0][3]; t++)
            json_array_append_new(pion, json_real(s->pion[t]));
        json_object_set_new(object, "pion", pion);
    }
    if (s->baseline.info.levels)
        json_object_set_new(object, "compared", attempt_json(s->options, &s->baseline));
    return with_parameters(object, s->options);
}

static void print_levels(struct job *job, const struct attempt *a)
{
    print_text(job, "\n%-6s %-14s %-10s %5s %9s %11s %9s\n", "level", "lattice", "aggregate", "N",
               "even-odd", "iterations", "seconds");
    for (int l = 0; l < a->info.levels; l++) {
        print_text(job, "%-6d %-14s ", l, extents_text(a->info.dims[l]).text);
        if (l < a->info.levels - 1)
            print_text(job, "%-10s %5d", extents_text(a->used.block[l]).text, a->used.vectors[l]);
        else
            print_text(job, "%16s", "");
        print_text(job, " %9s %11" PRId64 " %9.3f\n", a->info.even_odd[l] ? "yes" : "no",
                   a->result.level_iterations[l], a->result.level_seconds[l]);
    }
}

static void print_attempt(const struct solving *s, const struct attempt *a)
{
    static const char *const titles[] = {"multigrid", "BiCGStab", "CG"};
    const starmg_solve_result *result = &a->result;
    char tail[32] = "-";
    if (s->options->criterion != STARMG_RESIDUAL)
        snprintf(tail, sizeof tail, "%.2e", largest_of(result->tail_residual, result->sources));
    print_row(s->job, titles[a->used.method], "%10d %14.2e %10.3f %10.3f %14s%s",
              outer_iterations(result), largest_of(result->true_residual, result->sources),
              a->info.setup_seconds, result->seconds, tail, a->converged ? "" : "  not converged");
    if (result->fallback_iterations)
        print_row(s->job, "", "%10d of them by CG, after %s had stalled",
                  result->fallback_iterations, titles[a->used.method]);
}

static bool print_solving(const struct solving *s)
{
    struct job *job = s->job;
    print_row(job, "operator", "%s on %s", operator_name(s->options->type),
              extents_text(s->main.info.dims[0]).text);
    print_parameters(job, s->options);
    print_row(job, "sources", "%d", s->main.result.sources);
    if (s->options->out && s->main.converged)
        print_row(job, "written to", "%s", s->options->out);
    if (s->main.info.levels > 1)
        print_levels(job, &s->main);
    for (int t = 0; s->has_pion && t < s->main.info.dims[0][3]; t++)
        print_text(job, "%s%-6d %.9e\n", t ? "" : "\nt      pion\n", t, s->pion[t]);
    print_text(job, "\n");
    print_row(job, "solver", "%10s %14s %10s %10s %14s", "iterations", "true residual", "setup s",
              "solve s", "tail residual");
    print_attempt(s, &s->main);
    if (s->baseline.info.levels)
        print_attempt(s, &s->baseline);
    return true;
}

static bool run_solve(struct job *job, struct options *options)
{
    struct solving s = {.job = job, .options = options};
    if (!check_solve_options(job, options) || !read_inputs(&s) || !check_schur_fits(&s) ||
        !attempt(&s, options, true, &s.main))
        return false;
    warn_of_levels(&s);
    record_solver(&s.main.used, options);
    if (s.main.converged && !use_solution(&s))
        return false;
    if (s.main.converged && given(options, OPT(COMPARE)))
        compare(&s);
    return given(options, OPT(JSON)) ? print_json(job, solving_json(&s)) : print_solving(&s);
}

const struct command solve_command = {
    .name = "solve",
    .summary = "solve with multigrid, BiCGStab or CG",
    .usage = "--operator NAME LINKS PARAMETERS --source point|B.npy [--out X.npy] [options]",
    .description =
        "Solves M x = b in double precision, around a multigrid cycle in --precision (single).\n"
        "LINKS is --gauge, --generate, --fat-links or --from. --source point solves for every\n"
        "spin and colour at one site, and reports the pion correlator.\n"
        "\n"
        "  starmg solve --generate 8x8x8x8 --operator clover --kappa 0.133 --csw 1.769 \\\n"
        "               --source point --compare",
    .takes = OPERATOR_OPTIONS | SOLVER_OPTIONS | OPT(SOURCE) | OPT(SOURCE_AT) | OPT(GUESS) |
             OPT(COMPARE) | OPT(SAVE) | OPT(LOAD) | OPT(ALLOW_OTHER_OPERATOR) | OPT(OUT),
    .needs = {OPT(OPERATOR), OPT(SOURCE)},
    .defaults = {.precision = STARMG_SINGLE},
    .run = run_solve,
};
