/* Successive tasks of one stage as a single task.
 *
 * StarPU starts a task only once the one before has ended, which idles a GPU for longer than a
 * coarse hop takes. On a field of one tile there is no other work for the gap, and no schedule to
 * lose. */
#ifndef CODELETS_CHAIN_H
#define CODELETS_CHAIN_H

#include "codelets/packet.h"

struct chain {
    struct held_back held_back;
    struct task task; /* with the buffers of all its packets */
    struct packet *first, *last;
};

/* Between these two, tasks are chained if `model` is one tile on one rank. Nothing there may read
 * a handle from the host. */
void chain_open(struct chain *chain, const struct field *model);
void chain_close(struct chain *chain);

/* False if there is no open chain. */
bool chain_take(const struct task *task, struct packet *packet);

#endif
