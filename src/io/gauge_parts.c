/* The steps that gauge formats are made of: see gauge_parts.h. */
#include "src/io/gauge_parts.h"

#include "src/io/message.h"

#include <complex.h>

bool gauge_settle_dims(const int64_t *stated, const int *dims, struct gauge_header *header,
                       struct error *error)
{
    if (!stated && !dims)
        return error_set(error, STARMG_ERROR_ARGUMENT,
                         "does not state its extents; give them (--dims XxYxZxT)");
    header->states_dims = stated != NULL;
    if (!stated) {
        memcpy(header->dims, dims, sizeof header->dims);
        return true;
    }
    if (!sublattice_accept_dims(stated, header->dims, error))
        return false;
    return !dims || memcmp(dims, header->dims, sizeof header->dims) == 0 ||
           error_set(error, STARMG_ERROR_ARGUMENT,
                     "holds a %s lattice, not the %s given; correct or drop the extents (--dims)",
                     message_extents(header->dims).text, message_extents(dims).text);
}

bool gauge_take_claim(struct text *text, struct gauge_claim *claim)
{
    claim->stated = text_take_real(text, &claim->value, &claim->last_place);
    return claim->stated;
}

size_t gauge_link_bytes(const struct gauge_header *header)
{
    return 6 * (size_t)header->rows * header->encoding.width;
}

bool gauge_check_size(const struct source *source, const struct gauge_header *header,
                      struct error *error)
{
    return source_check_payload(source, header->offset, sublattice_count(header->dims),
                                4 * gauge_link_bytes(header), error);
}

/* In SU(3) the third row is the conjugate of the cross product of the first two. */
static void complete_link(double *link)
{
    double complex u[3][3];
    memcpy(u, link, 2 * sizeof u[0]);
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        u[2][i] = conj(u[0][j] * u[1][k] - u[0][k] * u[1][j]);
    }
    memcpy(link, u, sizeof u);
}

void gauge_decode_link(const struct gauge_header *header, const char *bytes, double *link)
{
    for (int i = 0; i < 6 * header->rows; i++, bytes += header->encoding.width)
        link[i] = bytes_real(bytes, header->encoding);
    if (header->rows == 2)
        complete_link(link);
}

bool gauge_looks_like_link(const struct gauge_header *header, const char *bytes)
{
    double link[GAUGE_LINK_REALS], norm2 = 0;
    gauge_decode_link(header, bytes, link);
    for (int i = 0; i < GAUGE_LINK_REALS; i++)
        norm2 += link[i] * link[i];
    return norm2 > 0.3 && norm2 < 30;
}

bool gauge_read_natural(struct gauge_reader *reader, enum gauge_link_order order,
                        gauge_site_checksum *checksum)
{
    const struct gauge_header *header = reader->header;
    size_t link_bytes = gauge_link_bytes(header), site_bytes = 4 * link_bytes;
    uint64_t sites = sublattice_count(reader->sublattice.extent);
    for (uint64_t local = 0; local < sites; local++) {
        uint64_t position = sublattice_position(&reader->sublattice, local);
        const char *bytes = source_view(reader->source, header->offset + position * site_bytes,
                                        site_bytes, reader->error);
        if (!bytes)
            return false;
        if (checksum && header->has_checksum)
            checksum(reader, position, bytes);
        for (size_t slot = 0; slot < 4; slot++) {
            size_t axis = order == GAUGE_X_FIRST ? slot : 3 - slot;
            gauge_decode_link(header, bytes + slot * link_bytes,
                              reader->links + (4 * local + axis) * GAUGE_LINK_REALS);
        }
    }
    return true;
}

static uint32_t rotate_left(uint32_t word, uint64_t bits)
{
    return word << bits | word >> (32 - bits) % 32;
}

void gauge_add_rotated(uint32_t checksum[2], uint32_t word, uint64_t position)
{
    checksum[0] ^= rotate_left(word, position % 29);
    checksum[1] ^= rotate_left(word, position % 31);
}
