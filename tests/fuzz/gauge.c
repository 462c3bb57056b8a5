/* Every gauge format. An accepted header promises no more than the file holds. */
#include "src/io/gauge.h"
#include "fuzz.h"
#include "halves.h"

#include <stdlib.h>

/* A .npy file may hold reals or integers. The others hold at least two complex rows of floats. */
static size_t least_site_bytes(const struct gauge_format *format, const struct gauge_header *header)
{
    return format == &gauge_npy ? npy_element_bytes(&header->npy) * 4 * 3 * 3
                                : sizeof(float) * 4 * 2 * 3 * 2;
}

static void read_as(const struct gauge_format *format, struct source *source, const int *dims)
{
    struct error error = {0};
    struct gauge_header header = {0};
    if (!verdict(format->parse(source, dims, &header, &error), &error))
        return;
    assert(sublattice_count(header.dims) <= source->size / least_site_bytes(format, &header));
    for (int half = 0; half < 2 && error.status == STARMG_SUCCESS; half++) {
        struct gauge_reader reader = {.source = source,
                                      .header = &header,
                                      .sublattice = half_of(header.dims, dims ? 0 : 3, half),
                                      .error = &error};
        reader.links =
            calloc(sublattice_count(reader.sublattice.extent), GAUGE_SITE_REALS * sizeof(double));
        verdict(format->read(&reader), &error);
        free(reader.links);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct source source = source_in_memory(data, size);
    struct error error = {0};
    const struct gauge_format *formats[GAUGE_MAX_CANDIDATES];
    const int count = gauge_candidates(&source, formats, &error);
    verdict(count > 0, &error);
    for (int i = 0; i < count; i++) {
        read_as(formats[i], &source, NULL);
        read_as(formats[i], &source, (const int[]){2, 1, 1, 1});
    }
    return 0;
}
