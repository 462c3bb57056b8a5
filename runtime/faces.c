#include "runtime/faces.h"

#include "runtime/pool.h"
#include "runtime/spares.h"

#include <stdlib.h>

struct face *halo_beyond(const struct halo *halo, int t, int f)
{
    const int next = layout_tile_across(&halo->field.layout, t, f / AXES, f % AXES);
    return &halo->tile[next].arrived[opposite_face(f)];
}

enum { MESSAGE_ALIGNMENT = 256 };

static void take_buffers(const struct halo *halo, struct message messages[FACES])
{
    struct runtime *rt = halo->field.rt;
    size_t total = 0;
    for (int f = 0; f < FACES && halo->is_joined; f++) {
        messages[f].offset = total;
        total +=
            (messages[f].bytes + MESSAGE_ALIGNMENT - 1) / MESSAGE_ALIGNMENT * MESSAGE_ALIGNMENT;
    }
    starpu_data_handle_t joint = total ? pool_take_at_once(rt, total) : NULL;
    for (int f = 0; f < FACES; f++)
        if (messages[f].bytes)
            messages[f].buffer = joint ? joint : pool_take_message(rt, messages[f].bytes);
}

static void give_back_buffers(struct runtime *rt, struct message messages[FACES])
{
    for (int f = 0; f < FACES; f++) {
        if (messages[f].offset == 0)
            pool_give_back(rt, messages[f].buffer);
        messages[f].buffer = NULL;
    }
}

void halo_take_messages(struct halo *halo)
{
    take_buffers(halo, halo->exchange.sent);
    take_buffers(halo, halo->exchange.received);
}

void halo_give_back_sent(struct halo *halo)
{
    give_back_buffers(halo->field.rt, halo->exchange.sent);
}

/* A cap is on the fields alone. */
void halo_hold_room(struct halo *halo, double bytes)
{
    struct runtime *rt = halo->field.rt;
    struct memory *memory = &rt->memory;
    if (bytes == 0 || memory->is_capped || !runtime_ok(rt) || !fields_have_room(rt, bytes))
        return;
    if (memory->busy + memory->idle + bytes > memory->capacity)
        spares_make_room(rt, bytes);
    memory->held += bytes;
    halo->room = bytes;
}

void halo_release(struct halo *halo)
{
    struct runtime *rt = halo->field.rt;
    if (halo->room > 0)
        rt->memory.held -= halo->room;
    if (halo->tile) {
        FOR_TILES(t, &halo->field)
            for (int f = 0; f < FACES; f++)
                pool_give_back(rt, halo->tile[t].local[f]);
        give_back_buffers(rt, halo->exchange.sent);
        give_back_buffers(rt, halo->exchange.received);
    }
    free(halo->tile);
    *halo = (struct halo){0};
}
