#include "runtime/handle.h"

#include "runtime/bounce.h"

#include <pthread.h>

static struct starpu_data_interface_ops uncached;

static int copy_variable(void *from, unsigned from_node, void *to, unsigned to_node, void *event)
{
    const bool to_gpu = starpu_node_get_kind(to_node) == STARPU_CUDA_RAM,
               from_gpu = starpu_node_get_kind(from_node) == STARPU_CUDA_RAM;
    // NOLINTBEGIN(performance-no-int-to-ptr): StarPU keeps addresses as integers
    if (to_gpu != from_gpu &&
        bounce_copy(starpu_memory_node_get_devid(to_gpu ? to_node : from_node),
                    (void *)STARPU_VARIABLE_GET_PTR(to), (void *)STARPU_VARIABLE_GET_PTR(from),
                    STARPU_VARIABLE_GET_ELEMSIZE(from), to_gpu))
        return 0;
    // NOLINTEND(performance-no-int-to-ptr)
    return starpu_interface_variable_ops.copy_methods->any_to_any(from, from_node, to, to_node,
                                                                  event);
}

static void define_uncached(void)
{
    static const struct starpu_data_copy_methods methods = {.any_to_any = copy_variable};
    uncached = starpu_interface_variable_ops;
    uncached.dontcache = 1;
    uncached.copy_methods = &methods;
}

static double size_of(starpu_data_handle_t handle)
{
    return (double)starpu_variable_get_elemsize(handle);
}

static starpu_data_handle_t registered(struct runtime *rt, int node, uintptr_t memory, size_t bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, define_uncached);
    struct starpu_variable_interface variable = {
        .id = STARPU_VARIABLE_INTERFACE_ID, .ptr = memory, .dev_handle = memory, .elemsize = bytes};
    starpu_data_handle_t handle;
    starpu_data_register(&handle, node, &variable, &uncached);
    rt->counters.handles++;
    return handle;
}

starpu_data_handle_t handle_create(struct runtime *rt, size_t bytes)
{
    rt->memory.busy += (double)bytes;
    return registered(rt, -1, 0, bytes);
}

starpu_data_handle_t handle_wrap(struct runtime *rt, unsigned node, const void *memory,
                                 size_t bytes)
{
    return registered(rt, (int)node, (uintptr_t)memory, bytes);
}

void handle_delete(struct runtime *rt, starpu_data_handle_t handle)
{
    rt->memory.idle -= size_of(handle);
    starpu_data_unregister_no_coherency(handle);
}

void handle_retire(struct runtime *rt, starpu_data_handle_t handle)
{
    rt->memory.most_busy = fmax(rt->memory.most_busy, rt->memory.busy);
    rt->memory.busy -= size_of(handle);
    rt->memory.idle += size_of(handle);
    /* Or StarPU would save its contents when it evicts it. */
    if (runtime_may_evict(rt)) {
        runtime_submit_held_back(rt);
        starpu_data_deinitialize_submit(handle);
    }
}

void handle_revive(struct runtime *rt, starpu_data_handle_t handle)
{
    rt->memory.busy += size_of(handle);
    rt->memory.idle -= size_of(handle);
}

starpu_data_handle_t constants_create(struct runtime *rt, const void *contents, size_t bytes)
{
    starpu_data_handle_t constants;
    starpu_variable_data_register(&constants, -1, 0, bytes);
    rt->counters.handles++;
    if (contents) {
        starpu_data_acquire(constants, STARPU_W);
        memcpy(starpu_data_get_local_ptr(constants), contents, bytes);
        starpu_data_release(constants);
    }
    return constants;
}

void constants_release(starpu_data_handle_t constants)
{
    starpu_data_unregister_submit(constants);
}
