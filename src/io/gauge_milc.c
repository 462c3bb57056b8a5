/* MILC's own format: a 96-byte header, then single-precision links in natural order. The magic
 * number shows the byte order. */
#include "src/io/gauge_parts.h"
#include "src/io/message.h"

enum { MAGIC = 20103, DIMS_AT = 4, SITE_ORDER_AT = 84, CHECKSUMS_AT = 88, HEADER_BYTES = 96 };

static bool recognise(struct text start)
{
    return start.length >= sizeof(uint32_t) && (bytes_u32(start.start, BYTES_LITTLE) == MAGIC ||
                                                bytes_u32(start.start, BYTES_BIG) == MAGIC);
}

static bool parse(struct source *source, const int *dims, struct gauge_header *header,
                  struct error *error)
{
    const char *bytes = source_view(source, 0, HEADER_BYTES, error);
    if (!bytes)
        return false;
    enum byte_order order = bytes_u32(bytes, BYTES_BIG) == MAGIC ? BYTES_BIG : BYTES_LITTLE;
    if (bytes_u32(bytes + SITE_ORDER_AT, order) != 0)
        return REFUSE(error, "is a MILC checkpoint, whose sites are not in natural order; have "
                             "MILC write it with save_serial or save_parallel");
    *header = (struct gauge_header){
        .name = "milc",
        .offset = HEADER_BYTES,
        .encoding = {sizeof(float), order},
        .rows = 3,
        .has_checksum = true,
        .checksum = {bytes_u32(bytes + CHECKSUMS_AT, order),
                     bytes_u32(bytes + CHECKSUMS_AT + 4, order)},
    };
    int64_t stated[4];
    for (size_t axis = 0; axis < 4; axis++)
        stated[axis] = (int32_t)bytes_u32(bytes + DIMS_AT + 4 * axis, order);
    return gauge_settle_dims(stated, dims, header, error) &&
           gauge_check_size(source, header, error);
}

static void add_words(struct gauge_reader *reader, uint64_t position, const char *bytes)
{
    for (size_t i = 0; i < GAUGE_SITE_REALS; i++)
        gauge_add_rotated(reader->checksum,
                          bytes_u32(bytes + 4 * i, reader->header->encoding.order),
                          position * GAUGE_SITE_REALS + i);
}

static bool read_links(struct gauge_reader *reader)
{
    return gauge_read_natural(reader, GAUGE_X_FIRST, add_words);
}

const struct gauge_format gauge_milc = {
    .title = "MILC",
    .recognise = recognise,
    .parse = parse,
    .read = read_links,
};
