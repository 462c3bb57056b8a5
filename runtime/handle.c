#include "runtime/handle.h"

#include "runtime/interface.h"

static double size_of(starpu_data_handle_t handle)
{
    return (double)starpu_variable_get_elemsize(handle);
}

static starpu_data_handle_t registered(struct runtime *rt, int node, uintptr_t memory, size_t bytes,
                                       bool is_cached)
{
    struct starpu_variable_interface variable = {
        .id = STARPU_VARIABLE_INTERFACE_ID, .ptr = memory, .dev_handle = memory, .elemsize = bytes};
    starpu_data_handle_t handle;
    starpu_data_register(&handle, node, &variable, interface_ops(is_cached));
    rt->counters.handles++;
    return handle;
}

starpu_data_handle_t handle_create(struct runtime *rt, size_t bytes)
{
    rt->memory.busy += (double)bytes;
    return registered(rt, -1, 0, bytes, false);
}

starpu_data_handle_t handle_wrap(struct runtime *rt, unsigned node, const void *memory,
                                 size_t bytes)
{
    return registered(rt, (int)node, (uintptr_t)memory, bytes, false);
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
    starpu_data_handle_t constants = registered(rt, -1, 0, bytes, true);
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
