/* Tiles with copies of the sites around them, corners included, for plaquettes and smearing. */
#ifndef GRAPHS_MARGINS_H
#define GRAPHS_MARGINS_H

#include "runtime/field.h"

/* The field with margins of `depth` along each axis that is cut; a view of it if none is. */
struct field with_margins(const struct field *field, int depth);

#endif
