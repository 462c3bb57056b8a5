/* The LIME container: see lime.h. */
#include "src/io/lime.h"

#include "src/io/bytes.h"
#include "src/io/message.h"

#include <inttypes.h>

enum { LENGTH_AT = 8, TYPE_AT = 16, HEADER_BYTES = TYPE_AT + LIME_TYPE_BYTES, ALIGNMENT = 8 };

bool lime_recognise(struct text start)
{
    return text_starts_with(start, "\x45\x67\x89\xab");
}

/* Some writers leave the last record unpadded, and some add NULs after it. */
static bool only_padding_remains(struct source *source, uint64_t offset, struct error *error)
{
    if (offset >= source->size)
        return true;
    uint64_t left = source->size - offset;
    if (left > SOURCE_VIEW_BYTES)
        return false;
    struct text rest = {source_view(source, offset, left, error), left};
    return rest.start && text_trim(rest).length == 0;
}

bool lime_next(struct source *source, struct lime_record *record, struct error *error)
{
    uint64_t offset = (record->offset + record->length + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (only_padding_remains(source, offset, error))
        return false;
    const char *bytes = source_view(source, offset, HEADER_BYTES, error);
    if (!bytes)
        return false;
    if (!lime_recognise((struct text){bytes, HEADER_BYTES}))
        return REFUSE(error,
                      "has no LIME record at byte %" PRIu64 ", where one must start: the file is "
                      "damaged; copy it again",
                      offset);
    *record = (struct lime_record){.offset = offset + HEADER_BYTES,
                                   .length = bytes_u64(bytes + LENGTH_AT, BYTES_BIG)};
    memcpy(record->type, bytes + TYPE_AT, LIME_TYPE_BYTES);
    return record->length <= source->size - record->offset ||
           source_refuse_truncated(source, (double)record->offset + (double)record->length, error);
}

bool lime_find_tag(struct text xml, const char *name, struct text *content)
{
    while (text_take_until(&xml, "<", NULL)) {
        struct text rest = xml;
        if (!text_take(&rest, name) || !text_take(&rest, ">"))
            continue;
        if (!text_take_until(&rest, "<", content))
            *content = rest;
        *content = text_trim(*content);
        return true;
    }
    return false;
}
