/* starmg apply: one form of an operator, applied to the spinors in a file. */
#include "src/cli/commands.h"
#include "src/cli/inputs.h"
#include "src/cli/output.h"
#include "src/cli/parameters.h"
#include "src/cli/values.h"

#include <math.h>

struct apply_report {
    starmg_field_spec spec;
    double in_norm2, out_norm2;
};

static json_t *apply_json(const struct options *options, const struct apply_report *report)
{
    return with_parameters(json_pack("{s:o, s:f, s:f}", "dims", extents_json(report->spec.dims),
                                     "in_norm", sqrt(report->in_norm2), "out_norm",
                                     sqrt(report->out_norm2)),
                           options);
}

static bool print_apply(struct job *job, const struct options *options,
                        const struct apply_report *report)
{
    print_row(job, "operator", "%s on %s, %s precision", operator_name(options->type),
              extents_text(report->spec.dims).text, precision_name(options->precision));
    print_parameters(job, options);
    print_row(job, "|in|", "%.12e", sqrt(report->in_norm2));
    print_row(job, "|out|", "%.12e", sqrt(report->out_norm2));
    return print_row(job, "written to", "%s", options->out);
}

static bool measure(struct job *job, const struct options *options, const starmg_field *field,
                    double *norm2)
{
    const starmg_status status = starmg_field_norm2(field, norm2);
    if (status != STARMG_ERROR_DATA)
        return job_call(job, status);
    return job_fail(
        job, "the values in %s or the parameters are too large for %s precision; scale them down",
        options->in, precision_name(options->precision));
}

static bool run_apply(struct job *job, struct options *options)
{
    struct apply_report report;
    starmg_operator *op;
    starmg_field *in, *out;
    const bool done = read_spinors(job, options->in, options->precision, &in) &&
                      load_operator(job, options, &op) && check_fits(job, op, in, options->in) &&
                      spinor_spec(job, op, 0, &report.spec) && field_like(job, in, &out) &&
                      job_call(job, starmg_operator_apply(op, chosen_form(options), in, out)) &&
                      measure(job, options, in, &report.in_norm2) &&
                      measure(job, options, out, &report.out_norm2) &&
                      job_call(job, starmg_field_write_spinors(out, options->out));
    if (!done)
        return false;
    return given(options, OPT(JSON)) ? print_json(job, apply_json(options, &report))
                                     : print_apply(job, options, &report);
}

const struct command apply_command = {
    .name = "apply",
    .summary = "apply an operator to a spinor, or a batch of them",
    .usage = "--operator NAME LINKS PARAMETERS --in A.npy --out B.npy [options]",
    .description =
        "Applies M, its adjoint, a Schur form or K M, in double precision by default. LINKS is\n"
        "--gauge, --generate, --fat-links or --from. Wilson types need --kappa, and staggered\n"
        "types --mass.",
    .takes = OPERATOR_OPTIONS | FORM_OPTIONS | OPT(IN) | OPT(OUT),
    .needs = {OPT(OPERATOR), OPT(IN), OPT(OUT)},
    .defaults = {.precision = STARMG_DOUBLE},
    .run = run_apply,
};
