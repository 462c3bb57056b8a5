#include "runtime/field.h"

#include "runtime/handle.h"
#include "runtime/spares.h"

#include <stdlib.h>

static const double gibibyte = 1 << 30;

/* On the fullest rank. */
static double field_bytes_held(const struct field *field)
{
    const struct point tile = layout_largest_extent(&field->layout);
    const struct point padded = point_add(tile, point_add(field->margin, field->margin));
    const double margins =
        (double)(volume(padded) - volume(tile)) * (double)volume(field->layout.tiles);
    return ((double)layout_largest_share(&field->layout) + margins) * (double)field_record(field);
}

bool fields_have_room(struct runtime *rt, double bytes)
{
    const double needed = rt->memory.held + bytes;
    return needed <= rt->memory.capacity ||
           error_set(&rt->error, STARMG_ERROR_MEMORY,
                     "the fields need %.3g GiB on a rank that has %.3g; use more nodes, or %s",
                     needed / gibibyte, rt->memory.capacity / gibibyte,
                     rt->memory.is_capped ? "raise the memory cap" : "give the job more memory");
}

static size_t tile_bytes(const struct field *field, int t)
{
    return (size_t)volume(field_stored_extent(field, t)) * field_record(field);
}

/* Traces show the first three coordinates, so the axes that are cut first come first. */
static void label_tile(const struct field *field, int t)
{
    const struct layout *layout = &field->layout;
    const struct point p =
        point_add(point_multiply(layout->place, layout->tiles), point_at(t, layout->tiles));
    starpu_data_set_coordinates(field->tile[t], AXES, p.x[3], p.x[2], p.x[1], p.x[0]);
}

static void use_store(struct field *field, struct store *store)
{
    field->store = store;
    field->tile = store->tile;
    field->tiles = store->tiles;
}

/* Those of a spare, or else new ones. */
static bool find_tiles(struct field *field)
{
    const struct tile_sizes sizes = {field->layout, field->margin, field_record(field)};
    struct store *store = spares_take(field->rt, &sizes);
    if (store) {
        use_store(field, store);
        return true;
    }
    const int tiles = layout_local_tiles(&field->layout);
    store = runtime_allocate(field->rt, 1, sizeof *store + tiles * sizeof(starpu_data_handle_t));
    if (!store)
        return false;
    *store = (struct store){.sizes = sizes, .tiles = tiles};
    use_store(field, store);
    double bytes = 0;
    FOR_TILES(t, field)
        bytes += (double)tile_bytes(field, t);
    spares_make_room(field->rt, bytes);
    FOR_TILES(t, field) {
        field->tile[t] = handle_create(field->rt, tile_bytes(field, t));
        label_tile(field, t);
    }
    return true;
}

static struct field with_tiles(struct field field)
{
    if (runtime_ok(field.rt) && fields_have_room(field.rt, field_bytes_held(&field)) &&
        find_tiles(&field)) {
        field.store->owners = 1;
        field.rt->memory.held += field_bytes_held(&field);
    }
    return field;
}

struct field field_create(struct runtime *rt, struct layout layout, enum precision precision,
                          struct shape shape)
{
    return with_tiles(
        (struct field){.rt = rt, .layout = layout, .precision = precision, .shape = shape});
}

struct field field_like(const struct field *model, enum precision precision)
{
    return field_create(model->rt, model->layout, precision, model->shape);
}

struct field field_with_margin(const struct field *model, struct point margin)
{
    return with_tiles((struct field){.rt = model->rt,
                                     .layout = model->layout,
                                     .precision = model->precision,
                                     .shape = model->shape,
                                     .margin = margin});
}

struct field field_wrap(struct field model, size_t record, const void *array)
{
    const int tiles = layout_local_tiles(&model.layout);
    model.ownership = WRAPPED;
    if (runtime_ok(model.rt))
        model.tile = runtime_allocate(model.rt, tiles, sizeof(starpu_data_handle_t));
    model.tiles = model.tile ? tiles : 0;
    const char *next = array;
    FOR_TILES(t, &model) {
        const size_t bytes = (size_t)field_sites(&model, t) * record;
        model.tile[t] = handle_wrap(model.rt, STARPU_MAIN_RAM, next, bytes);
        label_tile(&model, t);
        next += bytes;
    }
    return model;
}

struct field field_view(const struct field *field)
{
    struct field view = *field;
    view.ownership = VIEW;
    return view;
}

struct field field_share(const struct field *field)
{
    if (field->tile)
        field->store->owners++;
    struct field share = *field;
    share.ownership = OWNED;
    return share;
}

void field_release(struct field *field)
{
    if (field->tile && field->ownership == OWNED && --field->store->owners == 0) {
        spares_keep(field->rt, field->store);
        field->rt->memory.held -= field_bytes_held(field);
    }
    if (field->tile && field->ownership == WRAPPED) {
        runtime_submit_held_back(field->rt);
        FOR_TILES(t, field)
            starpu_data_unregister(field->tile[t]);
        free(field->tile);
    }
    *field = (struct field){0};
}

void field_move(struct field *to, struct field *from)
{
    field_release(to);
    *to = *from;
    *from = (struct field){0};
}
