/* Creating files, and replacing one whole or not at all. Functions that take a communicator are
 * collective, and rank 0 alone creates and renames. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "src/io/directory.h"

#include <sys/types.h>

/* Creates a file where there is none, with room for `bytes`. Unless it is zero, `mode` gives the
 * permissions. */
bool output_create(const char *path, uint64_t bytes, mode_t mode, struct error *error);

/* A .npy file that is written under a temporary name. The new file takes the place of an earlier
 * one as if written into it: through symbolic links, only with permission, and keeping its mode. */
struct output {
    struct path directory, destination; /* with links resolved, on rank 0 */
    mode_t mode;                        /* of the earlier file, or zero */
    struct path temporary;              /* on every rank */
};

/* Refuses a path that cannot be written, or that would pass the file off as another format. */
bool output_plan(struct output *output, const char *path, MPI_Comm comm, struct error *error);

/* Creates the temporary file of a planned output. Call output_finish even if this fails. */
bool output_begin(struct output *output, uint64_t bytes, MPI_Comm comm, struct error *error);

/* Renames the file into place, or removes it if any rank has recorded an error. */
bool output_finish(const struct output *output, MPI_Comm comm, struct error *error);

#endif
