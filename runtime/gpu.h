/* What the library asks CUDA itself, and not StarPU. A build without CUDA sees no GPU. */
#ifndef RUNTIME_GPU_H
#define RUNTIME_GPU_H

#include <hwloc.h>
#include <stdbool.h>

enum { NO_GPU = -1, GPU_ADDRESS_BYTES = 16 };

/* GPUs are numbered as CUDA numbers those that the process sees. */
int gpu_count(void);

/* Why the count is zero although a driver is installed and GPUs are not hidden; or NULL. */
const char *gpu_obstacle(void);

/* Makes the GPU the calling thread's, with a CUDA context. Returns NULL, or CUDA's complaint. */
const char *gpu_open(int gpu);

/* Its address on the bus, which is the same for every process; and the cores next to it. */
void gpu_address(int gpu, char address[GPU_ADDRESS_BYTES]);
void gpu_near_cores(int gpu, hwloc_topology_t topology, hwloc_cpuset_t near);

/* Whether the process has a CUDA context on it. */
bool gpu_is_in_use(int gpu);

/* NO_GPU for the host's memory. Managed memory counts as a GPU's. */
int gpu_holding(const void *pointer);

/* These two make the GPU the calling thread's. The second returns NULL, or CUDA's complaint. */
double gpu_free_bytes(int gpu);
const char *gpu_await(int gpu, void *stream);

/* Copies from the host and waits, on any thread. One that has a CUDA context keeps it. */
bool gpu_upload(int gpu, void *to, const void *from, size_t bytes);

/* Pinned host memory that the GPU can address, or NULL. These too make it the thread's. */
void *gpu_borrow(int gpu, size_t bytes);
void gpu_give_back(int gpu, void *memory);

/* The calling thread's CUDA context, which StarPU changes whenever it allocates or frees. Going by
 * device numbers would create a context on GPU 0 for a host that has none. */
void *gpu_context(void);
void gpu_restore_context(void *context);

#endif
