/* Moves one rank's sublattice of a field between a .npy file and host memory, where it is in C
 * order as pairs of native reals of `real_bytes` each. The layers of a stack run fastest in memory.
 * Nothing is collective. */
#ifndef IO_NPY_DATA_H
#define IO_NPY_DATA_H

#include "src/io/npy_field.h"
#include "src/io/sublattice.h"

/* `real_bytes` is at least npy_real_bytes. Reals and integers get an imaginary part of zero. */
bool npy_read(struct source *source, const struct npy_header *header,
              const struct sublattice *sublattice, size_t real_bytes, void *data,
              struct error *error);

uint64_t npy_file_bytes(const struct npy_shape *shape, size_t real_bytes);

/* Writes and flushes into an existing file; the rank with the origin adds the header. Refuses
 * values that are not finite. `crc_terms` receives this rank's part of the file's CRC (crc.h). */
bool npy_write(const char *path, const struct npy_shape *shape, const struct sublattice *sublattice,
               size_t real_bytes, const void *data, uint32_t *crc_terms, struct error *error);

#endif
