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
    /* Drops the contents, so that an eviction does not copy them to the host. */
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

/* ---- Notes on a handle, which fit in the place of StarPU's pointer to user data ---- */

union notes {
    void *user_data;
    struct {
        bool is_message;
        uint8_t reads;   /* since it was last written, up to MANY_READS */
        uint32_t drains; /* the runtime's count at its latest access */
    };
};
_Static_assert(sizeof(union notes) == sizeof(void *), "the notes must fit in a pointer");

enum { MANY_READS = 64 };

static union notes notes_on(starpu_data_handle_t handle)
{
    return (union notes){.user_data = starpu_data_get_user_data(handle)};
}

void handle_mark_as_message(starpu_data_handle_t handle)
{
    union notes notes = notes_on(handle);
    notes.is_message = true;
    starpu_data_set_user_data(handle, notes.user_data);
}

bool handle_is_message(starpu_data_handle_t handle)
{
    return notes_on(handle).is_message;
}

static void end_empty_write(void *handle)
{
    starpu_data_release_on_node(handle, STARPU_ACQUIRE_NO_NODE);
}

/* A StarPU that can record traces lists all who have read a handle since it was last written, even
 * when it records none. For links and null vectors that list would grow for ever. A write on no
 * memory node clears it, and changes no copy of the data. It is made when no reader is queued, so
 * it keeps no tasks from running side by side. A trace needs the list for its dependencies. */
void handle_note_access(struct runtime *rt, starpu_data_handle_t handle,
                        enum starpu_data_access_mode mode)
{
    union notes notes = notes_on(handle);
    if (mode & STARPU_W) {
        notes.reads = 0;
    } else if (notes.reads < MANY_READS) {
        notes.reads++;
    } else if (notes.drains != rt->drains && !starpu_fxt_is_enabled()) {
        starpu_data_acquire_on_node_cb(handle, STARPU_ACQUIRE_NO_NODE, STARPU_W, end_empty_write,
                                       handle);
        notes.reads = 0;
    }
    notes.drains = rt->drains;
    starpu_data_set_user_data(handle, notes.user_data);
    rt->accesses++;
}

/* ---- Constants ---- */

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

void constants_release(struct runtime *rt, starpu_data_handle_t constants)
{
    runtime_submit_held_back(rt);
    starpu_data_unregister_submit(constants);
}
