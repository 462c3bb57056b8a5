#include "runtime/layout.h"

/* Default tiles are multiples of the usual aggregate, so that a transfer seldom has to retile. */
enum { USUAL_BLOCK = 4 };

/* The largest power of two up to USUAL_BLOCK that divides each of `parts` equal parts; else zero.
 */
static int even_unit(int extent, int parts)
{
    int unit = USUAL_BLOCK;
    while (unit > 0 && extent % ((int64_t)unit * parts) != 0)
        unit /= 2;
    return unit;
}

static int largest_prime_factor(int n)
{
    int factor = 2;
    while (factor < n)
        if (n % factor == 0)
            n /= factor;
        else
            factor++;
    return n;
}

struct point grid_for(struct point dims, int ranks)
{
    struct point grid = point_all(1);
    while (ranks > 1) {
        const int factor = largest_prime_factor(ranks);
        int best_axis = 0;
        double best_score = 0;
        for (int mu = 0; mu < AXES; mu++) {
            const int parts = grid.x[mu] * factor;
            const double score = 1e6 * even_unit(dims.x[mu], parts) + (double)dims.x[mu] / parts;
            if (score >= best_score) {
                best_axis = mu;
                best_score = score;
            }
        }
        grid.x[best_axis] *= factor;
        ranks /= factor;
    }
    return grid;
}

struct tiling tiling_replicated(struct tiling tiling)
{
    tiling.ranks = point_all(1);
    tiling.place = point_all(0);
    tiling.self_exchange = 0;
    return tiling;
}

/* Cuts t as far as it goes, then z, and so on, until there are enough tiles. */
static struct layout cut_up(const struct tiling *tiling, struct point dims, struct point unit,
                            int wanted)
{
    struct layout layout = {dims,          unit,         tiling->ranks,
                            tiling->place, point_all(1), tiling->self_exchange};
    const int64_t needed = 1 + (layout_largest_share(&layout) - 1) / tiling->max_sites;
    int missing = max_int(wanted, (int)needed);
    for (int mu = AXES - 1; mu >= 0; mu--) {
        const int share = ceil_div(dims.x[mu], layout.ranks.x[mu]);
        const int units = max_int(dims.x[mu] / unit.x[mu] / layout.ranks.x[mu], 1);
        const int asked = tiling->tile.x[mu] ? ceil_div(share, tiling->tile.x[mu]) : missing;
        int tiles = min_int(asked, units);
        while (!tiling->tile.x[mu] && units % tiles != 0)
            tiles++;
        layout.tiles.x[mu] = tiles;
        layout.divided |= (unsigned)(layout.ranks.x[mu] > 1) << mu;
        missing = ceil_div(missing, tiles);
    }
    return layout;
}

struct layout layout_of_blocks(const struct tiling *tiling, struct point dims, struct point block)
{
    struct point unit;
    for (int mu = 0; mu < AXES; mu++) {
        const int usual = max_int(1, min_int(even_unit(dims.x[mu], tiling->ranks.x[mu]),
                                             even_unit(tiling->tile.x[mu], 1)));
        unit.x[mu] = usual % block.x[mu] == 0 ? usual : block.x[mu];
    }
    return cut_up(tiling, dims, unit, tiling->wanted_tiles);
}

struct layout layout_of_any_blocks(const struct tiling *tiling, struct point dims,
                                   struct point block)
{
    return cut_up(tiling, dims, block, tiling->wanted_tiles);
}

struct layout layout_default(const struct tiling *tiling, struct point dims)
{
    return layout_of_blocks(tiling, dims, point_all(1));
}

struct layout layout_with_few_cuts(const struct tiling *tiling, struct point dims)
{
    return cut_up(tiling, dims, point_all(1), tiling->workers);
}

struct layout layout_of_host(const struct tiling *tiling, struct point dims)
{
    struct layout layout = layout_default(tiling, dims);
    for (int mu = 0; mu < AXES - 1; mu++)
        layout.tiles.x[mu] = 1;
    return layout;
}

struct layout layout_coarsened(struct layout fine, struct point block)
{
    fine.dims = point_divide(fine.dims, block);
    fine.unit = point_divide(fine.unit, block);
    return fine;
}

