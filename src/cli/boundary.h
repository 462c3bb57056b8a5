/* Boundary conditions: those that the command line asks for, less what a gauge file's links hold of
 * them already. */
#ifndef SRC_CLI_BOUNDARY_H
#define SRC_CLI_BOUNDARY_H

#include "src/cli/options.h"

/* Looks at the links of --gauge, and writes into the options what they hold. Open links make open
 * boundaries the default. */
bool inspect_links(struct job *job, struct options *options, const starmg_field *gauge);

/* Whether the boundary options fit each other. With --gauge, ask after inspect_links. */
bool check_boundary(struct job *job, const struct options *options);

/* Fills in the members that describe the boundaries of thin links. */
void set_boundary(const struct options *options, starmg_operator_options *parameters);

#endif
