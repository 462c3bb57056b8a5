/* The shape that each kind of field has in a .npy file: [t][z][y][x], then the site's array.
 * A batch of spinors may instead be stacked: [vectors][t][z][y][x][spins][colours]. */
#ifndef IO_NPY_FIELD_H
#define IO_NPY_FIELD_H

#include "src/io/npy_header.h"

struct npy_shape npy_shape_of_field(const starmg_field_spec *spec);

/* The same for a spinor, and the stacked shape for vectors. */
struct npy_shape npy_shape_of_spinors(const starmg_field_spec *spec);

/* The fields in a stack; 1 for any other shape. */
size_t npy_layers(const struct npy_shape *shape);

/* The complex numbers on each site of one layer. */
size_t npy_site_elements(const struct npy_shape *shape);

/* Parses a file as a field of the kind in `spec`, whose extents, spins, colours and vectors it
 * fills in. After success, the shape is within the limits and the file holds exactly that much. */
bool npy_parse_field(struct source *source, struct npy_header *header, starmg_field_spec *spec,
                     struct error *error);

/* The same for a spinor or a stack of them. It fills in the kind too. */
bool npy_parse_spinors(struct source *source, struct npy_header *header, starmg_field_spec *spec,
                       struct error *error);

#endif
