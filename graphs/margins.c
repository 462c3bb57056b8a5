/* A tile has up to 80 neighbours. Gathering from each takes as many messages, so between ranks the
 * margins are filled an axis at a time instead: a face then carries the margins of the earlier
 * axes, and with them the corners. */
#include "graphs/margins.h"

#include "codelets/chain.h"
#include "codelets/communicate.h"
#include "codelets/copy.h"
#include "graphs/gather.h"
#include "runtime/messages.h"
#include "runtime/pool.h"

/* Within a tile as it is stored: the layers next to face f, on its inside or else its outside. */
static struct box layers_at(const struct field *padded, int t, int f, bool inside)
{
    const int mu = f % AXES, depth = padded->margin.x[mu];
    struct box box = {padded->margin, field_box(padded, t).extent};
    for (int nu = 0; nu < mu; nu++) {
        box.origin.x[nu] = 0;
        box.extent.x[nu] += 2 * padded->margin.x[nu];
    }
    box = box_face(box, f / AXES, mu, depth);
    box.origin.x[mu] += inside ? 0 : f / AXES == FORWARD ? depth : -depth;
    return box;
}

static struct placement place_at(const struct field *padded, int t, int f, bool inside)
{
    return (struct placement){layers_at(padded, t, f, inside).origin,
                              field_stored_extent(padded, t)};
}

static struct retile_args copy_of_layers(const struct field *padded, int t, int f)
{
    const struct point extent = layers_at(padded, t, f, true).extent;
    return (struct retile_args){.from.within = extent,
                                .to.within = extent,
                                .extent = extent,
                                .record_bytes = field_record(padded)};
}

/* Sends what lies inside face f of tile t, and fills the margin outside the opposite face of the
 * next tile. Across ranks, this rank's tile of that number receives from the other side. */
static void shift_layers(const struct field *padded, int t, int f)
{
    struct runtime *rt = padded->rt;
    const struct layout *layout = &padded->layout;
    const int mu = f % AXES, next = layout_tile_across(layout, t, f / AXES, mu);
    struct retile_args out = copy_of_layers(padded, t, f), in = out;
    out.from = place_at(padded, t, f, true);
    in.to = place_at(padded, next, opposite_face(f), false);
    if (!layout_faces_other_rank(layout, t, f / AXES, mu)) {
        out.to = in.to;
        insert_retile(rt, out, field_tile(padded, t), field_tile(padded, next), false);
        return;
    }
    const size_t bytes = (size_t)volume(out.extent) * out.record_bytes;
    starpu_data_handle_t (*take)(struct runtime *, size_t) =
        transport_runs_in_tasks(rt) ? pool_take_at_once : pool_take_message;
    struct exchange e = {0};
    e.sent[f] = (struct message){take(rt, bytes), .bytes = bytes,
                                 .rank = layout_rank(layout_next_door(*layout, f / AXES, mu))};
    e.received[f] =
        (struct message){take(rt, bytes), .bytes = bytes,
                         .rank = layout_rank(layout_next_door(*layout, !(f / AXES), mu))};
    insert_retile(rt, out, field_tile(padded, t), e.sent[f].buffer, true);
    insert_exchange(rt, &e);
    insert_retile(rt, in, e.received[f].buffer, field_tile(padded, next), false);
    pool_give_back(rt, e.sent[f].buffer);
    pool_give_back(rt, e.received[f].buffer);
}

static void fill_by_axes(const struct field *field, const struct field *padded)
{
    messages_begin_exchange(field->rt);
    pool_next_round(field->rt);
    struct chain chain;
    chain_open(&chain, field);
    FOR_TILES(t, padded) {
        const struct point extent = field_box(field, t).extent;
        const struct retile_args own = {.from.within = extent,
                                        .to = {padded->margin, field_stored_extent(padded, t)},
                                        .extent = extent,
                                        .record_bytes = field_record(field)};
        insert_retile(field->rt, own, field_tile(field, t), field_tile(padded, t), true);
    }
    for (int mu = 0; mu < AXES; mu++)
        for (int t = 0; t < padded->tiles && padded->margin.x[mu] > 0; t++)
            for (enum side side = BACKWARD; side <= FORWARD; side++)
                shift_layers(padded, t, face_number(side, mu));
    chain_close(&chain);
}

/* Filling axis by axis needs tiles as thick as the margin, and layers that fit in one message. It
 * takes the tiles in turn, which costs nothing only with a single worker. */
static bool suits_axes(const struct field *padded)
{
    const struct layout *layout = &padded->layout;
    const struct point largest =
        point_add(layout_largest_extent(layout), point_add(padded->margin, padded->margin));
    bool suits = layout->divided && padded->rt->tiling.workers == 1;
    for (int mu = 0; mu < AXES && suits; mu++) {
        const int depth = padded->margin.x[mu];
        suits = layout_least_extent(layout, mu, layout->tiles.x[mu]) >= depth &&
                (double)volume(largest) / largest.x[mu] * depth * (double)field_record(padded) <=
                    MAX_MESSAGE_BYTES;
    }
    return suits;
}

struct field with_margins(const struct field *field, int depth)
{
    const struct layout *layout = &field->layout;
    if (volume(layout->tiles) == 1 && !layout->divided)
        return field_view(field);
    struct point margin;
    for (int mu = 0; mu < AXES; mu++)
        margin.x[mu] = layout->tiles.x[mu] > 1 || layout_is_divided(layout, mu) ? depth : 0;
    const struct field padded = field_with_margin(field, margin);
    if (suits_axes(&padded))
        fill_by_axes(field, &padded);
    else
        gather_field(field, &padded);
    return padded;
}
