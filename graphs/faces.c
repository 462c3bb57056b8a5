#include "graphs/faces.h"

#include "codelets/copy.h"
#include "codelets/pack.h"
#include "graphs/copy.h"
#include "graphs/parity.h"
#include "runtime/messages.h"
#include "runtime/pool.h"

#include <stdlib.h>

/* One face of one rank. */
struct owner {
    struct layout layout; /* of the whole lattice, from that rank's place */
    enum side side;
    int mu;
};

static struct owner owner_of(const struct faces *faces, enum side side, int mu, bool beyond)
{
    struct owner owner = {faces->model.layout, beyond ? !side : side, mu};
    if (faces->one_parity)
        owner.layout = layout_of_both_parities(owner.layout);
    if (beyond)
        owner.layout = layout_next_door(owner.layout, side, mu);
    return owner;
}

static struct box whole_face(const struct faces *faces, struct owner owner)
{
    return box_face(layout_rank_box(&owner.layout), owner.side, owner.mu, faces->depth);
}

/* What the owner's tile t has of the face; it may be empty. */
static struct box piece_of(const struct faces *faces, struct owner owner, int t)
{
    const int mu = owner.mu, start = whole_face(faces, owner).origin.x[mu];
    struct box box = layout_tile_box(&owner.layout, t);
    const int end = min_int(box.origin.x[mu] + box.extent.x[mu], start + faces->depth);
    box.origin.x[mu] = max_int(box.origin.x[mu], start);
    box.extent.x[mu] = max_int(end - box.origin.x[mu], 0);
    return box;
}

static int64_t piece_slots(const struct faces *faces, struct owner owner, int t)
{
    return face_slots(&faces->form, piece_of(faces, owner, t));
}

static int tiles_of(const struct faces *faces)
{
    return layout_local_tiles(&faces->model.layout);
}

static int64_t message_slots(const struct faces *faces, struct owner owner)
{
    int64_t slots = 0;
    for (int t = 0; t < tiles_of(faces); t++)
        slots += piece_slots(faces, owner, t);
    return slots;
}

static size_t slot_bytes(const struct faces *faces)
{
    const struct shape shape = faces->model.shape;
    return shape.columns * part_bytes(faces->model.precision, face_rows(&faces->form, shape));
}

static starpu_data_handle_t slots_buffer(const struct faces *faces, int64_t slots)
{
    return slots ? pool_take_message(faces->model.rt, (size_t)slots * slot_bytes(faces)) : NULL;
}

int faces_least_extent(const struct faces *faces, int mu)
{
    const struct layout layout = owner_of(faces, BACKWARD, mu, false).layout;
    return layout_least_extent(&layout, mu, 1);
}

void faces_create(struct faces *faces)
{
    struct runtime *rt = faces->model.rt;
    double bytes = 0;
    for (int mu = 0; mu < AXES; mu++) {
        /* Each of the two is packed; between ranks it is also joined, and one is received. */
        const int copies = faces->model.layout.ranks.x[mu] > 1 ? 3 : 1;
        bytes += (faces->axes >> mu & 1) * 2 * copies * field_layer_bytes(&faces->model, mu);
    }
    faces->room = faces_hold_room(rt, bytes * faces->depth);
    faces->packed = runtime_allocate(rt, tiles_of(faces), sizeof *faces->packed);
    for (int f = 0; f < FACES && faces->packed; f++) {
        const int mu = f % AXES;
        if (!(faces->axes >> mu & 1))
            continue;
        for (int t = 0; t < tiles_of(faces); t++)
            faces->packed[t][f] =
                slots_buffer(faces, piece_slots(faces, owner_of(faces, f / AXES, mu, false), t));
        if (faces->model.layout.ranks.x[mu] == 1)
            continue;
        const int64_t slots = message_slots(faces, owner_of(faces, f / AXES, mu, true));
        faces->received[f] = slots_buffer(faces, slots);
        if ((size_t)slots * slot_bytes(faces) > INT32_MAX)
            error_set(&rt->error, STARMG_ERROR_ARGUMENT,
                      "a face along %c exceeds the 2 GiB of one message; use more ranks across it",
                      "xyzt"[mu]);
    }
}

void faces_release(struct faces *faces)
{
    if (faces->room > 0)
        faces->model.rt->memory.held -= faces->room;
    for (int f = 0; f < FACES && faces->packed; f++) {
        pool_give_back(faces->model.rt, faces->received[f]);
        for (int t = 0; t < tiles_of(faces); t++)
            pool_give_back(faces->model.rt, faces->packed[t][f]);
    }
    free(faces->packed);
}

