/* starmg gauge: reads or generates a gauge field, measures it, and converts it to .npy. */
#include "src/cli/commands.h"
#include "src/cli/inputs.h"
#include "src/cli/output.h"
#include "src/cli/parameters.h"
#include "src/cli/values.h"

struct gauge_report {
    starmg_gauge_file_info file;
    starmg_field_spec spec;
    starmg_gauge_info measured;
};

static json_t *gauge_json(const struct gauge_report *report)
{
    return json_pack("{s:s, s:o, s:f, s:f, s:s, s:b, s:b, s:b}", "format", report->file.format,
                     "dims", extents_json(report->spec.dims), "plaquette",
                     report->measured.plaquette, "link_trace", report->measured.link_trace,
                     "checksum", report->file.checksum, "sign_folded", report->measured.sign_folded,
                     "open", report->measured.open, "staggered_phases",
                     report->measured.staggered_phases);
}

static bool print_gauge(struct job *job, const struct options *options,
                        const struct gauge_report *report)
{
    print_row(job, "format", "%s", report->file.format);
    print_row(job, "lattice", "%s", extents_text(report->spec.dims).text);
    print_parameters(job, options);
    print_row(job, "plaquette", "%.12f", report->measured.plaquette);
    print_row(job, "link trace", "%.12f", report->measured.link_trace);
    if (report->measured.sign_folded)
        print_row(job, "time boundary", "the links hold the antiperiodic sign");
    if (report->measured.open)
        print_row(job, "time boundary", "open: the time links of the last slice are zero");
    if (report->measured.staggered_phases)
        print_row(job, "phases", "the links hold staggered phases");
    return print_row(job, "checksum", "%s", report->file.checksum);
}

static bool write_gauge(struct job *job, const struct options *options, const starmg_field *gauge,
                        starmg_field_spec spec)
{
    if (options->precision == STARMG_DOUBLE)
        return job_call(job, starmg_field_write(gauge, options->out));
    spec.precision = options->precision;
    starmg_field *rounded;
    return job_call(job, starmg_field_create(job->context, &spec, &rounded)) &&
           job_call(job, starmg_field_copy(gauge, rounded)) &&
           job_call(job, starmg_field_write(rounded, options->out));
}

static bool run_gauge(struct job *job, struct options *options)
{
    struct gauge_report report = {
        .file = {.size = sizeof report.file, .format = "generated", .checksum = "none"},
        .spec = {.size = sizeof report.spec},
        .measured = {.size = sizeof report.measured}};
    if (given(options, OPT(BOUNDARY_T)))
        job_warn(job, "--boundary-t is for operators; the links are taken as they are stored");
    starmg_field *gauge;
    const bool done = load_gauge(job, options, &gauge, &report.file) &&
                      job_call(job, starmg_field_describe(gauge, &report.spec)) &&
                      job_call(job, starmg_gauge_measure(gauge, &report.measured)) &&
                      (!options->out || write_gauge(job, options, gauge, report.spec));
    if (!done)
        return false;
    return given(options, OPT(JSON))
               ? print_json(job, with_parameters(gauge_json(&report), options))
               : print_gauge(job, options, &report);
}

const struct command gauge_command = {
    .name = "gauge",
    .summary = "describe, verify and convert a gauge field",
    .usage = "(--gauge FILE | --generate XxYxZxT) [--out U.npy] [options]",
    .description =
        "Verifies a file's checksums and header, and measures the plaquette and the link\n"
        "trace. --out writes the links as .npy, in double precision by default.",
    .takes = GAUGE_OPTIONS | OPT(BOUNDARY_T) | OPT(OUT),
    .needs = {OPT(GAUGE) | OPT(GENERATE)},
    .defaults = {.precision = STARMG_DOUBLE},
    .run = run_gauge,
};
