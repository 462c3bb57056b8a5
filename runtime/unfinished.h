/* Tasks that end as soon as their kernels are launched.
 *
 * StarPU starts a task only once the one that it depends on has ended, which idles a GPU for about
 * 25 microseconds. Where one GPU runs all tasks, a stream keeps them in order anyway. So a task
 * there launches its kernels on a stream that StarPU does not wait for. Whatever else touches the
 * GPU's memory waits for that instead: another kind of task, a copy, a message, freeing, and the
 * end of a call or region. */
#ifndef RUNTIME_UNFINISHED_H
#define RUNTIME_UNFINISHED_H

#include <stdbool.h>

/* For a GPU's worker: the stream for a task, which follows all that it has launched before. After
 * launching the kernels of a task that `ends_at_launch`, it calls unfinished_add. */
void *unfinished_stream_for(bool ends_at_launch);
void unfinished_add(void);

/* Waits for the kernels of all such tasks that have ended. Any thread may call it. */
void unfinished_await(void);

/* CUDA's complaint if one of those kernels has failed, or NULL. */
const char *unfinished_complaint(void);

/* When the workers stop. */
void unfinished_release(void);

#endif
