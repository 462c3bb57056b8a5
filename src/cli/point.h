/* The pion correlator, from the solutions for point sources. */
#ifndef SRC_CLI_POINT_H
#define SRC_CLI_POINT_H

#include "src/cli/job.h"

/* pion[t] is the sum of |value|^2 over a time slice, on every rank. */
bool pion_correlator(struct job *job, const starmg_field *solutions, double *pion);

#endif
