/* The tiles of released fields, kept for the next field of their layout and size.
 *
 * Iterations then register no handles, and take no more memory when they are submitted far ahead.
 * Before new tiles would take a context past SPARE_MARGIN times the most that it has had in use,
 * the oldest spares are freed. So what it holds can be told from the order of its calls alone. */
#ifndef RUNTIME_SPARES_H
#define RUNTIME_SPARES_H

#include "runtime/field.h"

#define SPARE_MARGIN 1.125

/* Gives a description the tiles of a spare, if one fits it. */
bool spares_take(struct field *field);

/* Takes over the tiles of a field that has no other owner. */
void spares_keep(const struct field *field);

/* Before `bytes` of new tiles are made. Waits if it frees any, so no exchange may be half posted.
 */
void spares_make_room(struct runtime *rt, double bytes);

/* Waits, and frees all that is idle. */
void spares_free_all(struct runtime *rt);

#endif
