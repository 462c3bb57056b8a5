/* openQCD's format: only odd sites are stored, in the order [t][x][y][z]. Each holds the eight
 * links that touch it: for mu = t, x, y, z, U_mu(x) and then U_mu(x - mu). */
#include "src/io/gauge_parts.h"
#include "src/io/gauge_plain.h"
#include "src/io/message.h"

static const int stored_axes[4] = {3, 0, 1, 2};

static bool parse(struct source *source, const int *dims, struct gauge_header *header,
                  struct error *error)
{
    if (!gauge_plain_parse(source, stored_axes, dims, header, error))
        return false;
    header->name = "openqcd";
    for (int axis = 0; axis < 4; axis++)
        if (header->dims[axis] % 2 != 0)
            return REFUSE(error, "its extent along %c is odd, which that format does not allow",
                          "xyzt"[axis]);
    return true;
}

/* Keeps a link if it starts in the box. `at` is relative to the box's origin. */
static void keep_link(struct gauge_reader *reader, const int at[4], int axis, const char *bytes)
{
    const int *extent = reader->sublattice.extent;
    for (int mu = 0; mu < 4; mu++)
        if (at[mu] < 0 || at[mu] >= extent[mu])
            return;
    uint64_t link = 4 * sublattice_index(extent, at) + (uint64_t)axis;
    gauge_decode_link(reader->header, bytes, reader->links + link * GAUGE_LINK_REALS);
}

static bool read_site(struct gauge_reader *reader, const int at[4])
{
    const struct sublattice *sublattice = &reader->sublattice;
    uint64_t position = 0;
    int parity = 0;
    for (int slot = 0; slot < 4; slot++) {
        int axis = stored_axes[slot];
        int coordinate = (sublattice->origin[axis] + at[axis]) % sublattice->dims[axis];
        position = position * (uint64_t)sublattice->dims[axis] + (uint64_t)coordinate;
        parity ^= coordinate % 2;
    }
    if (parity == 0)
        return true;

    size_t link_bytes = gauge_link_bytes(reader->header), site_bytes = 8 * link_bytes;
    uint64_t offset = reader->header->offset + position / 2 * site_bytes;
    const char *bytes = source_view(reader->source, offset, site_bytes, reader->error);
    if (!bytes)
        return false;
    for (int slot = 0; slot < 4; slot++, bytes += 2 * link_bytes) {
        int axis = stored_axes[slot], behind[4] = {at[0], at[1], at[2], at[3]};
        behind[axis]--;
        keep_link(reader, at, axis, bytes);
        keep_link(reader, behind, axis, bytes + link_bytes);
    }
    return true;
}

/* An even site's links are stored with its forward neighbours, so this walks, in the file's order,
 * one layer beyond the box. */
static bool read_links(struct gauge_reader *reader)
{
    const int *extent = reader->sublattice.extent;
    if (sublattice_count(extent) == 0)
        return true;
    for (int t = 0; t <= extent[3]; t++)
        for (int x = 0; x <= extent[0]; x++)
            for (int y = 0; y <= extent[1]; y++)
                for (int z = 0; z <= extent[2]; z++)
                    if (!read_site(reader, (int[]){x, y, z, t}))
                        return false;
    return true;
}

const struct gauge_format gauge_openqcd = {
    .title = "openQCD",
    .recognise = gauge_plain_recognise,
    .parse = parse,
    .read = read_links,
};
