/* The header of a NumPy .npy file of numbers: a magic string, a version, a length, and a
 * Python dictionary that gives the type, the order and the shape. */
#ifndef IO_NPY_HEADER_H
#define IO_NPY_HEADER_H

#include "src/io/bytes.h"
#include "src/io/source.h"

enum {
    NPY_MAX_AXES = 16,
    NPY_WRITTEN_HEADER_BYTES = 512 /* holds any header that we write */
};

struct npy_shape {
    int axes;
    int64_t extent[NPY_MAX_AXES];
    bool stacked; /* the first axis counts whole fields; the header does not say so */
};

enum npy_number { NPY_COMPLEX, NPY_REAL, NPY_SIGNED, NPY_UNSIGNED };

struct npy_header {
    enum npy_number number;
    struct encoding encoding; /* of an integer, a real, or each part of a complex number */
    bool fortran_order;
    struct npy_shape shape;
    uint64_t offset; /* of the data */
};

/* The bytes of one number in the file. */
static inline size_t npy_element_bytes(const struct npy_header *header)
{
    return header->encoding.width * (header->number == NPY_COMPLEX ? 2 : 1);
}

/* The bytes of a real that holds the file's numbers without rounding; integers up to 2^53. */
static inline size_t npy_real_bytes(const struct npy_header *header)
{
    const bool is_integer = header->number == NPY_SIGNED || header->number == NPY_UNSIGNED;
    return is_integer ? sizeof(double) : header->encoding.width;
}

/* A shape as Python prints it: (8, 4, 4, 4, 4, 3). */
struct npy_shape_name {
    char text[24 * NPY_MAX_AXES];
};

struct npy_shape_name npy_name_shape(const struct npy_shape *shape);

bool npy_recognise(struct text start);

/* Reads versions 1 to 3. It does not compare the shape with anything, the file's size included. */
bool npy_parse_header(struct source *source, struct npy_header *header, struct error *error);

/* Makes the header that numpy.save gives a native C-ordered array, and returns its length. */
size_t npy_format_header(const struct npy_shape *shape, size_t real_bytes,
                         char bytes[NPY_WRITTEN_HEADER_BYTES]);

#endif
