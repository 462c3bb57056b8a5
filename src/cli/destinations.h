/* Checks of --out and --save, made before any work: a result must not replace an input or another
 * result, and the library must be willing to write it. */
#ifndef SRC_CLI_DESTINATIONS_H
#define SRC_CLI_DESTINATIONS_H

#include "src/cli/commands.h"

/* Collective. */
bool check_destinations(struct job *job, const struct command *command,
                        const struct options *options);

#endif
