/* The sources of --source point. */
#ifndef SRC_CLI_SOURCES_H
#define SRC_CLI_SOURCES_H

#include "src/cli/options.h"

/* Whether --source-at is a site of a lattice with these extents on which the system has unknowns.
 */
bool check_source_site(struct job *job, const struct options *options, const int dims[4]);

/* A batch with a source at --source-at for each spin and colour. */
bool make_point_sources(struct job *job, const struct options *options, const starmg_operator *op,
                        starmg_field **sources);

#endif
