/* Windowed access to an input: see source.h. */
#include "src/io/source.h"

#include "src/io/message.h"

#include <inttypes.h>
#include <stdlib.h>

/* A rank's sites may lie in the file as many short runs. Reading across the gaps between them costs
 * less than a request for each. */
enum { READ_AHEAD_BYTES = 128 << 10 };

bool source_open(struct source *source, const char *path, struct error *error)
{
    *source = (struct source){.buffer = malloc(SOURCE_VIEW_BYTES)};
    if (!source->buffer)
        return error_set(error, STARMG_ERROR_MEMORY, "out of memory for a read buffer");
    if (!handle_open(&source->handle, path, HANDLE_READ, error))
        return false;
    source->size = source->handle.size;
    source->window.start = source->buffer;
    return true;
}

void source_close(struct source *source)
{
    handle_close(&source->handle);
    free(source->buffer);
    *source = (struct source){0};
}

struct source source_in_memory(const void *bytes, size_t count)
{
    return (struct source){.size = count, .window = {bytes, count}};
}

static size_t at_most(size_t limit, uint64_t count)
{
    return count < limit ? (size_t)count : limit;
}

static bool move_window(struct source *source, uint64_t offset, size_t count, struct error *error)
{
    if (count < READ_AHEAD_BYTES)
        count = at_most(READ_AHEAD_BYTES, source->size - offset);
    bool filled = handle_read(&source->handle, offset, source->buffer, (int)count, error);
    source->window_offset = offset;
    source->window.length = filled ? count : 0;
    return filled;
}

static bool check_range(const struct source *source, uint64_t offset, size_t count,
                        struct error *error)
{
    if (offset > source->size || count > source->size - offset)
        return source_refuse_truncated(source, (double)offset + (double)count, error);
    return count <= SOURCE_VIEW_BYTES ||
           REFUSE(error, "has a header of %zu bytes, beyond the limit of %d; check how it was made",
                  count, SOURCE_VIEW_BYTES);
}

const char *source_view(struct source *source, uint64_t offset, size_t count, struct error *error)
{
    if (!check_range(source, offset, count, error))
        return NULL;
    bool in_window = offset >= source->window_offset &&
                     offset + count <= source->window_offset + source->window.length;
    if (!in_window && !move_window(source, offset, count, error))
        return NULL;
    return source->window.start + (offset - source->window_offset);
}

bool source_view_start(struct source *source, struct text *start, struct error *error)
{
    start->length = at_most(SOURCE_VIEW_BYTES, source->size);
    start->start = source_view(source, 0, start->length, error);
    return start->start != NULL;
}

bool source_check_payload(const struct source *source, uint64_t offset, uint64_t sites,
                          uint64_t site_bytes, struct error *error)
{
    /* Dividing, because a header's promise can overflow 64 bits. */
    if (offset > source->size || (source->size - offset) / site_bytes < sites)
        return source_refuse_truncated(source, (double)offset + (double)sites * (double)site_bytes,
                                       error);
    uint64_t described = offset + sites * site_bytes;
    return described == source->size ||
           REFUSE(error,
                  "is longer than its header describes, %" PRIu64 " bytes against %" PRIu64
                  "; correct the header, or copy the file again in binary mode",
                  source->size, described);
}

bool source_refuse_truncated(const struct source *source, double needed, struct error *error)
{
    return REFUSE(error, "is truncated: it has %" PRIu64 " bytes and needs %.0f; copy it again",
                  source->size, needed);
}
