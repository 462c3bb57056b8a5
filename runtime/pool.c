#include "runtime/pool.h"

#include "runtime/field.h"

/* A buffer's next task waits for its last ones, so it rests until this many have come back after
 * it. */
enum { RESTING = POOL_CAPACITY / 2, LARGEST_BYTES = 8 << 10 };

static starpu_data_handle_t *entry(struct pool *pool, int k)
{
    return &pool->buffer[(pool->first + k) % POOL_CAPACITY];
}

static starpu_data_handle_t remove_entry(struct pool *pool, int k)
{
    starpu_data_handle_t buffer = *entry(pool, k);
    *entry(pool, k) = *entry(pool, 0);
    pool->first = (pool->first + 1) % POOL_CAPACITY;
    pool->count--;
    return buffer;
}

starpu_data_handle_t pool_take(struct runtime *rt, size_t bytes)
{
    for (int k = 0; k < rt->pool.count - RESTING; k++)
        if (starpu_variable_get_elemsize(*entry(&rt->pool, k)) == bytes)
            return remove_entry(&rt->pool, k);
    return buffer_create(bytes);
}

void pool_give_back(struct runtime *rt, starpu_data_handle_t buffer)
{
    if (!buffer || starpu_variable_get_elemsize(buffer) > LARGEST_BYTES) {
        buffer_release(buffer);
        return;
    }
    if (rt->pool.count == POOL_CAPACITY)
        buffer_release(remove_entry(&rt->pool, 0));
    *entry(&rt->pool, rt->pool.count++) = buffer;
}

void pool_empty(struct runtime *rt)
{
    while (rt->pool.count > 0)
        buffer_release(remove_entry(&rt->pool, 0));
}
