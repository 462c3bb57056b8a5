/* How a lattice is cut into tiles, and who owns them.
 *
 * Each axis is cut on its own, at multiples of a unit, into ranks * tiles runs that are as equal as
 * can be. A layout is a closed form, so any rank knows any tile without a table. Where an axis has
 * fewer units than ranks, some ranks own nothing. */
#ifndef RUNTIME_LAYOUT_H
#define RUNTIME_LAYOUT_H

#include "core/geometry.h"

/* What decides a context's layouts. All but `place` is the same on every rank. */
struct tiling {
    struct point ranks;     /* the process grid, or zeros until it is decided */
    struct point place;     /* this rank's in it */
    struct point tile;      /* from STARMG_TILE, or zeros */
    unsigned self_exchange; /* a bit for each axis in STARMG_SELF_EXCHANGE */
    int workers;
    int wanted_tiles;  /* on a rank, to keep its workers busy */
    int64_t max_sites; /* of a tile */
};

struct layout {
    struct point dims;
    struct point unit;
    struct point ranks, place;
    struct point tiles; /* on each rank */
    /* A bit for each axis whose faces go from rank to rank. With none, every rank holds the whole
     * lattice, and needs no other for a sum. */
    unsigned divided;
};

/* The grid of `ranks` that cuts a lattice into the largest, evenest boxes. */
struct point grid_for(struct point dims, int ranks);

/* The tiling in which every rank holds a copy of the whole lattice. */
struct tiling tiling_replicated(struct tiling tiling);

/* The layout that fields start in. Its ranks' boxes are the ones that hosts see. */
struct layout layout_default(const struct tiling *tiling, struct point dims);

/* Tiles of whole blocks. This is the default layout where that has them. */
struct layout layout_of_blocks(const struct tiling *tiling, struct point dims, struct point block);

/* The same, where tiles need not also be multiples of the usual aggregate. A small lattice can then
 * be shared by many workers. */
struct layout layout_of_any_blocks(const struct tiling *tiling, struct point dims,
                                   struct point block);

/* A tile for each worker, cut along as few axes as can be: for work that needs corners. */
struct layout layout_with_few_cuts(const struct tiling *tiling, struct point dims);

/* The default layout without its cuts across x, y and z, so that tiles are runs of a host's array.
 */
struct layout layout_of_host(const struct tiling *tiling, struct point dims);

/* The layout with a site for each block of one from layout_of_blocks. */
struct layout layout_coarsened(struct layout fine, struct point block);

bool layout_equal(const struct layout *a, const struct layout *b);

/* Along an axis, tiles are numbered across all ranks: where one starts, and which holds a site. */
int layout_cut(const struct layout *layout, int mu, int tile);
int layout_tile_at(const struct layout *layout, int mu, int coordinate);

/* On a rank, tiles are numbered from zero with x fastest. */
int layout_local_tiles(const struct layout *layout);
struct box layout_tile_box(const struct layout *layout, int t);
struct box layout_rank_box(const struct layout *layout);

/* Whether the faces along an axis go from rank to rank. */
static inline bool layout_is_divided(const struct layout *layout, int mu)
{
    return layout->divided >> mu & 1;
}

/* The number that the next tile along an axis has on its own rank, and whether that is another. */
int layout_tile_across(const struct layout *layout, int t, enum side side, int mu);
bool layout_faces_other_rank(const struct layout *layout, int t, enum side side, int mu);

/* The layout as the next rank along an axis that owns any sites sees it, and the number of the rank
 * that sees one. */
struct layout layout_next_door(struct layout layout, enum side side, int mu);
int layout_rank(struct layout layout);

/* The shortest of `parts` equal shares of any rank's box along an axis; zero if some rank has none.
 */
int layout_least_extent(const struct layout *layout, int mu, int parts);

/* The extents of the largest tile, and the most sites on any rank. */
struct point layout_largest_extent(const struct layout *layout);
int64_t layout_largest_share(const struct layout *layout);

#endif