int layout_cut(const struct layout *layout, int mu, int tile)
{
    const int64_t units = layout->dims.x[mu] / layout->unit.x[mu];
    const int tiles = layout->ranks.x[mu] * layout->tiles.x[mu];
    return layout->unit.x[mu] * (int)((units * tile + tiles - 1) / tiles);
}

int layout_tile_at(const struct layout *layout, int mu, int coordinate)
{
    const int64_t tiles = layout->ranks.x[mu] * layout->tiles.x[mu];
    return (int)(coordinate / layout->unit.x[mu] * tiles /
                 (layout->dims.x[mu] / layout->unit.x[mu]));
}

bool layout_equal(const struct layout *a, const struct layout *b)
{
    for (int mu = 0; mu < AXES; mu++) {
        if (a->tiles.x[mu] != b->tiles.x[mu] || a->divided != b->divided)
            return false;
        for (int tile = 1; tile <= a->ranks.x[mu] * a->tiles.x[mu]; tile++)
            if (layout_cut(a, mu, tile) != layout_cut(b, mu, tile))
                return false;
    }
    return true;
}

/* The box of `count` tiles from tile `first`. */
static struct box box_of_tiles(const struct layout *layout, struct point first, struct point count)
{
    struct box box;
    for (int mu = 0; mu < AXES; mu++) {
        box.origin.x[mu] = layout_cut(layout, mu, first.x[mu]);
        box.extent.x[mu] = layout_cut(layout, mu, first.x[mu] + count.x[mu]) - box.origin.x[mu];
    }
    return box;
}

struct box layout_rank_box(const struct layout *layout)
{
    return box_of_tiles(layout, point_multiply(layout->place, layout->tiles), layout->tiles);
}

struct box layout_tile_box(const struct layout *layout, int t)
{
    const struct point first = point_multiply(layout->place, layout->tiles);
    return box_of_tiles(layout, point_add(first, point_at(t, layout->tiles)), point_all(1));
}

int layout_local_tiles(const struct layout *layout)
{
    return volume(layout_rank_box(layout).extent) > 0 ? (int)volume(layout->tiles) : 0;
}

static int tile_stride(const struct layout *layout, int mu)
{
    int stride = 1;
    for (int nu = 0; nu < mu; nu++)
        stride *= layout->tiles.x[nu];
    return stride;
}

static bool is_outermost(const struct layout *layout, int t, enum side side, int mu)
{
    const int tiles = layout->tiles.x[mu];
    return t / tile_stride(layout, mu) % tiles == (side == FORWARD ? tiles - 1 : 0);
}

int layout_tile_across(const struct layout *layout, int t, enum side side, int mu)
{
    const int steps = is_outermost(layout, t, side, mu) ? 1 - layout->tiles.x[mu] : 1;
    return t + (side == FORWARD ? steps : -steps) * tile_stride(layout, mu);
}

bool layout_faces_other_rank(const struct layout *layout, int t, enum side side, int mu)
{
    return layout_is_divided(layout, mu) && is_outermost(layout, t, side, mu);
}

struct layout layout_next_door(struct layout layout, enum side side, int mu)
{
    const int ranks = layout.ranks.x[mu];
    int *place = &layout.place.x[mu];
    do
        *place = (*place + (side == FORWARD ? 1 : ranks - 1)) % ranks;
    while (layout_cut(&layout, mu, *place * layout.tiles.x[mu]) ==
           layout_cut(&layout, mu, (*place + 1) * layout.tiles.x[mu]));
    return layout;
}

int layout_rank(struct layout layout)
{
    return (int)index_of(layout.place, layout.ranks);
}

int layout_least_extent(const struct layout *layout, int mu, int parts)
{
    const int unit = layout->unit.x[mu];
    return layout->dims.x[mu] / unit / (layout->ranks.x[mu] * parts) * unit;
}

/* Cuts round up, so the first tile and the first rank are as large as any. */
struct point layout_largest_extent(const struct layout *layout)
{
    return box_of_tiles(layout, point_all(0), point_all(1)).extent;
}

int64_t layout_largest_share(const struct layout *layout)
{
    return volume(box_of_tiles(layout, point_all(0), layout->tiles).extent);
}
