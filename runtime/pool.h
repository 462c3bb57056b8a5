/* Buffers for faces, messages, sums and workspaces. One that is given back is kept, and used
 * again for the next request of its size. */
#ifndef RUNTIME_POOL_H
#define RUNTIME_POOL_H

#include "runtime/handle.h"

enum { POOL_RESTING_BYTES = 128 << 10 };

/* The contents of a buffer are undefined. Tasks that were submitted may go on using one that is
 * given back, which may be NULL. */
starpu_data_handle_t pool_take(struct runtime *rt, size_t bytes);
void pool_give_back(struct runtime *rt, starpu_data_handle_t buffer);

/* For tasks that run in the order of their submission anyway: any idle buffer will do. */
starpu_data_handle_t pool_take_at_once(struct runtime *rt, size_t bytes);

/* A buffer that goes to or comes from another rank gets a copy in pinned host memory, which stalls
 * a GPU for milliseconds. So those that have one are kept for that use. */
starpu_data_handle_t pool_take_message(struct runtime *rt, size_t bytes);

/* Starts an exchange or a sum. A buffer that came back in one round is not reused in the next, so
 * that the next halo need not wait for the readers of this one. */
void pool_next_round(struct runtime *rt);

/* Deletes the idle buffers. The runtime must be drained. */
void pool_empty(struct runtime *rt);

#endif
