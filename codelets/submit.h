/* The last step of every insert function. */
#ifndef CODELETS_SUBMIT_H
#define CODELETS_SUBMIT_H

#include "codelets/task.h"

/* Copies the task into a kernel call, and hands that to the open chain or else to StarPU. After a
 * failure it drops the task. */
void task_submit(struct task *task, double flops);

#endif
