/* Between a field and a host's arrays in any layout, on the host or on a GPU. */
#ifndef GRAPHS_ARRAY_H
#define GRAPHS_ARRAY_H

#include "core/args.h"
#include "runtime/field.h"

/* Eight links, or a clover term. */
enum { MAX_BLENDS = 144 };

/* The sites of this rank's box of the default layout, as starmg/array.h describes them. */
struct host_array {
    int count; /* one array, or one for each link or vector */
    char *data[STARMG_MAX_VECTORS];
    bool on_gpu;
    enum precision precision;

    enum parity_set sites; /* that have a position */
    bool z_fastest, even_first;
    const int32_t *index; /* optional, and for every site of the box */
    size_t stride;

    bool paired_links;
    int columns, reals, field_reals; /* in one array, and of one of its columns on either side */
    bool is_blended;
    struct blend blends[MAX_BLENDS]; /* for the direction that is used */
    double scale;
};

static inline size_t array_site_bytes(const struct host_array *array)
{
    return entry_bytes(array->precision) / 2 * array->columns * array->reals;
}

/* Both wait. `parity` is as in struct field. An import that fails leaves the field as it was, and
 * an export that fails the arrays. */
void array_import(const struct host_array *array, enum parity_set parity, struct field *field);
void array_export(const struct host_array *array, enum parity_set parity,
                  const struct field *field);

#endif
