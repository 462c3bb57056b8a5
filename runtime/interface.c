#include "runtime/interface.h"

#include "runtime/gpu.h"
#include "runtime/host_memory.h"
#include "runtime/pinned_copy.h"
#include "runtime/unfinished.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Eviction gets this long to make room on a GPU, and running tasks on the host. */
static const double gpu_patience_seconds = 1, host_patience_seconds = 5;

static struct starpu_data_interface_ops cached, uncached;
static atomic_long borrowed_buffers;
static atomic_bool has_lost_a_message;

/* StarPU takes small buffers from blocks of this size. */
enum { BLOCK_BYTES = 32 << 20 };

/* Smaller buffers are not worth pages of their own. */
enum { LEAST_MAPPED_BYTES = 128 << 10 };

static struct memory_node {
    pthread_mutex_t lock;
    double first_failure, last_failure; /* of the latest run of them */
} nodes[STARPU_MAXNODES];

static bool is_gpu(unsigned node)
{
    return starpu_node_get_kind(node) == STARPU_CUDA_RAM;
}

static void *address_of(const struct starpu_variable_interface *variable)
{
    return (void *)variable->ptr; // NOLINT(performance-no-int-to-ptr): as StarPU keeps it
}

static int copy(void *from, unsigned from_node, void *to, unsigned to_node, void *event)
{
    const bool to_gpu = is_gpu(to_node);
    unfinished_await();
    if (to_gpu != is_gpu(from_node) &&
        pinned_copy(starpu_memory_node_get_devid(to_gpu ? to_node : from_node), address_of(to),
                    address_of(from), STARPU_VARIABLE_GET_ELEMSIZE(from), to_gpu))
        return 0;
    return starpu_interface_variable_ops.copy_methods->any_to_any(from, from_node, to, to_node,
                                                                  event);
}

/* StarPU-MPI keeps a message that arrives before its receive is ready in the host's memory, and
 * hands it over with this. StarPU's own version would use memcpy even if the buffer is on a GPU. */
static int deliver(starpu_data_handle_t handle, unsigned node, void *message, size_t bytes)
{
    if (!is_gpu(node))
        return starpu_interface_variable_ops.peek_data(handle, node, message, bytes);
    void *buffer = starpu_data_handle_to_pointer(handle, node);
    if (!gpu_upload(starpu_memory_node_get_devid(node), buffer, message, bytes))
        has_lost_a_message = true;
    return 0;
}

/* Under a limit, what is freed must count as free again, but malloc may keep it for the thread that
 * allocated it. So large buffers are then mapped directly, unless a GPU needs them pinned. */
static bool is_to_be_mapped(const struct starpu_variable_interface *variable, unsigned node)
{
    return host_memory_is_limited() && variable->elemsize >= LEAST_MAPPED_BYTES &&
           starpu_cuda_worker_get_count() == 0 && starpu_memory_nodes_get_numa_count() == 1 &&
           node == STARPU_MAIN_RAM;
}

/* A mapped buffer is known by having no `dev_handle`. */
static bool map(struct starpu_variable_interface *variable, unsigned node)
{
    if (starpu_memory_allocate(node, variable->elemsize, 0) != 0)
        return false;
    void *memory =
        mmap(NULL, variable->elemsize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) { // NOLINT(performance-no-int-to-ptr)
        starpu_memory_deallocate(node, variable->elemsize);
        return false;
    }
    variable->ptr = (uintptr_t)memory;
    variable->dev_handle = 0;
    return true;
}

static void unmap(struct starpu_variable_interface *variable, unsigned node)
{
    munmap(address_of(variable), variable->elemsize);
    starpu_memory_deallocate(node, variable->elemsize);
    variable->ptr = 0;
}

/* StarPU counts the bytes of a failed allocation as used, and would soon refuse everything. */
static bool allocate_through_starpu(struct starpu_variable_interface *variable, unsigned node)
{
    const size_t used = starpu_memory_get_used(node);
    if (starpu_interface_variable_ops.allocate_data_on_node(variable, node) >= 0)
        return true;
    const size_t lost = starpu_memory_get_used(node) - used;
    if (lost == variable->elemsize || lost == BLOCK_BYTES)
        starpu_memory_deallocate(node, lost);
    return false;
}

