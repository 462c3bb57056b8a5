/* NERSC archive files: lines of KEY = VALUE between BEGIN_HEADER and END_HEADER, then the links in
 * natural order. Spacing, letter case and line endings are free, and an empty value is no value. */
#include "src/io/gauge_parts.h"
#include "src/io/message.h"

#include <math.h>

enum key {
    DIMENSION_1, /* and three more */
    DATATYPE = DIMENSION_1 + 4,
    FLOATING_POINT,
    CHECKSUM,
    PLAQUETTE,
    LINK_TRACE,
    KEYS
};

static const char *const key_names[KEYS] = {"DIMENSION_1", "DIMENSION_2", "DIMENSION_3",
                                            "DIMENSION_4", "DATATYPE",    "FLOATING_POINT",
                                            "CHECKSUM",    "PLAQUETTE",   "LINK_TRACE"};

static bool recognise(struct text start)
{
    start = text_unmarked(start);
    return text_take(&start, "BEGIN_HEADER");
}

/* Keeps the line's value, if it is for a key that matters. Of an average that is stated twice the
 * later value counts, since it will be compared with the links. */
static bool note_line(struct text line, struct text values[KEYS], struct error *error)
{
    struct text name;
    if (!text_take_until(&line, "=", &name))
        return true;
    struct text value = text_trim(line);
    for (int key = 0; key < KEYS; key++) {
        if (value.length == 0 || !text_is(text_trim(name), key_names[key]))
            continue;
        const bool is_average = key == PLAQUETTE || key == LINK_TRACE;
        if (!is_average && values[key].length > 0 && !text_equal(values[key], value))
            return REFUSE(error, "its header gives %s as both %.*s and %.*s; remove the wrong line",
                          key_names[key], TEXT_EXCERPT(values[key]), TEXT_EXCERPT(value));
        values[key] = value;
    }
    return true;
}

static bool scan_header(struct source *source, struct text values[KEYS], uint64_t *end,
                        struct error *error)
{
    struct text start, line;
    if (!source_view_start(source, &start, error))
        return false;
    for (struct text rest = start; text_take_until(&rest, "\n", &line);) {
        if (text_is(text_trim(line), "END_HEADER")) {
            *end = start.length - rest.length;
            return true;
        }
        if (!note_line(line, values, error))
            return false;
    }
    return REFUSE(error,
                  "has no END_HEADER line in its first %zu bytes, so it is truncated or damaged; "
                  "copy it again",
                  start.length);
}

static bool refuse_value(const struct text values[KEYS], int key, const char *wanted,
                         struct error *error)
{
    return REFUSE(error, "its header has %s = %.*s, which must be %s", key_names[key],
                  TEXT_EXCERPT(values[key]), wanted);
}

static bool parse_dims(const struct text values[KEYS], const int *dims, struct gauge_header *header,
                       struct error *error)
{
    int64_t stated[4];
    bool states_all = true;
    for (int axis = 0; axis < 4; axis++) {
        int key = DIMENSION_1 + axis;
        if (values[key].length == 0 && !dims)
            return error_set(error, STARMG_ERROR_ARGUMENT,
                             "its header has no %s; give the extents (--dims XxYxZxT)",
                             key_names[key]);
        states_all = states_all && values[key].length > 0;
        if (values[key].length == 0)
            stated[axis] = dims[axis];
        else if (!text_to_integer(values[key], &stated[axis]))
            return refuse_value(values, key, "a whole number", error);
    }
    const bool settled = gauge_settle_dims(stated, dims, header, error);
    header->states_dims = states_all;
    return settled;
}

