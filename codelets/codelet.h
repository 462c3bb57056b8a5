/* The stages as StarPU knows them: codelets, with a wrapper for each kind of worker. */
#ifndef CODELETS_CODELET_H
#define CODELETS_CODELET_H

#include "codelets/packet.h"

/* Hands a task and its packet to StarPU. One that no GPU has room for is run before this returns.
 */
void codelet_submit(struct task *task, struct packet *packet);

#endif
