/* All-or-none replacement of files: see staging.h. */
#define _GNU_SOURCE /* for fallocate */

#include "src/io/staging.h"

#include "src/io/handle.h"
#include "src/io/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TEMPORARY_NAME_BYTES = 64 };

/* The path of `name` in the destination's directory. */
static struct path beside(const struct staged_file *file, const char *name)
{
    struct path path = file->destination;
    const char *slash = strrchr(path.text, '/');
    size_t kept = slash ? (size_t)(slash - path.text) + 1 : 0;
    snprintf(path.text + kept, sizeof path.text - kept, "%s", name);
    return path;
}

static bool set_destination(struct staged_file *file, const char *path, struct error *error)
{
    if (strlen(path) + TEMPORARY_NAME_BYTES > sizeof file->destination.text)
        return message_from_system(error, "create it", ENAMETOOLONG);
    snprintf(file->destination.text, sizeof file->destination.text, "%s", path);
    return true;
}

/* A new file takes the place of an earlier one as if written into it: through symbolic links, only
 * with permission, and keeping its `mode`. That stays zero where there is no earlier file. */
static bool choose_destination(struct staged_file *file, const char *path, mode_t *mode,
                               struct error *error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT ? set_destination(file, path, error)
                               : message_from_system(error, "create it", errno);
    if (stat(path, &status) != 0)
        return message_from_system(error, "follow the link", errno);
    if (S_ISDIR(status.st_mode))
        return REFUSE(error, "is a directory; name a file to write");
    if (!S_ISREG(status.st_mode))
        return REFUSE(error, "is not a regular file, so it is left alone; name a file to write");
    struct path target;
    if (!realpath(path, target.text) || access(target.text, W_OK) != 0)
        return message_from_system(error, "replace it", errno);
    *mode = status.st_mode & ACCESSPERMS;
    return set_destination(file, target.text, error);
}

/* These two return a descriptor, or -1. */
static int create_new(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
}

static int create_temporary(struct staged_file *file)
{
    for (unsigned serial = 0;; serial++) {
        char name[TEMPORARY_NAME_BYTES];
        snprintf(name, sizeof name, ".starmg-%ld-%u", (long)getpid(), serial);
        file->temporary = beside(file, name);
        int descriptor = create_new(file->temporary.text);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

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

static bool stage(struct staging *staging, const char *path, uint64_t bytes, bool removal,
                  struct error *error)
{
    if (staging->count == STAGING_MAX_FILES)
        return message_from_system(error, "create it", EMFILE);
    struct staged_file *file = &staging->file[staging->count];
    *file = (struct staged_file){.removal = removal};
    mode_t mode = 0;
    if (removal ? !set_destination(file, path, error)
                : !choose_destination(file, path, &mode, error))
        return false;
    int descriptor = create_temporary(file);
    if (descriptor < 0)
        return message_from_system(error, "create a file in its directory", errno);
    staging->count++;
    if (mode != 0)
        fchmod(descriptor, mode | S_IWUSR);
    bool reserved = removal || reserve(descriptor, bytes, error);
    close(descriptor);
    return reserved;
}

bool staging_add(struct staging *staging, const char *path, uint64_t bytes, struct path *temporary,
                 struct error *error)
{
    if (directory_is_leader(staging->comm) && stage(staging, path, bytes, false, error))
        *temporary = staging->file[staging->count - 1].temporary;
    if (!error_agree(error, staging->comm))
        return false;
    MPI_Bcast(temporary->text, sizeof temporary->text, MPI_CHAR, 0, staging->comm);
    return true;
}

static void write_text(const char *path, const char *text, struct error *error)
{
    struct handle handle;
    if (handle_open(&handle, path, HANDLE_WRITE, error) &&
        handle_write(&handle, 0, text, (int)strlen(text), error))
        handle_flush(&handle, error);
    handle_close(&handle);
}

bool staging_add_text(struct staging *staging, const char *path, const char *text,
                      struct error *error)
{
    struct path temporary;
    if (!text)
        error_set(error, STARMG_ERROR_MEMORY, "out of memory for its text");
    if (error_agree(error, staging->comm) && text &&
        staging_add(staging, path, strlen(text), &temporary, error) &&
        directory_is_leader(staging->comm))
        write_text(temporary.text, text, error);
    return message_name_file(error, path);
}

bool staging_add_removal(struct staging *staging, const char *path, struct error *error)
{
    if (directory_is_leader(staging->comm))
        stage(staging, path, 0, true, error);
    return error_agree(error, staging->comm);
}

/* Where the earlier file waits until all the new ones are in place. */
static struct path aside(const struct staged_file *file)
{
    struct path path = file->temporary;
    size_t length = strlen(path.text);
    snprintf(path.text + length, sizeof path.text - length, ".old");
    return path;
}

/* Nothing can fail after the last file, so it replaces its predecessor in one atomic step. */
static bool place(struct staged_file *file, bool last, struct error *error)
{
    if (file->removal || !last) {
        file->set_aside = rename(file->destination.text, aside(file).text) == 0;
        if (!file->set_aside && errno != ENOENT)
            return message_from_system(error, "replace it", errno);
    }
    if (file->removal)
        return true;
    file->placed = rename(file->temporary.text, file->destination.text) == 0;
    return file->placed || message_from_system(error, "replace it", errno);
}

static void undo(const struct staged_file *file)
{
    if (file->set_aside)
        rename(aside(file).text, file->destination.text);
    else if (file->placed)
        unlink(file->destination.text);
}

static void settle(const struct staged_file *file)
{
    directory_flush(beside(file, ".").text);
    if (file->set_aside)
        unlink(aside(file).text);
}

bool staging_finish(struct staging *staging, struct error *error)
{
    bool going = error_agree(error, staging->comm);
    for (int i = 0; going && i < staging->count; i++)
        going = place(&staging->file[i], i == staging->count - 1, error) ||
                message_name_file(error, staging->file[i].destination.text);
    for (int i = staging->count - 1; i >= 0; i--) {
        const struct staged_file *file = &staging->file[i];
        if (going)
            settle(file);
        else
            undo(file);
        if (!file->placed)
            unlink(file->temporary.text);
    }
    staging->count = 0;
    return error_agree(error, staging->comm);
}

static bool create_reserved(const char *path, uint64_t bytes, struct error *error)
{
    int descriptor = create_new(path);
    if (descriptor < 0)
        return message_from_system(error, "create it", errno);
    bool reserved = reserve(descriptor, bytes, error);
    close(descriptor);
    return reserved;
}

bool staging_create(const char *path, uint64_t bytes, MPI_Comm comm, struct error *error)
{
    if (directory_is_leader(comm))
        create_reserved(path, bytes, error);
    return error_agree(error, comm);
}
