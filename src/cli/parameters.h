/* The parameters that every report states: each option that had a say in the result, with the value
 * that was used, whether that was given, a default, or chosen by the library. */
#ifndef SRC_CLI_PARAMETERS_H
#define SRC_CLI_PARAMETERS_H

#include "src/cli/options.h"

#include <jansson.h>

/* Adds them to a JSON object, under the options' names with _ for -, and returns it. Keys that it
 * has already are left as they are. */
json_t *with_parameters(json_t *object, const struct options *options);

/* Prints and releases such an object, as a paragraph of NAME=VALUE. */
void print_parameter_list(struct job *job, json_t *parameters);
void print_parameters(struct job *job, const struct options *options);

#endif
