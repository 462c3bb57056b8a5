/* Tables and JSON on standard output, and early checks of --out. */
#include "src/cli/output.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void print_values(struct job *job, const char *format, va_list values)
{
    job_clear_progress(job);
    if (job->rank == 0)
        vprintf(format, values);
}

bool print_text(struct job *job, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_values(job, format, values);
    va_end(values);
    return true;
}

bool print_row(struct job *job, const char *label, const char *format, ...)
{
    print_text(job, "%-18s", label);
    va_list values;
    va_start(values, format);
    print_values(job, format, values);
    va_end(values);
    return print_text(job, "\n");
}

bool print_json(struct job *job, json_t *object)
{
    if (!object)
        return job_fail(job, "the results do not fit in JSON; run again without --json");
    if (job->rank == 0)
        json_dumpf(object, stdout, JSON_PRESERVE_ORDER);
    json_decref(object);
    return print_text(job, "\n");
}

json_t *extents_json(const int extents[4])
{
    return json_pack("[iiii]", extents[0], extents[1], extents[2], extents[3]);
}

bool flush_output(struct job *job)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           job_fail(job, "cannot write to standard output: %s; redirect it elsewhere",
                    strerror(errno));
}

/* The obstacles are errno values, or 0 for none. */

static int obstacle_in(const char *directory)
{
    struct stat status;
    if (stat(directory, &status) != 0)
        return errno;
    if (!S_ISDIR(status.st_mode))
        return ENOTDIR;
    return access(directory, W_OK | X_OK) == 0 ? 0 : errno;
}

static int obstacle_in_parent(const char *path, int (*obstacle)(const char *directory))
{
    char copy[PATH_MAX];
    if (snprintf(copy, sizeof copy, "%s", path) >= (int)sizeof copy)
        return ENAMETOOLONG;
    const char *parent = dirname(copy);
    return strcmp(parent, path) == 0 ? ENOENT : obstacle(parent);
}

static int obstacle_to_file(const char *path)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return errno;
    if (exists ? S_ISDIR(status.st_mode) : path[strlen(path) - 1] == '/')
        return EISDIR;
    return obstacle_in_parent(path, obstacle_in);
}

/* A save creates the parents that are missing. */
static int obstacle_to_directory(const char *path)
{
    const int obstacle = obstacle_in(path);
    return obstacle == ENOENT ? obstacle_in_parent(path, obstacle_to_directory) : obstacle;
}

static bool agree_on_obstacle(struct job *job, const char *path, int obstacle)
{
    if (obstacle)
        job_fail(job, "cannot write %s: %s; %s", path, strerror(obstacle),
                 obstacle == ENOENT ? "create its parent directory" : "give another path");
    return job_agree(job);
}

bool check_output_file(struct job *job, const char *path)
{
    return agree_on_obstacle(job, path, obstacle_to_file(path));
}

bool check_output_directory(struct job *job, const char *path)
{
    return agree_on_obstacle(job, path, obstacle_to_directory(path));
}
