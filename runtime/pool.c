#include "runtime/pool.h"

#include <stdlib.h>

/* Small buffers rest longer, until so many of them or POOL_RESTING_BYTES are idle. A stream of
 * reductions then need not wait for each other. */
enum { RESTING_BUFFERS = 128, RESTING_ROUNDS = 2 };

struct idle_buffer {
    starpu_data_handle_t handle;
    int64_t round;
    struct idle_buffer *newer;
};

/* The idle buffers of one size. */
struct shelf {
    size_t bytes, count;
    struct idle_buffer *oldest, **end;
    struct shelf *next;
};

static struct shelf *shelf_for(const struct pool *pool, size_t bytes)
{
    struct shelf *shelf = pool->shelves;
    while (shelf && shelf->bytes != bytes)
        shelf = shelf->next;
    return shelf;
}

static bool has_rested(const struct pool *pool, const struct shelf *shelf)
{
    return shelf->oldest->round < pool->drained_round ||
           (shelf->oldest->round + RESTING_ROUNDS <= pool->round &&
            (shelf->count >= RESTING_BUFFERS || shelf->count * shelf->bytes >= POOL_RESTING_BYTES));
}

static starpu_data_handle_t take_oldest(struct shelf *shelf)
{
    struct idle_buffer *oldest = shelf->oldest;
    starpu_data_handle_t handle = oldest->handle;
    shelf->oldest = oldest->newer;
    if (--shelf->count == 0)
        shelf->end = &shelf->oldest;
    free(oldest);
    return handle;
}

starpu_data_handle_t pool_take(struct runtime *rt, size_t bytes)
{
    struct shelf *shelf = shelf_for(&rt->pool, bytes);
    if (!shelf || !shelf->oldest || !has_rested(&rt->pool, shelf))
        return handle_create(rt, bytes);
    starpu_data_handle_t buffer = take_oldest(shelf);
    handle_revive(rt, buffer);
    return buffer;
}

static struct shelf *new_shelf(struct pool *pool, size_t bytes)
{
    struct shelf *shelf = malloc(sizeof *shelf);
    if (shelf) {
        *shelf = (struct shelf){.bytes = bytes, .end = &shelf->oldest, .next = pool->shelves};
        pool->shelves = shelf;
    }
    return shelf;
}

void pool_give_back(struct runtime *rt, starpu_data_handle_t buffer)
{
    if (!buffer)
        return;
    const size_t bytes = starpu_variable_get_elemsize(buffer);
    struct shelf *shelf = shelf_for(&rt->pool, bytes);
    shelf = shelf ? shelf : new_shelf(&rt->pool, bytes);
    struct idle_buffer *idle = shelf ? malloc(sizeof *idle) : NULL;
    if (!idle) {
        rt->memory.busy -= (double)bytes;
        starpu_data_unregister_submit(buffer);
        return;
    }
    handle_retire(rt, buffer);
    *idle = (struct idle_buffer){buffer, rt->pool.round, NULL};
    *shelf->end = idle;
    shelf->end = &idle->newer;
    shelf->count++;
}

void pool_next_round(struct runtime *rt)
{
    rt->pool.round++;
}

void pool_empty(struct runtime *rt)
{
    while (rt->pool.shelves) {
        struct shelf *shelf = rt->pool.shelves;
        while (shelf->oldest)
            handle_delete(rt, take_oldest(shelf));
        rt->pool.shelves = shelf->next;
        free(shelf);
    }
}
