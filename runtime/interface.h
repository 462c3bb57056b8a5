/* What StarPU knows of the library's data: its variable interface, with faster copies of large
 * pageable arrays, with early messages that can go to a GPU, and with last resorts for a full
 * memory.
 *
 * A host may fill a GPU after StarPU has measured it. StarPU then evicts what it can, and would
 * wait for ever for the rest. Instead, the GPU borrows pinned memory from the host. If the host's
 * own memory is full, nothing can stand in, and the process is aborted. */
#ifndef RUNTIME_INTERFACE_H
#define RUNTIME_INTERFACE_H

#include <starpu.h>
#include <stdbool.h>

/* `is_cached` lets StarPU keep the memory of a deleted handle for the next of its size. */
struct starpu_data_interface_ops *interface_ops(bool is_cached);

/* Whether CUDA has ever failed to copy a message to a GPU. */
bool interface_has_lost_a_message(void);

/* Whether any GPU of the process holds borrowed memory. */
bool interface_borrows(void);

#endif
