/* Bounds-checked access to the bytes of an input, through a buffer that moves on demand. A parser
 * sees only this, so it runs on a file and on a buffer in memory alike. Nothing is collective. */
#ifndef IO_SOURCE_H
#define IO_SOURCE_H

#include "src/io/handle.h"
#include "src/io/text.h"

/* The most that one view can show, and so the limit on any header, LIME text record or manifest. */
enum { SOURCE_VIEW_BYTES = 1 << 20 };

struct source {
    uint64_t size;
    struct text window;
    uint64_t window_offset;
    struct handle handle;
    char *buffer;
};

/* Close the source even if this fails. */
bool source_open(struct source *source, const char *path, struct error *error);
void source_close(struct source *source);

/* Borrows `bytes`, and needs neither MPI nor closing. */
struct source source_in_memory(const void *bytes, size_t count);

/* Shows `count` bytes, which stay valid until the next view; NULL if it cannot. */
const char *source_view(struct source *source, uint64_t offset, size_t count, struct error *error);

/* Views as much of the beginning as there is, up to the limit. */
bool source_view_start(struct source *source, struct text *start, struct error *error);

/* Refuses a source in which anything but `sites` records of `site_bytes` follows `offset`. */
bool source_check_payload(const struct source *source, uint64_t offset, uint64_t sites,
                          uint64_t site_bytes, struct error *error);

/* Refuses a source of `size` bytes that needs `needed`. */
bool source_refuse_truncated(const struct source *source, double needed, struct error *error);

#endif
