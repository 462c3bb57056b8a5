/* A chain: successive tasks, submitted as a single task.
 *
 * StarPU starts a task only once the one that it depends on has ended, which idles a GPU for longer
 * than a coarse hop takes. On a field of one tile there is no other work to fill that gap, and the
 * scheduler has no choice that a chain would take from it.
 *
 * Unless it is mixed, a chain holds tasks of one stage, and the vector operations between them.
 * With a transport that runs in tasks it also holds the packing and communication around them, so a
 * whole smoother is one task on several ranks too. Its hops then overlap their exchanges by their
 * roles:
 *
 *     side stream        pack -> exchange -> exterior
 *     worker's stream    interior --------------------> next hop */
#ifndef CODELETS_CHAIN_H
#define CODELETS_CHAIN_H

#include "codelets/kernel_call.h"

struct chain {
    struct held_back held_back;
    struct task task; /* with the buffers of all its kernel calls */
    struct kernel_call *first, *last;
    enum stage work, communication; /* its stage of each kind, or STAGE_COUNT */
    bool may_mix, is_mixed;         /* stages of one kind */
    double head_start;              /* the bytes that end it; infinite until the first wait */
};

/* Between these two, tasks on fields like `model` are chained where that is of use. A chain ends
 * where the host waits for a result, and the next begins. An inner pair has no effect. */
void chain_open(struct chain *chain, const struct field *model);
void chain_close(struct chain *chain);

/* Opens a chain that takes all stages, unless a trace or a history-based model is to tell them
 * apart. */
void chain_open_mixed(struct chain *chain, const struct field *model);

/* Appends the task's kernel call to the open chain. Returns false if there is none. */
bool chain_take(const struct task *task, struct kernel_call *call);

#endif
