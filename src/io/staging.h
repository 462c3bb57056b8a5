/* Replaces a set of files, all or none. Each is first written under a temporary name beside its
 * destination; staging_finish then renames them in order, or removes every trace of them.
 *
 * All functions are collective, and rank 0 alone creates and renames files. Start from
 * (struct staging){.comm = comm}. */
#ifndef IO_STAGING_H
#define IO_STAGING_H

#include "src/io/directory.h"

enum { STAGING_MAX_FILES = 8 };

struct staged_file {
    struct path destination, temporary;
    bool removal;
    bool set_aside, placed; /* how far the renaming has come */
};

struct staging {
    MPI_Comm comm;
    int count; /* zero on all ranks but the first */
    struct staged_file file[STAGING_MAX_FILES];
};

/* Creates the file that will become `path`, with room for `bytes`, and tells all ranks its name. */
bool staging_add(struct staging *staging, const char *path, uint64_t bytes, struct path *temporary,
                 struct error *error);

/* Adds a file that holds `text`, which is NULL if memory ran out. A failure names the path. */
bool staging_add_text(struct staging *staging, const char *path, const char *text,
                      struct error *error);

/* Arranges for `path` to be removed. */
bool staging_add_removal(struct staging *staging, const char *path, struct error *error);

/* Carries the changes out, unless some rank has recorded an error. A failure here names its file.
 */
bool staging_finish(struct staging *staging, struct error *error);

/* Creates a file that replaces none, and so needs no staging, with room for `bytes`. */
bool staging_create(const char *path, uint64_t bytes, MPI_Comm comm, struct error *error);

#endif
