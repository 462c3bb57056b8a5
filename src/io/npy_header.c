/* The header of a .npy file: see npy_header.h. */
#include "src/io/npy_header.h"

#include "src/io/foreign.h"
#include "src/io/message.h"

#include <inttypes.h>
#include <stdio.h>

#define MAGIC "\x93NUMPY"

enum {
    VERSION_AT = 6,
    LENGTH_AT = 8,
    SHORT_PREAMBLE = 10, /* version 1 has a 16-bit length */
    LONG_PREAMBLE = 12,
    ALIGNMENT = 64,
    GROWTH_DIGITS = 21 /* NumPy leaves room for the first extent to grow this long */
};

struct npy_shape_name npy_name_shape(const struct npy_shape *shape)
{
    struct npy_shape_name name = {"("};
    size_t used = 1;
    for (int axis = 0; axis < shape->axes; axis++)
        used += (size_t)snprintf(name.text + used, sizeof name.text - used, "%s%" PRId64,
                                 axis ? ", " : "", shape->extent[axis]);
    snprintf(name.text + used, sizeof name.text - used, "%s", shape->axes == 1 ? ",)" : ")");
    return name;
}

bool npy_recognise(struct text start)
{
    return text_starts_with(start, MAGIC);
}

static bool take_string(struct text *text, struct text *string)
{
    if (text_take(text, "'"))
        return text_take_until(text, "'", string);
    return text_take(text, "\"") && text_take_until(text, "\"", string);
}

static bool take_boolean(struct text *text, bool *value)
{
    *value = text_take(text, "True");
    return *value || text_take(text, "False");
}

static bool take_shape(struct text *text, struct npy_shape *shape)
{
    if (!text_take(text, "("))
        return false;
    shape->axes = 0;
    while (shape->axes < NPY_MAX_AXES && text_take_integer(text, &shape->extent[shape->axes])) {
        shape->axes++;
        text_take(text, "L"); /* Python 2 marked long integers */
        if (!text_take(text, ","))
            break;
    }
    return text_take(text, ")");
}

static const struct {
    const char *name;
    enum npy_number number;
    size_t width;
} types[] = {
    {"c8", NPY_COMPLEX, 4},  {"c16", NPY_COMPLEX, 8}, {"f4", NPY_REAL, 4},
    {"f8", NPY_REAL, 8},     {"i1", NPY_SIGNED, 1},   {"i2", NPY_SIGNED, 2},
    {"i4", NPY_SIGNED, 4},   {"i8", NPY_SIGNED, 8},   {"u1", NPY_UNSIGNED, 1},
    {"u2", NPY_UNSIGNED, 2}, {"u4", NPY_UNSIGNED, 4}, {"u8", NPY_UNSIGNED, 8},
    {"b1", NPY_UNSIGNED, 1},
};

static bool take_type(struct text *text, struct npy_header *header, struct error *error)
{
    struct encoding *encoding = &header->encoding;
    static const char fix[] = "save it as complex64 or complex128";
    struct text name;
    if (text_take(text, "["))
        return REFUSE(error, "holds a structured array; %s", fix);
    if (!take_string(text, &name))
        return false;
    struct text type = name;
    encoding->order = BYTES_NATIVE;
    if (text_take(&type, "<"))
        encoding->order = BYTES_LITTLE;
    else if (text_take(&type, ">"))
        encoding->order = BYTES_BIG;
    else if (!text_take(&type, "|"))
        text_take(&type, "=");
    /* Letter case matters: U4 is a string. */
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (type.length == strlen(types[i].name) && text_starts_with(type, types[i].name)) {
            header->number = types[i].number;
            encoding->width = types[i].width;
            return true;
        }
    return REFUSE(error, "holds values of dtype '%.*s'; %s", TEXT_EXCERPT(name), fix);
}

/* Records an error only for a well-formed type that cannot be read. */
static bool parse_dictionary(struct text text, struct npy_header *header, struct error *error)
{
    bool has_type = false, has_order = false, has_shape = false;
    struct text key;
    if (!text_take(&text, "{"))
        return false;
    while (take_string(&text, &key)) {
        bool taken = false;
        if (!text_take(&text, ":"))
            return false;
        if (text_is(key, "descr"))
            taken = has_type = take_type(&text, header, error);
        else if (text_is(key, "fortran_order"))
            taken = has_order = take_boolean(&text, &header->fortran_order);
        else if (text_is(key, "shape"))
            taken = has_shape = take_shape(&text, &header->shape);
        if (!taken)
            return false;
        text_take(&text, ",");
    }
    return has_type && has_order && has_shape && text_take(&text, "}") &&
           text_trim(text).length == 0;
}

bool npy_parse_header(struct source *source, struct npy_header *header, struct error *error)
{
    struct text start;
    if (!source_view_start(source, &start, error))
        return false;
    if (!npy_recognise(start))
        return foreign_refuse(start, "a .npy file", error);
    const char *preamble = source_view(source, 0, LONG_PREAMBLE, error);
    if (!preamble)
        return false;
    int version = (unsigned char)preamble[VERSION_AT];
    if (version < 1 || version > 3)
        return REFUSE(error, "has .npy version %d; save it as version 1, 2 or 3", version);

    uint64_t offset = version == 1 ? SHORT_PREAMBLE : LONG_PREAMBLE;
    size_t length = bytes_u32(preamble + LENGTH_AT, BYTES_LITTLE) & (version == 1 ? 0xffff : ~0U);
    struct text dictionary = {source_view(source, offset, length, error), length};
    *header = (struct npy_header){.offset = offset + length};
    return dictionary.start &&
           (parse_dictionary(dictionary, header, error) ||
            REFUSE(error, "has a damaged .npy header; save it again with numpy.save"));
}

size_t npy_format_header(const struct npy_shape *shape, size_t real_bytes,
                         char bytes[NPY_WRITTEN_HEADER_BYTES])
{
    char *dictionary = bytes + SHORT_PREAMBLE;
    int length =
        snprintf(dictionary, NPY_WRITTEN_HEADER_BYTES - SHORT_PREAMBLE,
                 "{'descr': '%cc%zu', 'fortran_order': False, 'shape': %s, }",
                 BYTES_NATIVE == BYTES_BIG ? '>' : '<', 2 * real_bytes, npy_name_shape(shape).text);
    int growth = GROWTH_DIGITS - snprintf(NULL, 0, "%" PRId64, shape->extent[0]);
    int total = ((SHORT_PREAMBLE + length + growth + 1) / ALIGNMENT + 1) * ALIGNMENT;
    int padded = total - SHORT_PREAMBLE;
    memset(dictionary + length, ' ', (size_t)(padded - length));
    bytes[total - 1] = '\n';

    const unsigned char version_and_length[] = {1, 0, padded % 256, padded / 256};
    memcpy(bytes, MAGIC, VERSION_AT);
    memcpy(bytes + VERSION_AT, version_and_length, sizeof version_and_length);
    return (size_t)total;
}
