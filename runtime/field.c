#include "runtime/field.h"

#include <stdlib.h>

/* A task that does not fit on its device would wait for ever, and one has up to this many large
 * tiles. */
enum { TILES_PER_TASK = 4 };

static const double gibibyte = 1 << 30;

starpu_data_handle_t buffer_create(size_t bytes)
{
    starpu_data_handle_t buffer;
    starpu_variable_data_register(&buffer, -1, 0, bytes);
    return buffer;
}

starpu_data_handle_t buffer_with(const void *contents, size_t bytes)
{
    starpu_data_handle_t buffer = buffer_create(bytes);
    starpu_data_acquire(buffer, STARPU_W);
    memcpy(starpu_data_get_local_ptr(buffer), contents, bytes);
    starpu_data_release(buffer);
    return buffer;
}

void buffer_release(starpu_data_handle_t buffer)
{
    if (buffer)
        starpu_data_unregister_submit(buffer);
}

static double largest_share_bytes(const struct field *field)
{
    return (double)layout_largest_share(&field->layout) * (double)field_record(field);
}

static bool check_room(const struct field *field)
{
    struct runtime *rt = field->rt;
    const double tile =
        (double)volume(layout_largest_extent(&field->layout)) * (double)field_record(field);
    if (rt->held + largest_share_bytes(field) > rt->capacity)
        return error_set(&rt->error, STARMG_ERROR_MEMORY,
                         "the fields need %.1f GiB on a rank that has %.1f; use more nodes",
                         (rt->held + largest_share_bytes(field)) / gibibyte,
                         rt->capacity / gibibyte);
    if (TILES_PER_TASK * tile > rt->device_capacity)
        return error_set(&rt->error, STARMG_ERROR_MEMORY,
                         "tiles of %.3g GiB are too large for a GPU with %.3g; set a smaller "
                         "STARMG_TILE",
                         tile / gibibyte, rt->device_capacity / gibibyte);
    return true;
}

/* Gives a description its array of handles, as yet unset, or leaves it without tiles. */
static void make_handles(struct field *field, enum ownership ownership)
{
    const int tiles = runtime_ok(field->rt) ? layout_local_tiles(&field->layout) : 0;
    field->ownership = ownership;
    field->tile = NULL;
    if (runtime_ok(field->rt) && (ownership != OWNED || check_room(field)))
        field->tile = runtime_allocate(field->rt, tiles, sizeof(starpu_data_handle_t));
    field->tiles = field->tile ? tiles : 0;
}

static struct field with_new_tiles(struct field field)
{
    field.owners = runtime_allocate(field.rt, 1, sizeof *field.owners);
    make_handles(&field, OWNED);
    if (!field.tile || !field.owners) {
        free(field.owners);
        field.owners = NULL;
        return field;
    }
    *field.owners = 1;
    field.rt->held += largest_share_bytes(&field);
    FOR_TILES(t, &field)
        field.tile[t] =
            buffer_create((size_t)volume(field_stored_extent(&field, t)) * field_record(&field));
    return field;
}

struct spare {
    struct field field;
    struct spare *next;
};

static bool take_spare(struct field *field)
{
    for (struct spare **link = &field->rt->spares; *link; link = &(*link)->next) {
        struct spare *spare = *link;
        if (field_record(&spare->field) != field_record(field) ||
            memcmp(&spare->field.layout, &field->layout, sizeof field->layout) != 0)
            continue;
        field->tiles = spare->field.tiles;
        field->tile = spare->field.tile;
        field->owners = spare->field.owners;
        *link = spare->next;
        free(spare);
        return true;
    }
    return false;
}

static bool keep_as_spare(const struct field *field)
{
    struct runtime *rt = field->rt;
    const bool is_plain = !memcmp(&field->margin, &(struct point){0}, sizeof field->margin);
    struct spare *spare = rt->recycles && is_plain ? malloc(sizeof *spare) : NULL;
    if (spare) {
        *spare = (struct spare){*field, rt->spares};
        rt->spares = spare;
    }
    return spare;
}

void fields_start_recycling(struct runtime *rt)
{
    rt->recycles = true;
}

void fields_stop_recycling(struct runtime *rt)
{
    rt->recycles = false;
    while (rt->spares) {
        struct spare *spare = rt->spares;
        rt->spares = spare->next;
        field_release(&spare->field);
        free(spare);
    }
}

struct field field_create(struct runtime *rt, struct layout layout, enum precision precision,
                          struct shape shape)
{
    struct field field = {.rt = rt, .layout = layout, .precision = precision, .shape = shape};
    return runtime_ok(rt) && take_spare(&field) ? field : with_new_tiles(field);
}

struct field field_like(const struct field *model, enum precision precision)
{
    return field_create(model->rt, model->layout, precision, model->shape);
}

struct field field_with_margin(const struct field *model, struct point margin)
{
    struct field field = *model;
    field.margin = margin;
    return with_new_tiles(field);
}

struct field field_wrap(struct field model, size_t record, const void *array)
{
    make_handles(&model, WRAPPED);
    uintptr_t next = (uintptr_t)array;
    FOR_TILES(t, &model) {
        const size_t bytes = (size_t)field_sites(&model, t) * record;
        starpu_variable_data_register(&model.tile[t], STARPU_MAIN_RAM, next, bytes);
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
        ++*field->owners;
    struct field share = *field;
    share.ownership = OWNED;
    return share;
}

static void give_up_tiles(const struct field *field)
{
    if (*field->owners > 1) {
        --*field->owners;
    } else if (!keep_as_spare(field)) {
        FOR_TILES(t, field)
            buffer_release(field->tile[t]);
        field->rt->held -= largest_share_bytes(field);
        free(field->tile);
        free(field->owners);
    }
}

void field_release(struct field *field)
{
    if (field->tile && field->ownership == OWNED)
        give_up_tiles(field);
    if (field->tile && field->ownership == WRAPPED) {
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

void halo_release(struct halo *halo)
{
    for (int t = 0; t < halo->field.tiles && halo->face; t++)
        for (int side = BACKWARD; side <= FORWARD; side++)
            for (int mu = 0; mu < AXES; mu++)
                if (halo->face[t][side][mu].packed)
                    buffer_release(halo->face[t][side][mu].buffer);
    free(halo->face);
    *halo = (struct halo){0};
}
