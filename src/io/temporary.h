/* Hidden files and directories in which output is written before it gets its name. Nothing here is
 * collective.
 *
 * A name is .starmg-HOST-PID-RANDOM. The random part keeps a name from ever being used twice, since
 * another node of a network file system may still resolve it to an earlier file. The rest tells a
 * later writer whether the owner is still running. */
#ifndef IO_TEMPORARY_H
#define IO_TEMPORARY_H

#include "src/io/directory.h"

/* Chooses a new name in `directory`, and creates nothing. */
bool temporary_name(const char *directory, struct path *path, struct error *error);

/* Removes a temporary file, or a temporary directory with its contents. */
void temporary_remove(const char *path);

/* Removes what killed writers have left in `directory`. A process on another host cannot be looked
 * up, so its files count as abandoned once they are a day old. */
void temporary_clear_abandoned(const char *directory);

#endif
