/* Making a transfer, and moving spinors with it. */
#ifndef GRAPHS_TRANSFER_H
#define GRAPHS_TRANSFER_H

#include "codelets/transfer.h"

/* Waits. Fails, and keeps the old vectors, if one depends on those before it. */
void transfer_set_vectors(struct transfer *p, const struct field *vectors,
                          enum precision precision);

struct layout transfer_coarse_layout(const struct transfer *p);

/* Spinors are in the transfer's arithmetic, and in its fine or coarse layout. */
void transfer_restrict(const struct transfer *p, const struct field *fine,
                       const struct field *coarse);
void transfer_prolong(const struct transfer *p, const struct field *coarse,
                      const struct field *fine);

#endif
