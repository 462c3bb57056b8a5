#include "runtime/faces.h"

#include "runtime/pool.h"
#include "runtime/spares.h"

#include <stdlib.h>

struct face *halo_beyond(const struct halo *halo, int t, int f)
{
    const int next = layout_tile_across(&halo->field.layout, t, f / AXES, f % AXES);
    return &halo->tile[next].arrived[opposite_face(f)];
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
        messages_give_back(rt, halo->exchange.sent);
        messages_give_back(rt, halo->exchange.received);
    }
    free(halo->tile);
    *halo = (struct halo){0};
}
