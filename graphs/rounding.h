/* Rounding a caller's field to another precision, without losing it. */
#ifndef GRAPHS_ROUNDING_H
#define GRAPHS_ROUNDING_H

#include "runtime/field.h"

/* Converts between two fields of one layout, and waits. It fails if a value is not finite in the
 * new precision, or if a column, such as one vector of a batch, is as a whole too small for it.
 * Small values beside larger ones, as in the tail of a propagator, may become zero. `what` names
 * the field in the message. */
void convert_checked(const struct field *in, const struct field *out, const char *what);

#endif
