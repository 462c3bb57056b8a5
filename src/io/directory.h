/* Directories that hold a set of files. Functions that take a communicator are collective: rank 0
 * alone looks at the file system, so all ranks get one answer. */
#ifndef IO_DIRECTORY_H
#define IO_DIRECTORY_H

#include "runtime/error.h"
#include "runtime/log.h"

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

/* Local. Refuses a directory that is missing or cannot be written in, as an obstacle to `action`.
 */
bool directory_check_writable(const char *directory, const char *action, struct error *error);

/* Refuses a directory that cannot be written in, or if it is missing cannot be created. */
bool directory_check_makeable(const char *directory, MPI_Comm comm, struct error *error);

/* As directory_check, after creating the directory and its parents as needed. */
bool directory_make(const char *directory, MPI_Comm comm, struct made_directories *made,
                    struct error *error);

/* Local. Removes what directory_make created, even if that failed, provided it is empty. */
void directory_unmake(struct made_directories *made);

/* Local. `directory` has passed directory_check. */
struct path directory_join(const char *directory, const char *name);

/* Local. The directory that holds `path`, whether or not either exists. */
struct path directory_parent(const char *path);

/* Local. Makes new names survive a crash, on file systems that can flush a directory. */
void directory_flush(const char *directory);

/* Waits until no other process holds the directory in a way that conflicts, and logs the wait.
 * Returns what directory_unlock needs. A process that ends holds nothing. Cluster file systems may
 * have no locks, or only within a node, so nothing may rely on one to keep data whole. */
enum directory_use { DIRECTORY_READ, DIRECTORY_WRITE };
int directory_lock(const char *directory, enum directory_use use, MPI_Comm comm,
                   const struct log *log);
void directory_unlock(int lock);

#endif
