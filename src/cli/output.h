/* Standard output, which rank 0 alone writes. A command prints
 * once its work is done, so a failed run prints nothing. */
#ifndef SRC_CLI_OUTPUT_H
#define SRC_CLI_OUTPUT_H

#include "src/cli/job.h"

#include <jansson.h>

enum { LABEL_WIDTH = 18 };

/* These return true; a failed write is found by flush_output. */
bool print_text(struct job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool print_row(struct job *job, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Prints and releases `object`. NULL, which is how jansson fails, is an error. */
bool print_json(struct job *job, json_t *object);
json_t *extents_json(const int extents[4]);

bool flush_output(struct job *job);

#endif
