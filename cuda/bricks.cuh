/* Which sites each thread block of a hop on the stencil takes.
 *
 * A block takes a brick of slots, whose neighbours are largely each other's, and so are found in
 * the L1 cache. For the sake of the L2 cache, the bricks of a few z go through all times before
 * those of the next z begin. The exterior is too thin for bricks, and is taken in runs. */
#ifndef CUDA_BRICKS_CUH
#define CUDA_BRICKS_CUH

#include "core/kernels/hop.h"

struct bricks {
    struct point bits;                  /* a brick is 2^bits slots long */
    struct point origin;                /* of the first brick */
    unsigned along_x, along_y, along_z; /* bricks in a range of z */
    dim3 grid;                          /* the bricks of one time in a range; times; ranges */
    int slots;                          /* that the task visits */
};

/* The interior leaves out whole lines along x, so that its warps are nearly full. */
static struct box visited_slots(const struct hop_args *a)
{
    struct box box = interior_of(&a->op, a->overlap.exterior ? 0 : a->overlap.late_faces);
    box.origin.x[0] = 0;
    box.extent.x[0] = slot_extent(a).x[0];
    return box;
}

/* Bricks of `size` slots, and if the tile allows, of `run` or more along x. Both are powers of two.
 * `slot_bytes` is what the input has for one. */
static struct bricks bricks_for(const struct hop_args *a, int size, int run, size_t slot_bytes)
{
    const struct box visited = visited_slots(a);
    struct bricks b = {.origin = visited.origin, .slots = (int)hop_slots(a)};
    struct point count = visited.extent;
    for (int taken = 1, mu = 0; taken < size; taken *= 2) {
        mu = taken < run && count.x[0] % 2 == 0 ? 0 : (mu + 1) % AXES;
        for (int tries = 0; tries < AXES && count.x[mu] % 2; tries++)
            mu = (mu + 1) % AXES;
        b.bits.x[mu]++;
        count.x[mu] = ceil_div(count.x[mu], 2);
    }
    const double room = 4 << 20; /* of the L2 cache, for the input of one time */
    const double layer = (double)slot_bytes * size * count.x[0] * count.x[1];
    const int ranges = ceil_div(count.x[2], (int)fmax(1, room / layer));
    b.along_x = count.x[0];
    b.along_y = count.x[1];
    b.along_z = ceil_div(count.x[2], ranges);
    b.grid = a->overlap.exterior ? dim3(ceil_div(b.slots, size))
                                 : dim3(b.along_x * b.along_y * b.along_z, count.x[3], ranges);
    return b;
}

/* The cursor of slot k among the block's `size`, and whether the task is to write that. */
SITE_FN bool find_brick_site(struct site_cursor *s, bool is_plain, const struct hop_args *a,
                             const struct bricks *b, int size, int k, int columns)
{
    const struct point extent = slot_extent(a);
    struct point p;
    bool exists = true;
    if (!is_plain && a->overlap.exterior) {
        const int number = blockIdx.x * size + k;
        exists = number < b->slots;
        p = point_at(exterior_slot(a, exists ? number : 0), extent);
    } else {
        const unsigned row = blockIdx.x / b->along_x;
        p = {{(int)(blockIdx.x % b->along_x), (int)(row % b->along_y),
              (int)(row / b->along_y + blockIdx.z * b->along_z), (int)blockIdx.y}};
        UNROLL
        for (int mu = 0; mu < AXES; mu++) {
            p.x[mu] =
                b->origin.x[mu] + (p.x[mu] << b->bits.x[mu]) + (k & ((1 << b->bits.x[mu]) - 1));
            k >>= b->bits.x[mu];
            exists &= p.x[mu] < extent.x[mu];
        }
    }
    *s = {.slot = (int)index_of(p, extent), .columns = columns, .remaining = columns};
    p.x[0] <<= (int)a->terms.halved;
    s->p = moved(p, 0, !is_among(hop_held(a), &a->op.box, p));
    s->site = a->terms.halved ? 2 * s->slot + (s->p.x[0] & 1) : s->slot;
    s->parity = parity_of(&a->op.box, s->p);
    s->projected_faces = is_plain ? 0 : a->projected_faces;
    return exists && hop_does_site(a, s->p);
}

#endif
