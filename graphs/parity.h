/* Between a field and the field of one of its parities, whose lattice is half as long in x. */
#ifndef GRAPHS_PARITY_H
#define GRAPHS_PARITY_H

#include "runtime/field.h"

/* Layouts of the whole lattice and of the half that have the same tiles. */
struct layout layout_of_both_parities(struct layout half);
struct layout layout_of_one_parity(struct layout whole);

/* A field's own layout if its tiles are even in x, or else one whose tiles are. */
struct layout layout_even_in_x(const struct field *whole);

/* A new field, in the precision of `whole`. */
struct field parity_selected(const struct field *whole, enum parity_set sites);

/* Overwrites those sites of `whole`, which may get another layout. */
void parity_put_back(const struct field *half, enum parity_set sites, struct field *whole);

/* A new field that is zero on the other sites. */
struct field parity_extended(const struct field *half, enum parity_set sites);

/* A new field, from those sites and the others in one layout and precision. */
struct field parity_joined(const struct field *half, enum parity_set sites,
                           const struct field *other);

#endif
