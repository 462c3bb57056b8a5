/* Opening and closing a runtime, and beginning a call on it. This is the top of the folder: it puts
 * together the other parts, and none of them depends on it. */
#ifndef RUNTIME_LIFETIME_H
#define RUNTIME_LIFETIME_H

#include "runtime/runtime.h"

/* Collective, on a zeroed runtime that may hold an error already. `order` is this rank's number in
 * the process grid. runtime_close must follow even a failure. */
bool runtime_open(struct runtime *rt, MPI_Comm comm, int order,
                  const struct worker_request *request);
void runtime_close(struct runtime *rt);

/* Begins a call: forgets the latest failure, renews the reserve and measures the room in memory. If
 * MPI can no longer be used, it records that, and no agreement succeeds. */
void runtime_recover(struct runtime *rt);

#endif
