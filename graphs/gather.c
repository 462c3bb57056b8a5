/* Each tile of a layout wants a window of the periodic lattice. Along one axis, the source's cuts
 * break a window into runs; a piece is one run on each axis, and has one source and one target.
 * A rank visits the pieces that it supplies and those that it wants. Both visits go in one order,
 * which is all that matches a send with its receive. */
#include "graphs/gather.h"

#include "codelets/copy.h"
#include "runtime/messages.h"
#include "runtime/pool.h"

struct gather {
    const struct field *from;
    const struct layout *layout; /* of the targets */
    const struct field *to;      /* the targets are its tiles, or else */
    const struct halo *halo;     /* its packed faces beyond `side` along `axis` */
    enum side side;
    int axis, depth;
    bool sending;
};

struct piece {
    struct point source, target; /* tiles, numbered along each axis */
    struct retile_args box;
};

struct span {
    int first, end;
};

static struct span window_along(const struct gather *g, int mu, int tile)
{
    const int first = layout_cut(g->layout, mu, tile), end = layout_cut(g->layout, mu, tile + 1);
    if (first == end)
        return (struct span){0, 0};
    if (g->to)
        return (struct span){first - g->to->margin.x[mu], end + g->to->margin.x[mu]};
    if (mu != g->axis)
        return (struct span){first, end};
    return g->side == FORWARD ? (struct span){end, end + g->depth}
                              : (struct span){first - g->depth, first};
}

static int owner_of(const struct layout *layout, struct point tile)
{
    return (int)index_of(point_divide(tile, layout->tiles), layout->ranks);
}

static int local_number(const struct layout *layout, struct point tile)
{
    for (int mu = 0; mu < AXES; mu++)
        tile.x[mu] %= layout->tiles.x[mu];
    return (int)index_of(tile, layout->tiles);
}

static starpu_data_handle_t source_of(const struct gather *g, const struct piece *piece)
{
    return field_tile(g->from, local_number(&g->from->layout, piece->source));
}

/* NULL for a face that needs no packing. */
static starpu_data_handle_t target_of(const struct gather *g, const struct piece *piece)
{
    const int t = local_number(g->layout, piece->target);
    if (g->to)
        return field_tile(g->to, t);
    const struct face *face = &g->halo->face[t][g->side][g->axis];
    return face->packed ? face->buffer : NULL;
}

static size_t piece_bytes(const struct piece *piece)
{
    return (size_t)volume(piece->box.extent) * piece->box.record_bytes;
}

static void send_piece(const struct gather *g, struct piece piece, int rank)
{
    starpu_data_handle_t message = pool_take_message(g->from->rt, piece_bytes(&piece));
    piece.box.to = (struct placement){.within = piece.box.extent};
    insert_retile(g->from->rt, piece.box, source_of(g, &piece), message);
    messages_send(g->from->rt, message, rank);
    pool_give_back(g->from->rt, message);
}

static void receive_piece(const struct gather *g, struct piece piece, int rank)
{
    if (volume(piece.box.extent) == volume(piece.box.to.within)) {
        messages_receive(g->from->rt, target_of(g, &piece), rank);
        return;
    }
    starpu_data_handle_t message = pool_take_message(g->from->rt, piece_bytes(&piece));
    messages_receive(g->from->rt, message, rank);
    piece.box.from = (struct placement){.within = piece.box.extent};
    insert_retile(g->from->rt, piece.box, message, target_of(g, &piece));
    pool_give_back(g->from->rt, message);
}

static void exchange_piece(const struct gather *g, struct piece piece, int rank)
{
    if (piece_bytes(&piece) <= MAX_MESSAGE_BYTES) {
        (g->sending ? send_piece : receive_piece)(g, piece, rank);
        return;
    }
    int mu = AXES - 1;
    while (mu > 0 && piece.box.extent.x[mu] == 1)
        mu--;
    struct piece rest = piece;
    const int half = piece.box.extent.x[mu] /= 2;
    rest.box.extent.x[mu] -= half;
    rest.box.from.offset.x[mu] += half;
    rest.box.to.offset.x[mu] += half;
    exchange_piece(g, piece, rank);
    exchange_piece(g, rest, rank);
}

static void move_piece(const struct gather *g, struct piece piece)
{
    const int source = owner_of(&g->from->layout, piece.source);
    const int target = owner_of(g->layout, piece.target);
    if (source != target)
        exchange_piece(g, piece, g->sending ? target : source);
    else if (!g->sending && target_of(g, &piece))
        insert_retile(g->from->rt, piece.box, source_of(g, &piece), target_of(g, &piece));
}

/* Completes a piece, whose higher axes are set, in every way that concerns this rank. */
static void visit_pieces(const struct gather *g, struct piece piece, int mu)
{
    if (mu < 0) {
        move_piece(g, piece);
        return;
    }
    const struct layout *from = &g->from->layout;
    const int tiles = g->layout->tiles.x[mu], place = from->place.x[mu], length = from->dims.x[mu];
    const struct span targets = g->sending ? (struct span){0, from->ranks.x[mu] * tiles}
                                           : (struct span){place * tiles, (place + 1) * tiles};
    for (int target = targets.first; target < targets.end; target++) {
        const struct span window = window_along(g, mu, target);
        for (int x = window.first; x < window.end; x += piece.box.extent.x[mu]) {
            const int site = (x % length + length) % length;
            const int source = layout_tile_at(from, mu, site);
            const int first = layout_cut(from, mu, source), end = layout_cut(from, mu, source + 1);
            piece.source.x[mu] = source;
            piece.target.x[mu] = target;
            piece.box.extent.x[mu] = min_int(window.end - x, end - site);
            piece.box.from.offset.x[mu] = site - first;
            piece.box.from.within.x[mu] = end - first;
            piece.box.to.offset.x[mu] = x - window.first;
            piece.box.to.within.x[mu] = window.end - window.first;
            if (!g->sending || source / from->tiles.x[mu] == place)
                visit_pieces(g, piece, mu - 1);
        }
    }
}

static void run_gather(struct gather g)
{
    if (!runtime_ok(g.from->rt))
        return;
    const struct piece piece = {.box.record_bytes = field_record(g.from)};
    g.sending = true;
    if (g.from->rt->ranks > 1)
        visit_pieces(&g, piece, AXES - 1);
    g.sending = false;
    visit_pieces(&g, piece, AXES - 1);
}

void gather_field(const struct field *from, const struct field *to)
{
    messages_begin_exchange(from->rt);
    pool_next_round(from->rt);
    run_gather((struct gather){.from = from, .layout = &to->layout, .to = to});
}

void gather_faces(const struct halo *halo, enum side side, int mu, int depth)
{
    run_gather((struct gather){.from = &halo->field,
                               .layout = &halo->field.layout,
                               .halo = halo,
                               .side = side,
                               .axis = mu,
                               .depth = depth});
}

struct field gather_padded(const struct field *field, int depth)
{
    const struct point tiles = point_multiply(field->layout.ranks, field->layout.tiles);
    if (volume(tiles) <= 1)
        return field_view(field);
    struct point margin;
    for (int mu = 0; mu < AXES; mu++)
        margin.x[mu] = tiles.x[mu] > 1 ? depth : 0;
    const struct field padded = field_with_margin(field, margin);
    gather_field(field, &padded);
    return padded;
}
