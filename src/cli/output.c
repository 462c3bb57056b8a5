/* Tables and JSON on standard output. */
#include "src/cli/output.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void print_values(struct job *job, const char *format, va_list values)
{
    job_clear_progress(job);
    if (job->rank == 0)
        vprintf(format, values);
}

bool print_text(struct job *job, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_values(job, format, values);
    va_end(values);
    return true;
}

bool print_row(struct job *job, const char *label, const char *format, ...)
{
    print_text(job, "%-*s", LABEL_WIDTH, label);
    va_list values;
    va_start(values, format);
    print_values(job, format, values);
    va_end(values);
    return print_text(job, "\n");
}

bool print_json(struct job *job, json_t *object)
{
    if (!object)
        return job_fail(job, "the results do not fit in JSON; run again without --json");
    if (job->rank == 0)
        json_dumpf(object, stdout, JSON_PRESERVE_ORDER);
    json_decref(object);
    return print_text(job, "\n");
}

json_t *extents_json(const int extents[4])
{
    return json_pack("[iiii]", extents[0], extents[1], extents[2], extents[3]);
}

bool flush_output(struct job *job)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           job_fail(job, "cannot write to standard output: %s; redirect it elsewhere",
                    strerror(errno));
}
