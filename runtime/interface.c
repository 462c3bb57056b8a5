#include "runtime/interface.h"

#include "runtime/bounce.h"
#include "runtime/gpu.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

/* Eviction gets this long to make room. */
static const double patience_microseconds = 1e6;

static struct starpu_data_interface_ops cached, uncached;
static atomic_long borrowed_buffers;

/* For each memory node, its latest run of failed allocations. */
static struct {
    _Atomic double start, end;
} shortage[STARPU_MAXNODES];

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

/* Called for each failure. One at StarPU's own limit is no shortage: tasks fit within that. */
static bool shortage_persists(unsigned node, size_t bytes)
{
    const size_t suballocator_block = 32 << 20;
    if (starpu_memory_get_available(node) < (starpu_ssize_t)(bytes + suballocator_block))
        return false;
    const double now = starpu_timing_now();
    if (shortage[node].end == 0 || fabs(now - shortage[node].end) > patience_microseconds)
        shortage[node].start = now;
    shortage[node].end = now;
    return now - shortage[node].start > patience_microseconds;
}

static starpu_ssize_t allocate(void *data, unsigned node)
{
    struct starpu_variable_interface *variable = data;
    const starpu_ssize_t bytes = starpu_interface_variable_ops.allocate_data_on_node(data, node);
    if (bytes >= 0 || !is_gpu(node) || !shortage_persists(node, variable->elemsize))
        return bytes;
    void *memory = gpu_borrow(starpu_memory_node_get_devid(node), variable->elemsize);
    if (!memory)
        return bytes;
    variable->ptr = variable->dev_handle = (uintptr_t)memory;
    borrowed_buffers++;
    return (starpu_ssize_t)variable->elemsize;
}

static void release(void *data, unsigned node)
{
    struct starpu_variable_interface *variable = data;
    if (is_gpu(node) && interface_borrows() && gpu_holding(address_of(variable)) == NO_GPU) {
        gpu_give_back(starpu_memory_node_get_devid(node), address_of(variable));
        variable->ptr = variable->dev_handle = 0;
        borrowed_buffers--;
    } else {
        starpu_interface_variable_ops.free_data_on_node(data, node);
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
