/* What a context makes of its workers and its environment: kernels, memory and tiles. */
#ifndef RUNTIME_RESOURCES_H
#define RUNTIME_RESOURCES_H

#include "runtime/runtime.h"

/* Local, before the workers start. Reads the STARMG_* variables, and checks the request. */
void resources_check(struct runtime *rt, const struct worker_request *request);

/* Collective. Fails if workers that were running already cannot meet the request. */
bool resources_survey(struct runtime *rt, const struct worker_request *request);

/* Local. Measures this rank's room in memory again, since the host may have taken some. False if
 * too little is left even for StarPU's and MPI's own needs. */
bool resources_measure_room(struct runtime *rt);

#endif
