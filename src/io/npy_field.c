/* The shapes of fields in .npy files: see npy_field.h. */
#include "src/io/npy_field.h"

#include "src/io/message.h"
#include "src/io/portion.h"

#define SPINS_AND_COLOURS "with spins, colours = 4, 3 or 1, 3 or 2, N"

static const char *const wanted_shapes[] = {
    [STARMG_FIELD_SPINOR] = "a spinor needs (T, Z, Y, X, spins, colours) " SPINS_AND_COLOURS,
    [STARMG_FIELD_VECTORS] =
        "vectors need (T, Z, Y, X, spins, colours, vectors) " SPINS_AND_COLOURS,
    [STARMG_FIELD_LINKS] = "links need (T, Z, Y, X, 4, 3, 3)",
    [STARMG_FIELD_CLOVER] = "a clover term needs (T, Z, Y, X, 2, 6, 6)",
    [STARMG_FIELD_COARSE_SITE] = "a coarse site term needs (T, Z, Y, X, 2N, 2N)",
    [STARMG_FIELD_COARSE_LINKS] = "coarse links need (T, Z, Y, X, 8, 2N, 2N)",
};

/* `third` is zero for a site of two axes. */
static struct npy_shape with_site(const int dims[4], int first, int second, int third)
{
    return (struct npy_shape){third ? 7 : 6,
                              {dims[3], dims[2], dims[1], dims[0], first, second, third}};
}

struct npy_shape npy_shape_of_field(const starmg_field_spec *spec)
{
    int n = spec->spins * spec->colours;
    switch (spec->kind) {
    case STARMG_FIELD_VECTORS:
        return with_site(spec->dims, spec->spins, spec->colours, spec->vectors);
    case STARMG_FIELD_LINKS:
        return with_site(spec->dims, 4, 3, 3);
    case STARMG_FIELD_CLOVER:
        return with_site(spec->dims, 2, 6, 6);
    case STARMG_FIELD_COARSE_SITE:
        return with_site(spec->dims, n, n, 0);
    case STARMG_FIELD_COARSE_LINKS:
        return with_site(spec->dims, 8, n, n);
    default:
        return with_site(spec->dims, spec->spins, spec->colours, 0);
    }
}

size_t npy_site_elements(const struct npy_shape *shape)
{
    size_t elements = 1;
    for (int axis = 4; axis < shape->axes; axis++)
        elements *= (size_t)shape->extent[axis];
    return elements;
}

/* The counts that a site's shape implies. */
struct counts {
    int64_t spins, colours, vectors;
};

/* Whether the site's axes are those of `kind`, for some counts. */
static bool match_site(const struct npy_shape *shape, starmg_field_kind kind, struct counts *counts)
{
    int axes = shape->axes - 4;
    const int64_t *site = shape->extent + 4;
    for (int axis = 0; axis < axes; axis++)
        if (site[axis] < 1)
            return false;
    switch (kind) {
    case STARMG_FIELD_LINKS:
        return axes == 3 && site[0] == 4 && site[1] == 3 && site[2] == 3;
    case STARMG_FIELD_CLOVER:
        return axes == 3 && site[0] == 2 && site[1] == 6 && site[2] == 6;
    case STARMG_FIELD_COARSE_SITE:
        *counts = (struct counts){2, site[1] / 2, 0};
        return axes == 2 && site[0] == site[1] && site[1] % 2 == 0;
    case STARMG_FIELD_COARSE_LINKS:
        *counts = (struct counts){2, site[2] / 2, 0};
        return axes == 3 && site[0] == 8 && site[1] == site[2] && site[2] % 2 == 0;
    default:
        *counts = (struct counts){site[0], site[1], site[2]};
        return axes == (kind == STARMG_FIELD_VECTORS ? 3 : 2) &&
               (site[0] == 2 || ((site[0] == 4 || site[0] == 1) && site[1] == 3));
    }
}

static bool describe_field(const struct npy_shape *shape, starmg_field_spec *spec,
                           struct error *error)
{
    struct counts counts = {0};
    if (!match_site(shape, spec->kind, &counts))
        return error_set(error, STARMG_ERROR_ARGUMENT, "has shape %s, but %s",
                         npy_name_shape(shape).text, wanted_shapes[spec->kind]);
    if (counts.colours > STARMG_MAX_VECTORS || counts.vectors > STARMG_MAX_VECTORS)
        return REFUSE(error, "has shape %s, beyond the limit of %d on N; use fewer vectors",
                      npy_name_shape(shape).text, STARMG_MAX_VECTORS);
    spec->spins = (int)counts.spins;
    spec->colours = (int)counts.colours;
    spec->vectors = (int)counts.vectors;
    const int64_t *extent = shape->extent;
    const int64_t stated[4] = {extent[3], extent[2], extent[1], extent[0]};
    return portion_accept_dims(stated, spec->dims, error);
}

bool npy_parse_field(struct source *source, struct npy_header *header, starmg_field_spec *spec,
                     struct error *error)
{
    return npy_parse_header(source, header, error) && describe_field(&header->shape, spec, error) &&
           source_check_payload(source, header->offset, portion_count(spec->dims),
                                2 * header->encoding.width * npy_site_elements(&header->shape),
                                error);
}
