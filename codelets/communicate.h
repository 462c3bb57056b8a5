/* Exchanges of faces and sums over ranks, by the context's transport. Neither waits for other
 * ranks.
 *
 * A transport that runs in tasks needs all ranks to start those in one order, under any scheduler.
 * So each updates the context's token. */
#ifndef CODELETS_COMMUNICATE_H
#define CODELETS_COMMUNICATE_H

#include "runtime/transport.h"

void insert_exchange(struct runtime *rt, const struct exchange *exchange);

/* Adds up the ranks' buffers as integers of 64 bits, or else of 32. */
void insert_all_reduce(struct runtime *rt, starpu_data_handle_t buffer, bool has_64_bits);

#endif
