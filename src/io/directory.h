/* Directories that hold a set of files. Functions that take a communicator are collective: rank 0
 * alone looks at the file system, so all ranks get one answer. */
#ifndef IO_DIRECTORY_H
#define IO_DIRECTORY_H

#include "runtime/error.h"

#include <limits.h>

struct path {
    char text[PATH_MAX];
};

/* The levels of a path that directory_make created. */
struct made_directories {
    struct path path;
    bool made[PATH_MAX]; /* by the length of the level's path */
};

bool directory_is_leader(MPI_Comm comm);

/* Refuses anything but an existing directory, in whose path there is room for a file's name. */
bool directory_check(const char *directory, MPI_Comm comm, struct error *error);

/* As directory_check, after creating the directory and its parents as needed. */
bool directory_make(const char *directory, MPI_Comm comm, struct made_directories *made,
                    struct error *error);

/* Local. Removes what directory_make created, even if that failed, provided it is empty. */
void directory_unmake(struct made_directories *made);

/* Local. `directory` has passed directory_check. */
struct path directory_join(const char *directory, const char *name);

bool directory_has(const char *directory, const char *name, MPI_Comm comm);

/* Local. Makes new names survive a crash, on file systems that can flush a directory. */
void directory_flush(const char *directory);

/* Waits until no other process holds the directory in a way that conflicts, on file systems that
 * have locks. Returns what directory_unlock needs. A process that ends holds nothing. */
enum directory_use { DIRECTORY_READ, DIRECTORY_WRITE };
int directory_lock(const char *directory, enum directory_use use, MPI_Comm comm);
void directory_unlock(int lock);

#endif
