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

/* The idle buffers of one size and use. */
struct shelf {
    size_t bytes, count;
    const void *use;
    struct idle_buffer *oldest, **end;
    struct shelf *next;
};

/* Its address is the user data of a message's handle. */
static char message_use;

static struct shelf *shelf_for(const struct pool *pool, size_t bytes, const void *use)
{
    struct shelf *shelf = pool->shelves;
    while (shelf && (shelf->bytes != bytes || shelf->use != use))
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

static starpu_data_handle_t take(struct runtime *rt, size_t bytes, void *use)
{
    struct shelf *shelf = shelf_for(&rt->pool, bytes, use);
    const bool has_one = shelf && shelf->oldest && has_rested(&rt->pool, shelf);
    starpu_data_handle_t buffer = has_one ? take_oldest(shelf) : handle_create(rt, bytes);
    if (has_one)
        handle_revive(rt, buffer);
    starpu_data_set_user_data(buffer, use);
    return buffer;
}

starpu_data_handle_t pool_take(struct runtime *rt, size_t bytes)
{
    return take(rt, bytes, NULL);
}

starpu_data_handle_t pool_take_message(struct runtime *rt, size_t bytes)
{
    return take(rt, bytes, &message_use);
}

static struct shelf *new_shelf(struct pool *pool, size_t bytes, const void *use)
{
    struct shelf *shelf = malloc(sizeof *shelf);
    if (shelf) {
        *shelf = (struct shelf){
            .bytes = bytes, .use = use, .end = &shelf->oldest, .next = pool->shelves};
        pool->shelves = shelf;
    }
    return shelf;
}

void pool_give_back(struct runtime *rt, starpu_data_handle_t buffer)
{
    if (!buffer)
        return;
    const size_t bytes = starpu_variable_get_elemsize(buffer);
    const void *use = starpu_data_get_user_data(buffer);
    struct shelf *shelf = shelf_for(&rt->pool, bytes, use);
    shelf = shelf ? shelf : new_shelf(&rt->pool, bytes, use);
    struct idle_buffer *idle = shelf ? malloc(sizeof *idle) : NULL;
    if (!idle) {
        rt->memory.busy -= (double)bytes;
        runtime_submit_held_back(rt);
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
