/* Links as a NumPy array of shape (T, Z, Y, X, 4, 3, 3). It carries nothing to verify. */
#include "src/io/gauge_parts.h"
#include "src/io/npy_data.h"

static bool parse(struct source *source, const int *dims, struct gauge_header *header,
                  struct error *error)
{
    starmg_field_spec spec = {.kind = STARMG_FIELD_LINKS};
    *header = (struct gauge_header){.name = "npy"};
    if (!npy_parse_field(source, &header->npy, &spec, error))
        return false;
    const int64_t stated[4] = {spec.dims[0], spec.dims[1], spec.dims[2], spec.dims[3]};
    return gauge_settle_dims(stated, dims, header, error);
}

static bool read_links(struct gauge_reader *reader)
{
    return npy_read(reader->source, &reader->header->npy, &reader->sublattice, sizeof(double),
                    reader->links, reader->error);
}

const struct gauge_format gauge_npy = {
    .title = ".npy",
    .recognise = npy_recognise,
    .parse = parse,
    .read = read_links,
};
