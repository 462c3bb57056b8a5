/* Checks of arguments. Each is local, and records the first failure. */
#include "src/api/objects.h"
#include "src/io/message.h"

#include <stdio.h>

bool require(struct error *error, const void *pointer, const char *name)
{
    return pointer || error_set(error, STARMG_ERROR_ARGUMENT, "%s must not be NULL", name);
}

bool require_finite(struct error *error, double value, const char *name)
{
    return isfinite(value) ||
           error_set(error, STARMG_ERROR_ARGUMENT, "%s must be finite, not %g", name, value);
}

bool require_within(struct error *error, int value, int least, int most, const char *name)
{
    return (value >= least && value <= most) ||
           error_set(error, STARMG_ERROR_ARGUMENT, "%s must be from %d to %d, not %d", name, least,
                     most, value);
}

/* Zero, after recording why, if the tag cannot be a struct's size. */
static size_t size_tag(struct error *error, const void *theirs)
{
    const size_t size = *(const size_t *)theirs, largest = 1 << 16;
    if (size >= sizeof size && size <= largest)
        return size;
    error_set(error, STARMG_ERROR_ARGUMENT, "a struct's size member is %zu; set it to its sizeof",
              size);
    return 0;
}

bool struct_read(struct error *error, void *ours, size_t size, const void *theirs)
{
    memset(ours, 0, size);
    if (!theirs)
        return true;
    const size_t given = size_tag(error, theirs);
    memcpy(ours, theirs, given < size ? given : size);
    for (size_t i = size; i < given; i++)
        if (((const char *)theirs)[i])
            return error_set(error, STARMG_ERROR_ARGUMENT,
                             "a struct sets a member that StarMG %s does not have; upgrade it",
                             starmg_version());
    return given > 0;
}

bool struct_write(struct error *error, void *theirs, const void *ours, size_t size)
{
    const size_t room = require(error, theirs, "the struct to fill") ? size_tag(error, theirs) : 0;
    if (room == 0)
        return false;
    memcpy(theirs, ours, room < size ? room : size);
    memcpy(theirs, &room, sizeof room);
    return true;
}

bool require_object(starmg_context *context, const void *object, const char *name)
{
    struct error *error = &context->runtime.error;
    return require(error, object, name) &&
           (((const struct object *)object)->context == context ||
            error_set(error, STARMG_ERROR_ARGUMENT, "%s belongs to another context", name));
}

bool require_lattice(struct error *error, const int dims[AXES])
{
    for (int mu = 0; mu < AXES; mu++)
        if (dims[mu] < 1 || dims[mu] > STARMG_MAX_EXTENT)
            return error_set(error, STARMG_ERROR_ARGUMENT,
                             "the lattice's extent along %c must be from 1 to %d, not %d",
                             "xyzt"[mu], STARMG_MAX_EXTENT, dims[mu]);
    return volume(point_from(dims)) <= STARMG_MAX_SITES ||
           error_set(error, STARMG_ERROR_ARGUMENT, "a lattice of %s has more than 2^40 sites",
                     message_extents(dims).text);
}

bool require_precision(struct error *error, starmg_precision precision)
{
    return require_within(error, (int)precision, STARMG_DOUBLE, STARMG_QUARTER, "precision");
}

bool require_even_extents(struct error *error, struct point dims, const char *what)
{
    for (int mu = 0; mu < AXES; mu++)
        if (dims.x[mu] % 2)
            return error_set(error, STARMG_ERROR_ARGUMENT,
                             "%s needs even extents, but the one along %c is %d", what, "xyzt"[mu],
                             dims.x[mu]);
    return true;
}

struct description {
    char text[160];
};

/* Two fields have the same lattice and site array exactly if they have the same description. */
static struct description describe(starmg_field_spec spec)
{
    static const char *const kinds[] = {"spinors",       "spinors",           "links",
                                        "a clover term", "coarse site terms", "coarse links"};
    char site[48] = "", width[32] = "";
    if (spec.spins)
        snprintf(site, sizeof site, " of %d x %d components", spec.spins, spec.colours);
    if (spec.vectors > 1)
        snprintf(width, sizeof width, " (%d vectors)", spec.vectors);
    struct description description;
    snprintf(description.text, sizeof description.text, "%s%s%s on %s", kinds[spec.kind], site,
             width, message_extents(spec.dims).text);
    return description;
}

bool require_field(starmg_context *context, const starmg_field *field, starmg_field_spec wanted,
                   const char *name)
{
    if (!require_object(context, field, name))
        return false;
    if (wanted.kind == STARMG_FIELD_VECTORS && wanted.vectors == 0)
        wanted.vectors = field->spec.vectors;
    const struct description has = describe(field->spec), needs = describe(wanted);
    return strcmp(has.text, needs.text) == 0 ||
           error_set(&context->runtime.error, STARMG_ERROR_ARGUMENT, "%s must hold %s, not %s",
                     name, needs.text, has.text);
}

bool require_output(starmg_context *context, const starmg_field *field, starmg_field_spec wanted,
                    const starmg_field *input, const char *name)
{
    struct error *error = &context->runtime.error;
    if (!require_field(context, field, wanted, name))
        return false;
    if (!field->object.release)
        return error_set(error, STARMG_ERROR_ARGUMENT, "%s is lent, and may only be read", name);
    return field != input ||
           error_set(error, STARMG_ERROR_ARGUMENT, "%s may not also be an input", name);
}