/* Called for each failure. One at StarPU's own limit is no shortage: tasks fit within that. */
static double seconds_of_shortage(unsigned node, size_t bytes)
{
    const starpu_ssize_t below_limit = starpu_memory_get_available(node);
    if (below_limit >= 0 && (size_t)below_limit < STARPU_MAX(bytes, (size_t)BLOCK_BYTES))
        return 0;
    struct memory_node *memory = &nodes[node];
    const double now = starpu_timing_now() / 1e6;
    if (memory->last_failure == 0 || fabs(now - memory->last_failure) > 1)
        memory->first_failure = now;
    memory->last_failure = now;
    return now - memory->first_failure;
}

static bool borrow(struct starpu_variable_interface *variable, unsigned node)
{
    void *memory = gpu_borrow(starpu_memory_node_get_devid(node), variable->elemsize);
    variable->ptr = variable->dev_handle = (uintptr_t)memory;
    borrowed_buffers += memory != NULL;
    return memory;
}

/* The thread may be one of StarPU's, so there is no context whose log it could use. */
static bool last_resort(struct starpu_variable_interface *variable, unsigned node)
{
    const double waited = seconds_of_shortage(node, variable->elemsize);
    if (is_gpu(node))
        return waited > gpu_patience_seconds && borrow(variable, node);
    if (waited <= host_patience_seconds)
        return false;
    fprintf(stderr, "StarMG: out of host memory for %zu bytes; the job cannot go on\n",
            variable->elemsize);
    abort();
}

static starpu_ssize_t allocate(void *data, unsigned node)
{
    struct starpu_variable_interface *variable = data;
    pthread_mutex_lock(&nodes[node].lock);
    const bool found = (is_to_be_mapped(variable, node) && map(variable, node)) ||
                       allocate_through_starpu(variable, node) || last_resort(variable, node);
    pthread_mutex_unlock(&nodes[node].lock);
    return found ? (starpu_ssize_t)variable->elemsize : -ENOMEM;
}

static void release(void *data, unsigned node)
{
    struct starpu_variable_interface *variable = data;
    if (is_gpu(node))
        unfinished_await();
    if (variable->ptr && !variable->dev_handle) {
        unmap(variable, node);
    } else if (is_gpu(node) && interface_borrows() && gpu_holding(address_of(variable)) == NO_GPU) {
        gpu_give_back(starpu_memory_node_get_devid(node), address_of(variable));
        variable->ptr = variable->dev_handle = 0;
        borrowed_buffers--;
    } else {
        pthread_mutex_lock(&nodes[node].lock);
        starpu_interface_variable_ops.free_data_on_node(variable, node);
        pthread_mutex_unlock(&nodes[node].lock);
    }
}

/* StarPU's cache passes a buffer on without `release`, so a kernel may still be reading it. A key
 * of their own keeps such buffers from handles that MPI could write to meanwhile. */
static uint32_t cache_key(starpu_data_handle_t handle)
{
    return ~starpu_interface_variable_ops.footprint(handle);
}

static void define_ops(void)
{
    static const struct starpu_data_copy_methods methods = {.any_to_any = copy};
    cached = starpu_interface_variable_ops;
    cached.copy_methods = &methods;
    cached.peek_data = deliver;
    cached.allocate_data_on_node = allocate;
    cached.free_data_on_node = release;
    uncached = cached;
    uncached.dontcache = 1;
    cached.alloc_footprint = cache_key;
    for (int node = 0; node < STARPU_MAXNODES; node++)
        pthread_mutex_init(&nodes[node].lock, NULL);
}

struct starpu_data_interface_ops *interface_ops(bool is_cached)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, define_ops);
    return is_cached ? &cached : &uncached;
}

bool interface_has_lost_a_message(void)
{
    return has_lost_a_message;
}

bool interface_borrows(void)
{
    return borrowed_buffers > 0;
}
