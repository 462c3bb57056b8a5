/* StarPU-MPI's detached messages. Between two ranks, the n-th send meets the n-th receive.
 *
 * A message's tag is that number n. StarPU-MPI keeps a record of each tag that it has ever seen, so
 * the numbers start again from time to time. */
#ifndef RUNTIME_MESSAGES_H
#define RUNTIME_MESSAGES_H

#include "runtime/runtime.h"

enum { MAX_MESSAGE_BYTES = 1 << 30 };

/* The next numbers for the messages to and from one rank. */
struct peer {
    uint32_t sent, received;
};

/* Starts an exchange: a set of messages that both of their ranks post before they start another.
 * It may wait for the tasks and messages so far. */
void messages_begin_exchange(struct runtime *rt);

void messages_send(struct runtime *rt, starpu_data_handle_t buffer, int rank);
void messages_receive(struct runtime *rt, starpu_data_handle_t buffer, int rank);

#endif
