/* Creating and replacing files: see output.h. */
#define _GNU_SOURCE /* for fallocate */

#include "src/io/output.h"

#include "src/io/gauge.h"
#include "src/io/message.h"
#include "src/io/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Finds a full disk before any rank writes, while errno can still say so. The limit on file size is
 * checked apart, because passing it raises a fatal signal. */
static bool reserve(int descriptor, uint64_t bytes, struct error *error)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur)
        return message_from_system(error, "write it", EFBIG);
    if (fallocate(descriptor, 0, 0, (off_t)bytes) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        return message_from_system(error, "write it", errno);
    return true;
}

bool output_create(const char *path, uint64_t bytes, mode_t mode, struct error *error)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0)
        return message_from_system(error, "create a file in its directory", errno);
    if (mode != 0)
        fchmod(descriptor, mode | S_IWUSR);
    const bool reserved = reserve(descriptor, bytes, error);
    close(descriptor);
    return reserved;
}

/* Any other name is allowed: those of lattice files often end in a number, or in nothing. */
static const char *const other_extensions[] = {
    "lime", "ildg",       "scidac", "qio",  "nersc", "milc", "oqcd", "openqcd",
    "dd",   "ddalphaamg", "h5",     "hdf",  "hdf5",  "nc",   "npz",  "mat",
    "pkl",  "pickle",     "pt",     "json", "xml",   "yaml", "txt",  "csv",
    "tsv",  "gz",         "bz2",    "xz",   "zst",   "zip",  "tar",  "szin"};

static bool check_extension(const char *path, struct error *error)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < sizeof other_extensions / sizeof *other_extensions; i++)
        if (text_is((struct text){dot + 1, strlen(dot + 1)}, other_extensions[i]))
            return error_set(error, STARMG_ERROR_ARGUMENT,
                             "%s names another format, but StarMG writes only NumPy files; end "
                             "the name in .npy",
                             dot);
    return true;
}

/* A configuration is costly to make again, and its name rarely tells its format. */
static bool check_no_gauge_file(const char *path, struct error *error)
{
    char start[256];
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    const ssize_t count = read(descriptor, start, sizeof start);
    close(descriptor);
    struct source source = source_in_memory(start, count > 0 ? (size_t)count : 0);
    const struct gauge_format *formats[GAUGE_MAX_CANDIDATES];
    return gauge_candidates(&source, formats, &(struct error){0}) == 0 ||
           formats[0] == &gauge_npy ||
           REFUSE(error, "holds a field in another format than NumPy's, so it is left alone; "
                         "write to another name");
}

static bool plan_replacement(struct output *output, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return message_from_system(error, "follow the link", errno);
    if (S_ISDIR(status.st_mode))
        return REFUSE(error, "is a directory; name a file to write");
    if (!S_ISREG(status.st_mode))
        return REFUSE(error, "is not a regular file, so it is left alone; name a file to write");
    if (!realpath(path, output->destination.text) || access(path, W_OK) != 0)
        return message_from_system(error, "replace it", errno);
    output->mode = status.st_mode & ACCESSPERMS;
    return check_extension(output->destination.text, error) && check_no_gauge_file(path, error);
}

static bool plan(struct output *output, const char *path, struct error *error)
{
    struct stat status;
    if (!check_extension(path, error))
        return false;
    if (lstat(path, &status) == 0) {
        if (!plan_replacement(output, path, error))
            return false;
    } else if (errno != ENOENT) {
        return message_from_system(error, "create it", errno);
    } else if (path[strlen(path) - 1] == '/') {
        return REFUSE(error, "names a directory; name a file to write");
    } else {
        snprintf(output->destination.text, sizeof output->destination.text, "%s", path);
    }
    output->directory = directory_parent(output->destination.text);
    return directory_check_writable(output->directory.text, "create a file in its directory",
                                    error);
}

bool output_plan(struct output *output, const char *path, MPI_Comm comm, struct error *error)
{
    *output = (struct output){0};
    if (directory_is_leader(comm))
        plan(output, path, error);
    return error_agree(error, comm);
}

bool output_begin(struct output *output, uint64_t bytes, MPI_Comm comm, struct error *error)
{
    if (directory_is_leader(comm)) {
        temporary_clear_abandoned(output->directory.text);
        if (temporary_name(output->directory.text, &output->temporary, error))
            output_create(output->temporary.text, bytes, output->mode, error);
    }
    MPI_Bcast(output->temporary.text, sizeof output->temporary.text, MPI_CHAR, 0, comm);
    return error_agree(error, comm);
}

bool output_finish(const struct output *output, MPI_Comm comm, struct error *error)
{
    const bool written = error_agree(error, comm);
    if (directory_is_leader(comm)) {
        if (written && (rename(output->temporary.text, output->destination.text) == 0 ||
                        message_from_system(error, "replace it", errno)))
            directory_flush(output->directory.text);
        else
            unlink(output->temporary.text);
    }
    return error_agree(error, comm);
}
