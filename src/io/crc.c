/* A file's CRC-32, in parallel: see crc.h. */
#include "src/io/crc.h"

#include <zlib.h>

uint32_t crc_term(const void *bytes, size_t count, uint64_t bytes_after)
{
    return (uint32_t)crc32_combine(crc32_z(0, bytes, count), 0, (z_off_t)bytes_after);
}

uint32_t crc_join(uint32_t terms, MPI_Comm comm)
{
    MPI_Allreduce(MPI_IN_PLACE, &terms, 1, MPI_UINT32_T, MPI_BXOR, comm);
    return terms;
}

static uint32_t terms_of_share(struct source *source, MPI_Comm comm, struct error *error)
{
    int rank, ranks;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    uint64_t share = source->size / (uint64_t)ranks;
    uint64_t offset = share * (uint64_t)rank;
    uint64_t end = rank == ranks - 1 ? source->size : offset + share;
    uint32_t terms = 0;
    while (offset < end) {
        size_t count = end - offset < SOURCE_VIEW_BYTES ? end - offset : SOURCE_VIEW_BYTES;
        const char *bytes = source_view(source, offset, count, error);
        if (!bytes)
            break;
        offset += count;
        terms ^= crc_term(bytes, count, source->size - offset);
    }
    return terms;
}

bool crc_of_source(struct source *source, MPI_Comm comm, uint32_t *crc, struct error *error)
{
    *crc = crc_join(terms_of_share(source, comm, error), comm);
    return error_agree(error, comm);
}
