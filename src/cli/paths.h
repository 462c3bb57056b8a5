/* Questions to the file system: what a path leads to, and whether it can be written. */
#ifndef SRC_CLI_PATHS_H
#define SRC_CLI_PATHS_H

#include <limits.h>
#include <stdbool.h>

struct path_text {
    char text[PATH_MAX];
};

struct path_text parent_of(const char *path);
const char *last_name_of(const char *path);

/* The absolute path without symbolic links, "." or "..". Its last parts need not exist yet. */
struct path_text resolved(const char *path);

/* Whether two paths lead to one file or directory, through symbolic or hard links. */
bool is_same_file(const char *a, const char *b);

/* A file; or a directory, which stands for those of its files that match `patterns`. */
struct location {
    const char *path;
    const char *const *patterns; /* as in the shell, ending with NULL; NULL for a file */
};

/* Whether writing at `output` would change what is at `other`. */
bool would_replace(struct location output, struct location other);

/* Why a file, or a directory with its missing parents, cannot be written there; NULL if it can. */
const char *obstacle_to_file(const char *path);
const char *obstacle_to_directory(const char *path);

#endif
