/* The tiles of released fields, kept for the next field of their layout and size.
 *
 * Iterations then register no handles, and take no more memory when they are submitted far ahead.
 * Before new tiles would take a context past SPARE_MARGIN times the most that it has had in use,
 * the oldest spares are freed. So what it holds can be told from the order of its calls alone. */
#ifndef RUNTIME_SPARES_H
#define RUNTIME_SPARES_H

#include "runtime/runtime.h"

#define SPARE_MARGIN 1.125

/* All that decides the sizes of a field's tiles. */
struct tile_sizes {
    struct layout layout;
    struct point margin;
    size_t record_bytes;
};

/* A field's tiles. */
struct store {
    struct tile_sizes sizes;
    int owners, tiles;
    struct store *older; /* among the spares */
    starpu_data_handle_t tile[];
};

/* A spare of those sizes, or NULL. */
struct store *spares_take(struct runtime *rt, const struct tile_sizes *sizes);

/* Takes over tiles that have no owner any more. */
void spares_keep(struct runtime *rt, struct store *store);

/* Before `bytes` of new tiles are made. Waits if it frees any, so no exchange may be half posted.
 */
void spares_make_room(struct runtime *rt, double bytes);

/* Waits, and frees all that is idle. */
void spares_free_all(struct runtime *rt);

#endif