static bool parse_encoding(const struct text values[KEYS], struct encoding *encoding,
                           struct error *error)
{
    struct text value = values[FLOATING_POINT];
    *encoding = (struct encoding){sizeof(float), BYTES_BIG};
    if (value.length == 0)
        return true;
    bool wide = text_take(&value, "IEEE64"), known = wide || text_take(&value, "IEEE32");
    bool little = text_take(&value, "LITTLE");
    if (!little)
        text_take(&value, "BIG");
    if (!known || value.length > 0)
        return refuse_value(values, FLOATING_POINT, "IEEE32 or IEEE64, then BIG or LITTLE", error);
    encoding->width = wide ? sizeof(double) : sizeof(float);
    encoding->order = little ? BYTES_LITTLE : BYTES_BIG;
    return true;
}

/* Without a DATATYPE, the file's size tells how many rows it stores. */
static bool parse_rows(const struct text values[KEYS], uint64_t file_bytes,
                       struct gauge_header *header, struct error *error)
{
    uint64_t row_bytes = sublattice_count(header->dims) * 4 * 6 * header->encoding.width;
    if (values[DATATYPE].length == 0)
        header->rows = file_bytes - header->offset > 2 * row_bytes ? 3 : 2;
    else if (text_is(values[DATATYPE], "4D_SU3_GAUGE"))
        header->rows = 2;
    else if (text_is(values[DATATYPE], "4D_SU3_GAUGE_3x3"))
        header->rows = 3;
    else
        return refuse_value(values, DATATYPE, "4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3", error);
    return true;
}

/* A bare IEEE64 is big-endian to some writers, and little-endian to Grid and PyQUDA. The first link
 * tells which, and the checksum will confirm it. */
static bool settle_byte_order(struct source *source, struct gauge_header *header,
                              struct error *error)
{
    const char *bytes = source_view(source, header->offset, gauge_link_bytes(header), error);
    if (!bytes)
        return false;
    header->encoding.order = BYTES_LITTLE;
    if (!gauge_looks_like_link(header, bytes))
        header->encoding.order = BYTES_BIG;
    return true;
}

static void note_checksum(struct text value, struct gauge_header *header)
{
    header->has_checksum = value.length > 0;
    if (header->has_checksum && !text_to_hexadecimal(value, &header->checksum[0]))
        error_set(&header->checksum_fault, STARMG_ERROR_FILE,
                  "its header has CHECKSUM = %.*s, which is not a 32-bit hexadecimal number",
                  TEXT_EXCERPT(value));
}

static void note_claim(struct text value, struct gauge_claim *claim)
{
    if (value.length > 0 && (!gauge_take_claim(&value, claim) || value.length > 0))
        *claim = (struct gauge_claim){.stated = true, .value = NAN};
}

static bool parse(struct source *source, const int *dims, struct gauge_header *header,
                  struct error *error)
{
    struct text values[KEYS] = {0};
    *header = (struct gauge_header){.name = "nersc"};
    if (!scan_header(source, values, &header->offset, error))
        return false;
    note_checksum(values[CHECKSUM], header);
    note_claim(values[PLAQUETTE], &header->plaquette);
    note_claim(values[LINK_TRACE], &header->link_trace);
    const bool order_is_open = text_is(values[FLOATING_POINT], "IEEE64");
    return parse_dims(values, dims, header, error) &&
           parse_encoding(values, &header->encoding, error) &&
           parse_rows(values, source->size, header, error) &&
           gauge_check_size(source, header, error) &&
           (!order_is_open || settle_byte_order(source, header, error));
}

static void add_words(struct gauge_reader *reader, uint64_t position, const char *bytes)
{
    (void)position;
    size_t site_bytes = 4 * gauge_link_bytes(reader->header);
    for (size_t at = 0; at < site_bytes; at += sizeof(uint32_t))
        reader->checksum[0] += bytes_u32(bytes + at, reader->header->encoding.order);
}

static bool read_links(struct gauge_reader *reader)
{
    return gauge_read_natural(reader, GAUGE_X_FIRST, add_words);
}

const struct gauge_format gauge_nersc = {
    .title = "NERSC",
    .recognise = recognise,
    .parse = parse,
    .read = read_links,
    .checksum_adds = true,
};
