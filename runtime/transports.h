/* Choosing, opening and closing a context's transports. */
#ifndef RUNTIME_TRANSPORTS_H
#define RUNTIME_TRANSPORTS_H

#include "runtime/transport.h"

/* Local: checks STARMG_TRANSPORT. */
void transports_check(struct runtime *rt);

/* Collective, once the workers run. StarPU-MPI is always opened, and NCCL too where it suits.
 * transports_close must follow even a failure. */
bool transports_open(struct runtime *rt, const struct worker_request *request);
void transports_close(struct runtime *rt);

/* That of the transport which the context prefers, or "none". */
const char *transports_name(const struct runtime *rt);

#endif
