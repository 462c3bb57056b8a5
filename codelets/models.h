/* How a scheduler learns what a task will cost.
 *
 * By default a formula gives the time from the task's flops and bytes, so the first run is already
 * placed well. With STARMG_HISTORY_MODELS=1 StarPU times the tasks and keeps their means instead.
 */
#ifndef CODELETS_MODELS_H
#define CODELETS_MODELS_H

#include "codelets/task.h"

/* The formula: an overhead, plus the time of the flops or of the bytes, whichever is longer. Its
 * constants are those of one Xeon core and one H100. */
double model_microseconds(struct starpu_task *task, struct starpu_perfmodel_arch *arch,
                          unsigned implementation);

/* History-based models take tasks of one stage with the same footprint to last equally long. */
uint32_t model_footprint(struct starpu_task *task);

/* The footprint of a task that is being submitted. It covers the kernel's precision and instruction
 * set, the flops and bytes, the sizes of the buffers, and the shapes of the tiles among them. */
uint32_t footprint_of(const struct task *task, double flops);

#endif
