#include "runtime/pool.h"

#include <stdlib.h>

/* Small buffers are reused only once so many of them or POOL_RESTING_BYTES are idle. A stream of
 * reductions then need not wait for each other. */
enum { RESTING_BUFFERS = 128, RESTING_ROUNDS = 2 };

struct idle_buffer {
    starpu_data_handle_t handle;
    int64_t round;
    struct idle_buffer *newer;
};

/* The idle buffers of one size and use. */
struct idle_list {
    size_t bytes, count;
    bool is_message;
    struct idle_buffer *oldest, **end;
    struct idle_list *next;
};

static struct idle_list *list_for(const struct pool *pool, size_t bytes, bool is_message)
{
    struct idle_list *list = pool->idle_lists;
    while (list && (list->bytes != bytes || list->is_message != is_message))
        list = list->next;
    return list;
}

static bool has_rested(const struct pool *pool, const struct idle_list *list)
{
    return list->oldest->round < pool->drained_round ||
           (list->oldest->round + RESTING_ROUNDS <= pool->round &&
            (list->count >= RESTING_BUFFERS || list->count * list->bytes >= POOL_RESTING_BYTES));
}

static starpu_data_handle_t take_oldest(struct idle_list *list)
{
    struct idle_buffer *oldest = list->oldest;
    starpu_data_handle_t handle = oldest->handle;
    list->oldest = oldest->newer;
    if (--list->count == 0)
        list->end = &list->oldest;
    free(oldest);
    return handle;
}

static starpu_data_handle_t take(struct runtime *rt, size_t bytes, bool is_message, bool rested)
{
    struct idle_list *list = list_for(&rt->pool, bytes, is_message);
    const bool has_one = list && list->oldest && (!rested || has_rested(&rt->pool, list));
    starpu_data_handle_t buffer = has_one ? take_oldest(list) : handle_create(rt, bytes);
    if (has_one)
        handle_revive(rt, buffer);
    else if (is_message)
        handle_mark_as_message(buffer);
    return buffer;
}

starpu_data_handle_t pool_take(struct runtime *rt, size_t bytes)
{
    return take(rt, bytes, false, true);
}

starpu_data_handle_t pool_take_at_once(struct runtime *rt, size_t bytes)
{
    return take(rt, bytes, false, false);
}

starpu_data_handle_t pool_take_message(struct runtime *rt, size_t bytes)
{
    return take(rt, bytes, true, true);
}

static struct idle_list *new_list(struct pool *pool, size_t bytes, bool is_message)
{
    struct idle_list *list = malloc(sizeof *list);
    if (list) {
        *list = (struct idle_list){.bytes = bytes,
                                   .is_message = is_message,
                                   .end = &list->oldest,
                                   .next = pool->idle_lists};
        pool->idle_lists = list;
    }
    return list;
}

void pool_give_back(struct runtime *rt, starpu_data_handle_t buffer)
{
    if (!buffer)
        return;
    const size_t bytes = starpu_variable_get_elemsize(buffer);
    const bool is_message = handle_is_message(buffer);
    struct idle_list *list = list_for(&rt->pool, bytes, is_message);
    list = list ? list : new_list(&rt->pool, bytes, is_message);
    struct idle_buffer *idle = list ? malloc(sizeof *idle) : NULL;
    if (!idle) {
        rt->memory.busy -= (double)bytes;
        runtime_submit_held_back(rt);
        starpu_data_unregister_submit(buffer);
        return;
    }
    handle_retire(rt, buffer);
    *idle = (struct idle_buffer){buffer, rt->pool.round, NULL};
    *list->end = idle;
    list->end = &idle->newer;
    list->count++;
}

void pool_next_round(struct runtime *rt)
{
    rt->pool.round++;
}

void pool_empty(struct runtime *rt)
{
    while (rt->pool.idle_lists) {
        struct idle_list *list = rt->pool.idle_lists;
        while (list->oldest)
            handle_delete(rt, take_oldest(list));
        rt->pool.idle_lists = list->next;
        free(list);
    }
}
