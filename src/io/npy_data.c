/* The data of a .npy file: see npy_data.h. */
#include "src/io/npy_data.h"

#include "src/io/crc.h"

#include <math.h>
#include <stdlib.h>

/* Well below the 2 GiB that one MPI call can move. */
enum { WRITE_BYTES = 64 << 20 };

struct reader {
    struct source *source;
    const struct npy_header *header;
    const struct sublattice *sublattice;
    size_t layers, site_elements;
    size_t real_bytes;
    void *data;
    struct error *error;
};

static void store_real(const struct reader *reader, uint64_t index, double value)
{
    if (reader->real_bytes == sizeof(float))
        ((float *)reader->data)[index] = (float)value;
    else
        ((double *)reader->data)[index] = value;
}

static double real_part(const struct npy_header *header, const char *bytes)
{
    const struct encoding encoding = header->encoding;
    if (header->number == NPY_COMPLEX || header->number == NPY_REAL)
        return bytes_real(bytes, encoding);
    const unsigned char *digits = (const unsigned char *)bytes;
    const bool is_big = encoding.order == BYTES_BIG;
    const size_t last = encoding.width - 1;
    const bool is_negative = header->number == NPY_SIGNED && digits[is_big ? 0 : last] >= 0x80;
    uint64_t word = is_negative ? UINT64_MAX : 0;
    for (size_t i = 0; i <= last; i++)
        word = word << 8 | digits[is_big ? i : last - i];
    return is_negative ? (double)(int64_t)word : (double)word;
}

/* Reads `count` consecutive numbers from the file's element `from`, and stores them
 * `stride` apart from element `to`. */
static bool read_elements(const struct reader *reader, uint64_t from, uint64_t count, uint64_t to,
                          uint64_t stride)
{
    struct encoding encoding = reader->header->encoding;
    const bool is_complex = reader->header->number == NPY_COMPLEX;
    size_t element_bytes = npy_element_bytes(reader->header),
           most = SOURCE_VIEW_BYTES / element_bytes;
    for (uint64_t done = 0; done < count; done += most) {
        size_t now = count - done < most ? count - done : most;
        uint64_t offset = reader->header->offset + (from + done) * element_bytes;
        const char *bytes = source_view(reader->source, offset, now * element_bytes, reader->error);
        if (!bytes)
            return false;
        for (size_t i = 0; i < now; i++, bytes += element_bytes, to += stride) {
            store_real(reader, 2 * to, real_part(reader->header, bytes));
            store_real(reader, 2 * to + 1,
                       is_complex ? bytes_real(bytes + encoding.width, encoding) : 0);
        }
    }
    return true;
}

static bool read_c_layer(const struct reader *reader, uint64_t layer)
{
    const struct sublattice *sublattice = reader->sublattice;
    uint64_t sites = sublattice_count(sublattice->extent), run = sublattice_run(sublattice);
    uint64_t elements = reader->site_elements, first = layer * sublattice_count(sublattice->dims);
    for (uint64_t local = 0; local < sites; local += run)
        if (!read_elements(reader, (first + sublattice_position(sublattice, local)) * elements,
                           run * elements, local * elements * reader->layers + layer,
                           reader->layers))
            return false;
    return true;
}

/* The place in a C-ordered site of the element that is number `element` in Fortran order. */
static uint64_t place_in_site(const struct npy_shape *shape, uint64_t element)
{
    uint64_t place = 0;
    for (int axis = 4 + shape->stacked; axis < shape->axes; axis++) {
        uint64_t extent = (uint64_t)shape->extent[axis];
        place = place * extent + element % extent;
        element /= extent;
    }
    return place;
}

/* Reads the sites along t that start at the file's site `from`, into the element `to` of each. */
static bool read_fortran_line(const struct reader *reader, uint64_t from, uint64_t to)
{
    const int *extent = reader->sublattice->extent;
    uint64_t layers = reader->layers;
    uint64_t slice = sublattice_index(extent, (int[]){0, 0, 0, 1}) * reader->site_elements;
    for (int t = 0; t < extent[3]; t++, from++, to += slice)
        if (!read_elements(reader, from * layers, layers, to * layers, 1))
            return false;
    return true;
}

/* In Fortran order the file is a whole lattice, [x][y][z][t][layer], for each element of the site.
 */
static bool read_fortran_element(const struct reader *reader, uint64_t element)
{
    const int *dims = reader->sublattice->dims, *origin = reader->sublattice->origin;
    const int *extent = reader->sublattice->extent;
    const int reversed[4] = {dims[3], dims[2], dims[1], dims[0]};
    uint64_t place = place_in_site(&reader->header->shape, element);
    for (int x = 0; x < extent[0]; x++)
        for (int y = 0; y < extent[1]; y++)
            for (int z = 0; z < extent[2]; z++) {
                const int line[4] = {origin[3], origin[2] + z, origin[1] + y, origin[0] + x};
                uint64_t from = element * sublattice_count(dims) + sublattice_index(reversed, line);
                uint64_t to = sublattice_index(extent, (int[]){x, y, z, 0}) * reader->site_elements;
                if (!read_fortran_line(reader, from, to + place))
                    return false;
            }
    return true;
}

