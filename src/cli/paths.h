/* Questions to the file system: what a path leads to, and what a write there would replace. */
#ifndef SRC_CLI_PATHS_H
#define SRC_CLI_PATHS_H

#include <limits.h>
#include <stdbool.h>

struct path_text {
    char text[PATH_MAX];
};

struct path_text parent_of(const char *path);

/* Whether two paths lead to one file or directory, through symbolic or hard links. */
bool is_same_file(const char *a, const char *b);

/* A file; or a directory, which stands for those of its files that match `patterns`. */
struct location {
    const char *path;
    const char *const *patterns; /* as in the shell, ending with NULL; NULL for a file */
};

/* Whether writing at `output` would change what is at `other`. */
bool would_replace(struct location output, struct location other);

#endif
