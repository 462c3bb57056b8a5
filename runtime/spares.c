#include "runtime/spares.h"

#include "runtime/pool.h"

#include <stdlib.h>

static bool fits(const struct field *spare, const struct field *field)
{
    return field_record(spare) == field_record(field) &&
           memcmp(&spare->layout, &field->layout, sizeof field->layout) == 0 &&
           memcmp(&spare->margin, &field->margin, sizeof field->margin) == 0;
}

bool spares_take(struct field *field)
{
    struct store **link = &field->rt->spares;
    while (*link && !fits(&(*link)->last_user, field))
        link = &(*link)->older;
    if (!*link)
        return false;
    field->store = *link;
    field->tile = field->store->tile;
    field->tiles = field->store->last_user.tiles;
    *link = field->store->older;
    FOR_TILES(t, field)
        handle_revive(field->rt, field->tile[t]);
    return true;
}

void spares_keep(const struct field *field)
{
    FOR_TILES(t, field)
        handle_retire(field->rt, field->tile[t]);
    field->store->last_user = *field;
    field->store->older = field->rt->spares;
    field->rt->spares = field->store;
}

static void free_oldest(struct runtime *rt)
{
    struct store **link = &rt->spares;
    while ((*link)->older)
        link = &(*link)->older;
    FOR_TILES(t, &(*link)->last_user)
        handle_delete(rt, (*link)->tile[t]);
    free(*link);
    *link = NULL;
}

static void leave_idle(struct runtime *rt, double bytes)
{
    runtime_await(rt);
    while (rt->spares && rt->memory.idle >= bytes)
        free_oldest(rt);
    if (rt->memory.idle >= bytes)
        pool_empty(rt);
}

void spares_make_room(struct runtime *rt, double bytes)
{
    const struct memory *memory = &rt->memory;
    const double busy = memory->busy + bytes;
    const double room = fmin(SPARE_MARGIN * fmax(memory->most_busy, busy), memory->capacity) - busy;
    if (memory->idle > fmax(room, 0))
        leave_idle(rt, room);
}

void spares_free_all(struct runtime *rt)
{
    leave_idle(rt, 0);
    rt->memory.most_busy = 0;
}
