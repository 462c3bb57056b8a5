/* The header of DDalphaAMG and openQCD files: see gauge_plain.h. */
#include "src/io/gauge_plain.h"

#include "src/io/gauge_parts.h"

enum { PLAQUETTE_AT = 16, HEADER_BYTES = 24 };

/* Four small positive integers in a row are signature enough. The bound is above our limit on
 * extents, so that a lattice beyond that is refused for the right reason. */
enum { LARGEST_LIKELY_EXTENT = 1 << 20 };

static int64_t stored_extent(const char *bytes, size_t slot)
{
    return bytes_u32(bytes + 4 * slot, BYTES_LITTLE);
}

bool gauge_plain_recognise(struct text start)
{
    if (start.length < PLAQUETTE_AT || gauge_milc.recognise(start))
        return false;
    for (size_t slot = 0; slot < 4; slot++) {
        int64_t extent = stored_extent(start.start, slot);
        if (extent < 1 || extent > LARGEST_LIKELY_EXTENT)
            return false;
    }
    return true;
}

bool gauge_plain_parse(struct source *source, const int axes[4], const int *dims,
                       struct gauge_header *header, struct error *error)
{
    const char *bytes = source_view(source, 0, HEADER_BYTES, error);
    if (!bytes)
        return false;
    struct encoding encoding = {sizeof(double), BYTES_LITTLE};
    *header = (struct gauge_header){
        .offset = HEADER_BYTES,
        .encoding = encoding,
        .rows = 3,
        .plaquette = {.stated = true, .value = bytes_real(bytes + PLAQUETTE_AT, encoding) / 3},
    };
    int64_t stated[4];
    for (size_t slot = 0; slot < 4; slot++)
        stated[axes[slot]] = stored_extent(bytes, slot);
    return gauge_settle_dims(stated, dims, header, error) &&
           gauge_check_size(source, header, error);
}
