/* What lies beyond a face of a tile is the opposite face of the next one. So one task for each tile
 * packs all the faces that its neighbours want, straight into their buffers or into messages. Only
 * along an axis whose tiles are thinner than a face must that be gathered from several. */
#include "graphs/halo.h"

#include "codelets/pack.h"
#include "graphs/gather.h"
#include "runtime/messages.h"
#include "runtime/pool.h"

#include <stdlib.h>

struct exchange {
    struct halo halo;
    int depth;
    unsigned wanted;                         /* bit f is set if the tiles' own faces f are packed */
    starpu_data_handle_t (*outgoing)[FACES]; /* where each tile packs them */
};

static size_t face_bytes(const struct field *field, struct point extent, int mu, int depth)
{
    return (size_t)(volume(extent) / extent.x[mu] * depth) * field_record(field);
}

static struct face face_of(const struct field *field, int t, enum side side, int mu, int depth,
                           bool always_pack)
{
    const int next = layout_local_neighbour(&field->layout, t, side, mu);
    if (!always_pack && next >= 0 && (next == t || field->rt->shared_memory)) {
        const int length = field_box(field, next).extent.x[mu];
        if (length >= depth)
            return (struct face){.buffer = field_tile(field, next), .depth = length};
    }
    const size_t bytes = face_bytes(field, field_box(field, t).extent, mu, depth);
    return (struct face){(next < 0 ? pool_take_message : pool_take)(field->rt, bytes), depth,
                         .packed = true, .remote = next < 0};
}

/* The same on every rank. */
static bool is_one_piece(const struct field *field, int mu, int depth)
{
    const struct layout *layout = &field->layout;
    return layout_least_extent(layout, mu, layout->tiles.x[mu]) >= depth &&
           face_bytes(field, layout_largest_extent(layout), mu, depth) <= MAX_MESSAGE_BYTES;
}

static void pack_tile(const struct exchange *e, int t)
{
    const struct field *field = &e->halo.field;
    struct pack_args args = {
        .box = field_box(field, t), .whole_sites = true, .form.sites = ALL_SITES};
    bool has_any = false;
    for (int f = 0; f < FACES; f++) {
        if (!(e->wanted >> f & 1))
            continue;
        const enum side side = f / AXES;
        const int mu = f % AXES, next = layout_local_neighbour(&field->layout, t, side, mu);
        if (next < 0)
            e->outgoing[t][f] =
                pool_take_message(field->rt, face_bytes(field, args.box.extent, mu, e->depth));
        else if (e->halo.face[next][!side][mu].packed)
            e->outgoing[t][f] = e->halo.face[next][!side][mu].buffer;
        args.region[f] = box_face(args.box, side, mu, e->depth);
        has_any |= e->outgoing[t][f] != NULL;
    }
    if (has_any)
        insert_pack(args, field, e->outgoing[t], t);
}

/* Sends the tiles' faces f that leave the rank, and receives those from the other side. */
static void shift_faces(const struct exchange *e, int f)
{
    const struct field *field = &e->halo.field;
    const enum side side = f / AXES;
    const int mu = f % AXES;
    FOR_TILES(t, field) {
        if (layout_local_neighbour(&field->layout, t, side, mu) < 0) {
            messages_send(field->rt, e->outgoing[t][f],
                          layout_rank(layout_next_door(field->layout, side, mu)));
            pool_give_back(field->rt, e->outgoing[t][f]);
        }
        if (layout_local_neighbour(&field->layout, t, !side, mu) < 0)
            messages_receive(field->rt, e->halo.face[t][!side][mu].buffer,
                             layout_rank(layout_next_door(field->layout, !side, mu)));
    }
}

/* A face between ranks has a buffer on either side. */
static double packed_bytes(const struct field *field, enum sides sides, int depth, bool always_pack)
{
    double bytes = 0;
    for (int mu = 0; mu < AXES; mu++) {
        const int is_split = field->layout.ranks.x[mu] > 1;
        const int layers = is_split + (always_pack ? field->layout.tiles.x[mu] : is_split);
        bytes += layers * field_layer_bytes(field, mu);
    }
    return bytes * depth * __builtin_popcount(sides);
}

struct halo halo_exchange(const struct field *field, enum sides sides, int depth, bool always_pack)
{
    struct exchange e = {.halo.field = field_view(field), .depth = depth};
    messages_begin_exchange(field->rt);
    if (runtime_ok(field->rt))
        e.halo.room = faces_hold_room(field->rt, packed_bytes(field, sides, depth, always_pack));
    pool_next_round(field->rt);
    e.halo.face = runtime_allocate(field->rt, field->tiles, sizeof *e.halo.face);
    e.outgoing = runtime_allocate(field->rt, field->tiles, sizeof *e.outgoing);
    for (int f = 0; f < FACES && e.halo.face && e.outgoing; f++) {
        const enum side side = f / AXES;
        const int mu = f % AXES;
        if (!(sides >> side & 1))
            continue;
        FOR_TILES(t, field)
            e.halo.face[t][side][mu] = face_of(field, t, side, mu, depth, always_pack);
        if (is_one_piece(field, mu, depth))
            e.wanted |= 1U << face_number(!side, mu);
        else
            gather_faces(&e.halo, side, mu, depth);
    }
    for (int t = 0; t < field->tiles && e.wanted; t++)
        pack_tile(&e, t);
    for (int f = 0; f < FACES; f++)
        if (e.wanted >> f & 1)
            shift_faces(&e, f);
    free(e.outgoing);
    return e.halo;
}
