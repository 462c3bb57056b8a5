/* Point sources at the origin, and the pion correlator from their solutions. */
#ifndef SRC_CLI_POINT_H
#define SRC_CLI_POINT_H

#include "src/cli/job.h"

/* A batch with a source for each spin and colour. */
bool point_sources(struct job *job, const starmg_operator *op, starmg_field **sources);

/* pion[t] is the sum of |value|^2 over a time slice, on every rank. */
bool pion_correlator(struct job *job, const starmg_field *solutions, double *pion);

#endif
