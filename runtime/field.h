/* A field: one StarPU handle for each of this rank's tiles.
 *
 * A tile has no home: it is allocated where it is first written. Tasks that were submitted before a
 * field's release may go on using it. A zeroed struct is a field that is absent. */
#ifndef RUNTIME_FIELD_H
#define RUNTIME_FIELD_H

#include "runtime/runtime.h"

enum ownership {
    OWNED,
    VIEW,   /* of another field's tiles */
    WRAPPED /* around a host's array */
};

struct field {
    struct runtime *rt;
    struct layout layout;
    enum precision precision;
    struct shape shape;
    struct point margin; /* copies of the sites around each tile, on both sides */
    /* A field of one parity lies on a lattice that is half as long in x. Only messages need to
     * know: where this is set, they give sites of the whole lattice. */
    enum parity_set parity;
    enum ownership ownership;
    int tiles;
    starpu_data_handle_t *tile;
    struct store *store; /* unless it is WRAPPED; see runtime/spares.h */
};

/* Marks a local field that is released when it goes out of scope. */
#define TEMPORARY __attribute__((cleanup(field_release)))

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name
#define FOR_TILES(t, field) for (int t = 0; (t) < (field)->tiles; (t)++)
// NOLINTEND(bugprone-macro-parentheses)

/* The contents of a new field are undefined until a task writes them. Making one may wait for the
 * tasks and messages so far, as spares_make_room does. */
struct field field_create(struct runtime *rt, struct layout layout, enum precision precision,
                          struct shape shape);
struct field field_like(const struct field *model, enum precision precision);
struct field field_with_margin(const struct field *model, struct point margin);

/* The tiles of `model`, which is in a host layout, laid over an array of `record` bytes per site.
 * Releasing it waits until the array is up to date and no longer in use. */
struct field field_wrap(struct field model, size_t record, const void *array);

struct field field_view(const struct field *field);

/* One more owner of a field's tiles. They last until the last is released, and no owner may write
 * them. */
struct field field_share(const struct field *field);

/* Releases `to`, and leaves `from` absent. */
void field_move(struct field *to, struct field *from);
void field_release(struct field *field);

static inline bool field_exists(const struct field *field)
{
    return field && field->tile;
}

/* NULL for a field that is NULL or absent, and after a failure. */
static inline starpu_data_handle_t field_tile(const struct field *field, int t)
{
    return field_exists(field) && runtime_ok(field->rt) ? field->tile[t] : NULL;
}

static inline size_t field_record(const struct field *field)
{
    return record_bytes(field->precision, field->shape);
}

static inline struct box field_box(const struct field *field, int t)
{
    return layout_tile_box(&field->layout, t);
}

static inline int64_t field_sites(const struct field *field, int t)
{
    return volume(field_box(field, t).extent);
}

/* A tile's extents as it is stored, with the margins. */
static inline struct point field_stored_extent(const struct field *field, int t)
{
    return point_add(field_box(field, t).extent, point_add(field->margin, field->margin));
}

/* Fails unless so many more bytes of fields fit. Every rank must pass the same. */
bool fields_have_room(struct runtime *rt, double bytes);

#endif