static void pack_tile(const struct faces *faces, const struct field *in, int t)
{
    const struct layout whole = owner_of(faces, BACKWARD, 0, false).layout;
    struct pack_args args = {
        .box = layout_tile_box(&whole, t), .one_parity = faces->one_parity, .form = faces->form};
    for (int f = 0; f < FACES; f++)
        if (faces->packed[t][f])
            args.region[f] = piece_of(faces, (struct owner){whole, f / AXES, f % AXES}, t);
    insert_pack(args, in, faces->packed[t], t);
}

/* The highest axis on which a tile has a face, or -1. */
static int highest_axis(const struct faces *faces, int t)
{
    int mu = AXES - 1;
    while (mu >= 0 && !faces->packed[t][face_number(BACKWARD, mu)] &&
           !faces->packed[t][face_number(FORWARD, mu)])
        mu--;
    return mu;
}

/* Tiles are thinnest along the highest axes, so those with faces there have most to pack, and go
 * first. */
void faces_pack(const struct faces *faces, const struct field *field)
{
    TEMPORARY struct field in = copy_or_view(field, faces->model.layout, field->precision);
    for (int mu = AXES - 1; mu >= 0; mu--)
        FOR_TILES(t, &in)
            if (highest_axis(faces, t) == mu)
                pack_tile(faces, &in, t);
}

/* A face that is one tile's piece goes as it is. Others are joined first. */
static void send_face(const struct faces *faces, struct owner mine, int rank)
{
    struct runtime *rt = faces->model.rt;
    const int f = face_number(mine.side, mine.mu);
    const int64_t slots = message_slots(faces, mine);
    for (int t = 0; t < tiles_of(faces); t++) {
        if (piece_slots(faces, mine, t) == slots) {
            messages_send(rt, faces->packed[t][f], rank);
            return;
        }
    }
    starpu_data_handle_t message = slots_buffer(faces, slots);
    struct retile_args run = {.to.within = {{(int)slots, 1, 1, 1}},
                              .record_bytes = slot_bytes(faces)};
    for (int t = 0; t < tiles_of(faces); t++) {
        run.extent = run.from.within = (struct point){{(int)piece_slots(faces, mine, t), 1, 1, 1}};
        if (faces->packed[t][f])
            insert_retile(rt, run, faces->packed[t][f], message);
        run.to.offset.x[0] += run.extent.x[0];
    }
    messages_send(rt, message, rank);
    pool_give_back(faces->model.rt, message);
}

void faces_exchange(const struct faces *faces)
{
    messages_begin_exchange(faces->model.rt);
    pool_next_round(faces->model.rt);
    for (int f = 0; f < FACES; f++) {
        const enum side side = f / AXES, other = !side;
        const int mu = f % AXES;
        if (!faces->received[f])
            continue;
        send_face(faces, owner_of(faces, side, mu, false),
                  layout_rank(layout_next_door(faces->model.layout, side, mu)));
        messages_receive(faces->model.rt, faces->received[face_number(other, mu)],
                         layout_rank(layout_next_door(faces->model.layout, other, mu)));
    }
}

struct box faces_box(const struct faces *faces, enum side side, int mu, bool beyond)
{
    return whole_face(faces, owner_of(faces, side, mu, beyond));
}

size_t faces_export(const struct faces *faces, enum side side, int mu, bool beyond, void *array,
                    enum precision precision)
{
    const struct owner owner = owner_of(faces, side, mu, beyond);
    struct unpack_args args = {.face = whole_face(faces, owner),
                               .rows = face_rows(&faces->form, faces->model.shape),
                               .columns = faces->model.shape.columns,
                               .form = faces->form,
                               .out_precision = precision};
    const size_t bytes = (size_t)face_slots(&args.form, args.face) * args.rows * args.columns *
                         entry_bytes(precision);
    if (bytes == 0)
        return 0;
    starpu_data_handle_t message = beyond ? faces->received[face_number(side, mu)] : NULL;
    starpu_data_handle_t host =
        handle_wrap(faces->model.rt, STARPU_MAIN_RAM, memset(array, 0, bytes), bytes);
    for (int t = 0; t < tiles_of(faces); t++) {
        args.region = piece_of(faces, owner, t);
        if (volume(args.region.extent) == 0)
            continue;
        insert_unpack(faces->model.rt, args, faces->model.precision,
                      message ? message : faces->packed[t][face_number(owner.side, mu)], host);
        args.first_slot += message ? face_slots(&args.form, args.region) : 0;
    }
    starpu_data_unregister(host);
    return bytes;
}
