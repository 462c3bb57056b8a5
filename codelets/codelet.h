/* The stages as StarPU knows them: codelets, with a wrapper for each kind of worker. */
#ifndef CODELETS_CODELET_H
#define CODELETS_CODELET_H

#include "codelets/kernel_call.h"

/* Hands a task and its kernel call to StarPU. A task that no GPU has room for is run on the calling
 * thread before this returns. */
void codelet_submit(struct task *task, struct kernel_call *call);

#endif