bool npy_read(struct source *source, const struct npy_header *header,
              const struct sublattice *sublattice, size_t real_bytes, void *data,
              struct error *error)
{
    const struct npy_shape *shape = &header->shape;
    struct reader reader = {
        source,     header, sublattice, npy_layers(shape), npy_site_elements(shape),
        real_bytes, data,   error};
    uint64_t runs = header->fortran_order ? reader.site_elements : reader.layers;
    for (uint64_t run = 0; run < runs; run++)
        if (!(header->fortran_order ? read_fortran_element : read_c_layer)(&reader, run))
            return false;
    return true;
}

uint64_t npy_file_bytes(const struct npy_shape *shape, size_t real_bytes)
{
    char header[NPY_WRITTEN_HEADER_BYTES];
    uint64_t bytes = 2 * real_bytes;
    for (int axis = 0; axis < shape->axes; axis++)
        bytes *= (uint64_t)shape->extent[axis];
    return npy_format_header(shape, real_bytes, header) + bytes;
}

static bool check_finite(const struct sublattice *sublattice, size_t site_reals, size_t real_bytes,
                         const char *data, struct error *error)
{
    struct encoding native = {real_bytes, BYTES_NATIVE};
    uint64_t reals = sublattice_count(sublattice->extent) * site_reals;
    for (uint64_t i = 0; i < reals; i++) {
        if (isfinite(bytes_real(data + i * real_bytes, native)))
            continue;
        int site[4];
        sublattice_site(sublattice, i / site_reals, site);
        return error_set(error, STARMG_ERROR_DATA,
                         "not written: a value at site (%d, %d, %d, %d) is not finite; rescale the "
                         "inputs, or use double precision",
                         site[0], site[1], site[2], site[3]);
    }
    return true;
}

struct writer {
    struct handle handle;
    const struct sublattice *sublattice;
    size_t real_bytes, site_bytes; /* the latter in one layer */
    uint64_t header_bytes, file_bytes;
    uint32_t crc_terms;
    struct error *error;
};

static bool write_bytes(struct writer *writer, uint64_t offset, const char *bytes, uint64_t count)
{
    writer->crc_terms ^= crc_term(bytes, count, writer->file_bytes - offset - count);
    for (uint64_t done = 0; done < count; done += WRITE_BYTES) {
        int now = count - done < WRITE_BYTES ? (int)(count - done) : WRITE_BYTES;
        if (!handle_write(&writer->handle, offset + done, bytes + done, now, writer->error))
            return false;
    }
    return true;
}

static bool write_header(struct writer *writer, const struct npy_shape *shape)
{
    const struct sublattice *sublattice = writer->sublattice;
    char header[NPY_WRITTEN_HEADER_BYTES];
    writer->header_bytes = npy_format_header(shape, writer->real_bytes, header);
    bool has_origin =
        sublattice_count(sublattice->extent) > 0 && sublattice_position(sublattice, 0) == 0;
    return !has_origin || write_bytes(writer, 0, header, writer->header_bytes);
}

static bool write_layer(struct writer *writer, uint64_t layer, const char *data)
{
    const struct sublattice *sublattice = writer->sublattice;
    uint64_t sites = sublattice_count(sublattice->extent), run = sublattice_run(sublattice);
    uint64_t first = layer * sublattice_count(sublattice->dims), site_bytes = writer->site_bytes;
    for (uint64_t local = 0; local < sites; local += run) {
        uint64_t position = first + sublattice_position(sublattice, local);
        if (!write_bytes(writer, writer->header_bytes + position * site_bytes,
                         data + local * site_bytes, run * site_bytes))
            return false;
    }
    return true;
}

static bool write_layers(struct writer *writer, size_t layers, const char *data)
{
    size_t bytes = sublattice_count(writer->sublattice->extent) * writer->site_bytes;
    size_t element_bytes = 2 * writer->real_bytes;
    if (layers == 1 || bytes == 0)
        return write_layer(writer, 0, data);
    char *gathered = malloc(bytes);
    if (!gathered)
        return error_set(writer->error, STARMG_ERROR_MEMORY,
                         "out of host memory for one spinor of the batch; use more nodes");
    bool written = true;
    for (size_t layer = 0; written && layer < layers; layer++) {
        for (size_t at = 0; at < bytes; at += element_bytes)
            memcpy(gathered + at, data + at * layers + layer * element_bytes, element_bytes);
        written = write_layer(writer, layer, gathered);
    }
    free(gathered);
    return written;
}

bool npy_write(const char *path, const struct npy_shape *shape, const struct sublattice *sublattice,
               size_t real_bytes, const void *data, uint32_t *crc_terms, struct error *error)
{
    size_t layers = npy_layers(shape), site_reals = 2 * npy_site_elements(shape);
    struct writer writer = {.sublattice = sublattice,
                            .real_bytes = real_bytes,
                            .site_bytes = site_reals * real_bytes,
                            .file_bytes = npy_file_bytes(shape, real_bytes),
                            .error = error};
    bool written = check_finite(sublattice, layers * site_reals, real_bytes, data, error) &&
                   handle_open(&writer.handle, path, HANDLE_WRITE, error) &&
                   write_header(&writer, shape) && write_layers(&writer, layers, data) &&
                   handle_flush(&writer.handle, error);
    handle_close(&writer.handle);
    *crc_terms = writer.crc_terms;
    return written;
}
