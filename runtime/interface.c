#include "runtime/interface.h"

#include "runtime/bounce.h"
#include "runtime/gpu.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

/* Eviction gets this long to make room. */
static const double patience_microseconds = 1e6;

static struct starpu_data_interface_ops cached, uncached;
static atomic_long borrowed_buffers;

/* StarPU takes small buffers from blocks of this size. */
enum { BLOCK_BYTES = 32 << 20 };

static struct gpu_node {
    pthread_mutex_t lock;
    double first_failure, last_failure; /* of the latest run of them */
} gpu_nodes[STARPU_MAXNODES];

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
    if (to_gpu != is_gpu(from_node) &&
        bounce_copy(starpu_memory_node_get_devid(to_gpu ? to_node : from_node), address_of(to),
                    address_of(from), STARPU_VARIABLE_GET_ELEMSIZE(from), to_gpu))
        return 0;
    return starpu_interface_variable_ops.copy_methods->any_to_any(from, from_node, to, to_node,
                                                                  event);
}

/* When CUDA refuses, StarPU still counts the bytes as used, and would soon refuse everything. */
static bool allocate_on_gpu(struct starpu_variable_interface *variable, unsigned node)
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
static bool shortage_persists(unsigned node, size_t bytes)
{
    if (starpu_memory_get_available(node) < (starpu_ssize_t)STARPU_MAX(bytes, (size_t)BLOCK_BYTES))
        return false;
    struct gpu_node *gpu = &gpu_nodes[node];
    const double now = starpu_timing_now();
    if (gpu->last_failure == 0 || fabs(now - gpu->last_failure) > patience_microseconds)
        gpu->first_failure = now;
    gpu->last_failure = now;
    return now - gpu->first_failure > patience_microseconds;
}

static bool borrow(struct starpu_variable_interface *variable, unsigned node)
{
    void *memory = gpu_borrow(starpu_memory_node_get_devid(node), variable->elemsize);
    variable->ptr = variable->dev_handle = (uintptr_t)memory;
    borrowed_buffers += memory != NULL;
    return memory;
}

static starpu_ssize_t allocate(void *data, unsigned node)
{
    struct starpu_variable_interface *variable = data;
    if (!is_gpu(node))
        return starpu_interface_variable_ops.allocate_data_on_node(variable, node);
    pthread_mutex_lock(&gpu_nodes[node].lock);
    const bool found = allocate_on_gpu(variable, node) ||
                       (shortage_persists(node, variable->elemsize) && borrow(variable, node));
    pthread_mutex_unlock(&gpu_nodes[node].lock);
    return found ? (starpu_ssize_t)variable->elemsize : -ENOMEM;
}

static void release(void *data, unsigned node)
{
    struct starpu_variable_interface *variable = data;
    if (!is_gpu(node)) {
        starpu_interface_variable_ops.free_data_on_node(variable, node);
    } else if (interface_borrows() && gpu_holding(address_of(variable)) == NO_GPU) {
        gpu_give_back(starpu_memory_node_get_devid(node), address_of(variable));
        variable->ptr = variable->dev_handle = 0;
        borrowed_buffers--;
    } else {
        pthread_mutex_lock(&gpu_nodes[node].lock);
        starpu_interface_variable_ops.free_data_on_node(variable, node);
        pthread_mutex_unlock(&gpu_nodes[node].lock);
    }
}

static void define_ops(void)
{
    static const struct starpu_data_copy_methods methods = {.any_to_any = copy};
    cached = starpu_interface_variable_ops;
    cached.copy_methods = &methods;
    cached.allocate_data_on_node = allocate;
    cached.free_data_on_node = release;
    uncached = cached;
    uncached.dontcache = 1;
    for (int node = 0; node < STARPU_MAXNODES; node++)
        pthread_mutex_init(&gpu_nodes[node].lock, NULL);
}

struct starpu_data_interface_ops *interface_ops(bool is_cached)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, define_ops);
    return is_cached ? &cached : &uncached;
}

bool interface_borrows(void)
{
    return borrowed_buffers > 0;
}
