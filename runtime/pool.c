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
    bool is_message;
    struct idle_buffer *oldest, **end;
    struct shelf *next;
};

static struct shelf *shelf_for(const struct pool *pool, size_t bytes, bool is_message)
{
    struct shelf *shelf = pool->shelves;
    while (shelf && (shelf->bytes != bytes || shelf->is_message != is_message))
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

static starpu_data_handle_t take(struct runtime *rt, size_t bytes, bool is_message)
{
    struct shelf *shelf = shelf_for(&rt->pool, bytes, is_message);
    const bool has_one = shelf && shelf->oldest && has_rested(&rt->pool, shelf);
    starpu_data_handle_t buffer = has_one ? take_oldest(shelf) : handle_create(rt, bytes);
    if (has_one)
        handle_revive(rt, buffer);
    else if (is_message)
        handle_mark_as_message(buffer);
    return buffer;
}

starpu_data_handle_t pool_take(struct runtime *rt, size_t bytes)
{
    return take(rt, bytes, false);
}

starpu_data_handle_t pool_take_message(struct runtime *rt, size_t bytes)
{
    return take(rt, bytes, true);
}

static struct shelf *new_shelf(struct pool *pool, size_t bytes, bool is_message)
{
    struct shelf *shelf = malloc(sizeof *shelf);
    if (shelf) {
        *shelf = (struct shelf){
            .bytes = bytes, .is_message = is_message, .end = &shelf->oldest, .next = pool->shelves};
        pool->shelves = shelf;
    }
    return shelf;
}

void pool_give_back(struct runtime *rt, starpu_data_handle_t buffer)
{
    if (!buffer)
        return;
    const size_t bytes = starpu_variable_get_elemsize(buffer);
    const bool is_message = handle_is_message(buffer);
    struct shelf *shelf = shelf_for(&rt->pool, bytes, is_message);
    shelf = shelf ? shelf : new_shelf(&rt->pool, bytes, is_message);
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
