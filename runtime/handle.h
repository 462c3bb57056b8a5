/* StarPU's handles, and the count of the bytes behind them.
 *
 * StarPU's own cache would keep memory of every size that it has ever seen, so it is off for these.
 * The library keeps idle handles for reuse instead: see runtime/pool.h and runtime/spares.h. */
#ifndef RUNTIME_HANDLE_H
#define RUNTIME_HANDLE_H

#include "runtime/runtime.h"

/* A handle without a home. It must be idle, and done with by all tasks, before it is deleted. */
starpu_data_handle_t handle_create(struct runtime *rt, size_t bytes);
void handle_delete(struct runtime *rt, starpu_data_handle_t handle);

/* Marks one as idle, or as in use again. */
void handle_retire(struct runtime *rt, starpu_data_handle_t handle);
void handle_revive(struct runtime *rt, starpu_data_handle_t handle);

/* A mark that the pool keeps on its buffers. */
void handle_mark_as_message(starpu_data_handle_t handle);
bool handle_is_message(starpu_data_handle_t handle);

/* To be called before each task, message or acquisition that uses a handle. */
void handle_note_access(struct runtime *rt, starpu_data_handle_t handle,
                        enum starpu_data_access_mode mode);

/* A handle on the caller's memory. starpu_data_unregister brings that up to date, and ends it. */
starpu_data_handle_t handle_wrap(struct runtime *rt, unsigned node, const void *memory,
                                 size_t bytes);

/* A copy of a few bytes of the caller's, for tasks to read. It is freed after the last of those.
 * Without `contents`, the caller acquires it and fills it in. */
starpu_data_handle_t constants_create(struct runtime *rt, const void *contents, size_t bytes);
void constants_release(struct runtime *rt, starpu_data_handle_t constants);

#endif
