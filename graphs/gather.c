/* Each tile of a layout wants a box of the periodic lattice. Along one axis, the source's cuts
 * break that box into runs; a block is one run on each axis, and has one source and one target.
 * A rank visits the blocks that it supplies and those that it wants. Both visits go in one order,
 * which is all that matches a send with its receive. */
#include "graphs/gather.h"

#include "codelets/chain.h"
#include "codelets/columns.h"
#include "codelets/communicate.h"
#include "codelets/copy.h"
#include "runtime/messages.h"
#include "runtime/pool.h"

struct gather {
    const struct field *from;
    const struct layout *layout; /* of the targets */
    const struct field *to;      /* the targets are its tiles, or else */
    const struct halo *halo;     /* what lies beyond its tiles' faces of this number */
    int face, depth;
    bool sending;
    bool replicates; /* every rank wants all of a divided field */
};

struct block {
    struct point source, target; /* tiles, numbered along each axis */
    struct retile_args box;
    unsigned wraps; /* a bit for each axis along which it comes from the other end of the lattice */
};

struct span {
    int first, end;
};

static struct span wanted_along(const struct gather *g, int mu, int tile)
{
    const int first = layout_cut(g->layout, mu, tile), end = layout_cut(g->layout, mu, tile + 1);
    if (first == end)
        return (struct span){0, 0};
    if (g->to)
        return (struct span){first - g->to->margin.x[mu], end + g->to->margin.x[mu]};
    if (mu != g->face % AXES)
        return (struct span){first, end};
    return g->face / AXES == FORWARD ? (struct span){end, end + g->depth}
                                     : (struct span){first - g->depth, first};
}

static bool has_messages(const struct gather *g)
{
    return g->from->layout.divided && g->layout->divided;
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

static starpu_data_handle_t source_of(const struct gather *g, const struct block *block)
{
    return field_tile(g->from, local_number(&g->from->layout, block->source));
}

static starpu_data_handle_t target_of(const struct gather *g, const struct block *block)
{
    const int t = local_number(g->layout, block->target);
    return g->to ? field_tile(g->to, t) : halo_beyond(g->halo, t, g->face)->buffer;
}

/* Blocks are visited in the order of their target's sites. */
static bool is_first(const struct gather *g, const struct block *block)
{
    return !g->replicates && index_of(block->box.to.offset, block->box.to.within) == 0;
}

static size_t block_bytes(const struct block *block)
{
    return (size_t)volume(block->box.extent) * block->box.record_bytes;
}

static void send_block(const struct gather *g, struct block block, int rank)
{
    starpu_data_handle_t message = pool_take_message(g->from->rt, block_bytes(&block));
    block.box.to = (struct placement){.within = block.box.extent};
    insert_retile(g->from->rt, block.box, source_of(g, &block), message, true);
    messages_send(g->from->rt, message, rank);
    pool_give_back(g->from->rt, message);
}

static void receive_block(const struct gather *g, struct block block, int rank)
{
    if (volume(block.box.extent) == volume(block.box.to.within)) {
        messages_receive(g->from->rt, target_of(g, &block), rank);
        return;
    }
    starpu_data_handle_t message = pool_take_message(g->from->rt, block_bytes(&block));
    messages_receive(g->from->rt, message, rank);
    block.box.from = (struct placement){.within = block.box.extent};
    insert_retile(g->from->rt, block.box, message, target_of(g, &block), is_first(g, &block));
    pool_give_back(g->from->rt, message);
}

static void exchange_block(const struct gather *g, struct block block, int rank)
{
    if (block_bytes(&block) <= MAX_MESSAGE_BYTES) {
        (g->sending ? send_block : receive_block)(g, block, rank);
        return;
    }
    int mu = AXES - 1;
    while (mu > 0 && block.box.extent.x[mu] == 1)
        mu--;
    struct block rest = block;
    const int half = block.box.extent.x[mu] /= 2;
    rest.box.extent.x[mu] -= half;
    rest.box.from.offset.x[mu] += half;
    rest.box.to.offset.x[mu] += half;
    exchange_block(g, block, rank);
    exchange_block(g, rest, rank);
}

/* With self-exchange, what wraps around a divided axis is a message even within one rank. */
static void move_block(const struct gather *g, struct block block)
{
    const int source = owner_of(&g->from->layout, block.source);
    const int target = owner_of(g->layout, block.target);
    if (has_messages(g) && (source != target || block.wraps & g->layout->divided))
        exchange_block(g, block, g->sending ? target : source);
    else if (!g->sending && (!g->replicates || source == g->from->rt->rank))
        insert_retile(g->from->rt, block.box, source_of(g, &block), target_of(g, &block),
                      is_first(g, &block));
}

/* Completes a block, whose higher axes are set, in every way that concerns this rank. */
static void visit_blocks(const struct gather *g, struct block block, int mu)
{
    if (mu < 0) {
        move_block(g, block);
        return;
    }
    const struct layout *from = &g->from->layout;
    const int tiles = g->layout->tiles.x[mu], place = g->layout->place.x[mu],
              length = from->dims.x[mu];
    const struct span targets = g->sending ? (struct span){0, from->ranks.x[mu] * tiles}
                                           : (struct span){place * tiles, (place + 1) * tiles};
    for (int target = targets.first; target < targets.end; target++) {
        const struct span wanted = wanted_along(g, mu, target);
        for (int x = wanted.first; x < wanted.end; x += block.box.extent.x[mu]) {
            const int site = (x % length + length) % length;
            const int source = layout_tile_at(from, mu, site);
            const int first = layout_cut(from, mu, source), end = layout_cut(from, mu, source + 1);
            block.wraps = (block.wraps & ~(1U << mu)) | (unsigned)(site != x) << mu;
            block.source.x[mu] = source;
            block.target.x[mu] = target;
            block.box.extent.x[mu] = min_int(wanted.end - x, end - site);
            block.box.from.offset.x[mu] = site - first;
            block.box.from.within.x[mu] = end - first;
            block.box.to.offset.x[mu] = x - wanted.first;
            block.box.to.within.x[mu] = wanted.end - wanted.first;
            if (!g->sending || source / from->tiles.x[mu] == place)
                visit_blocks(g, block, mu - 1);
        }
    }
}

static void run_gather(struct gather g)
{
    if (!runtime_ok(g.from->rt))
        return;
    const struct block block = {.box.record_bytes = field_record(g.from)};
    g.sending = true;
    if (has_messages(&g))
        visit_blocks(&g, block, AXES - 1);
    g.sending = false;
    visit_blocks(&g, block, AXES - 1);
}

/* To replicate a field, each rank copies its own sites into zeros. Their sum as integers is then
 * the whole field, bit for bit. */
void gather_field(const struct field *from, const struct field *to)
{
    struct runtime *rt = from->rt;
    const bool replicates = from->layout.divided && !to->layout.divided;
    messages_begin_exchange(rt);
    pool_next_round(rt);
    struct chain chain;
    if (replicates) {
        chain_open(&chain, from);
        FOR_TILES(t, to)
            insert_zero(to, t);
    }
    run_gather(
        (struct gather){.from = from, .layout = &to->layout, .to = to, .replicates = replicates});
    if (replicates) {
        FOR_TILES(t, to)
            insert_all_reduce(rt, field_tile(to, t), false);
        chain_close(&chain);
    }
}

void gather_faces(const struct halo *halo, int face, int depth)
{
    run_gather((struct gather){.from = &halo->field,
                               .layout = &halo->field.layout,
                               .halo = halo,
                               .face = face,
                               .depth = depth});
}
