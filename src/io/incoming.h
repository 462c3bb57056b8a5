/* Replaces several files of a directory in one atomic step, with no need for locks. Nothing here is
 * collective.
 *
 * The new files are written into a temporary subdirectory, and renaming that to INCOMING_NAME is
 * the step. From then on a file in it counts in place of the directory's file of that name, so
 * moving it there changes nothing for a reader. Any process may do the moving, in any order, and so
 * the next save completes one that was killed. The rename fails while an earlier save still has
 * files in INCOMING_NAME, which keeps two saves from mixing.
 *
 * A rename replaces a symbolic or hard link itself, and never what it leads to. */
#ifndef IO_INCOMING_H
#define IO_INCOMING_H

#include "src/io/directory.h"
#include "src/io/source.h"

#include <sys/stat.h>

#define INCOMING_NAME "starmg-incoming"

/* As stat and source_open, for the file of this name that counts. The first is false only if there
 * is none: opening the file reports any other obstacle. */
bool incoming_stat(const char *directory, const char *name, struct stat *status);
bool incoming_open(struct source *source, const char *directory, const char *name,
                   struct error *error);

/* Makes the removal of the directory's file `name` part of the step. */
bool incoming_add_removal(const char *temporary, const char *name, struct error *error);

/* Takes the step, or else leaves the temporary subdirectory to the caller. */
bool incoming_commit(const char *directory, const char *temporary, struct error *error);

/* Moves into place whatever is incoming. */
bool incoming_complete(const char *directory, struct error *error);

#endif
