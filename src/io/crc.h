/* The ordinary CRC-32 of a whole file, computed by ranks that each see only parts of it. A CRC is
 * linear, so it is the XOR of one term per part, however the file is cut. */
#ifndef IO_CRC_H
#define IO_CRC_H

#include "src/io/source.h"

/* The term of `count` bytes that are followed in the file by `bytes_after` more. */
uint32_t crc_term(const void *bytes, size_t count, uint64_t bytes_after);

/* Collective. Joins the ranks' XORs of their terms. */
uint32_t crc_join(uint32_t terms, MPI_Comm comm);

/* Collective. Each rank reads an equal share. */
bool crc_of_source(struct source *source, MPI_Comm comm, uint32_t *crc, struct error *error);

#endif
