/* The transport on NCCL, for ranks that drive one GPU each. */
#ifndef RUNTIME_TRANSPORT_NCCL_H
#define RUNTIME_TRANSPORT_NCCL_H

#include "runtime/transport.h"

/* Collective, once the channel is open. Returns the transport on every rank or on none. Then `why`
 * has the cause, the same on all. */
const struct transport *nccl_transport_open(struct runtime *rt, int gpu, struct error *why);

/* When no task is left. It need not have been opened. */
void nccl_transport_close(struct runtime *rt);

#endif
