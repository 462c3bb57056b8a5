/* Directories that hold a set of files: see directory.h. */
#include "src/io/directory.h"

#include "src/io/message.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_DIRECTORY = PATH_MAX - NAME_MAX };

bool directory_is_leader(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank == 0;
}

bool directory_check(const char *directory, MPI_Comm comm, struct error *error)
{
    struct stat status;
    if (strlen(directory) > LONGEST_DIRECTORY) {
        message_from_system(error, "open the directory", ENAMETOOLONG);
    } else if (directory_is_leader(comm)) {
        if (stat(directory, &status) != 0)
            message_from_system(error, "open the directory", errno);
        else if (!S_ISDIR(status.st_mode))
            error_set(error, STARMG_ERROR_FILE, "is not a directory; name one");
    }
    return error_agree(error, comm);
}

bool directory_check_writable(const char *directory, const char *action, struct error *error)
{
    struct stat status;
    if (strlen(directory) > LONGEST_DIRECTORY)
        return message_from_system(error, action, ENAMETOOLONG);
    if (stat(directory, &status) == 0 && !S_ISDIR(status.st_mode))
        return REFUSE(error, "is not a directory; name one");
    return access(directory, W_OK | X_OK) == 0 || message_from_system(error, action, errno);
}

static bool check_makeable(const char *directory, struct error *error)
{
    struct stat status;
    if (lstat(directory, &status) == 0 || errno != ENOENT || strlen(directory) > LONGEST_DIRECTORY)
        return directory_check_writable(directory, "write in the directory", error);
    struct path ancestor = directory_parent(directory);
    while (lstat(ancestor.text, &status) != 0 && strlen(ancestor.text) > 1)
        ancestor = directory_parent(ancestor.text);
    return directory_check_writable(ancestor.text, "create the directory", error);
}

bool directory_check_makeable(const char *directory, MPI_Comm comm, struct error *error)
{
    if (directory_is_leader(comm))
        check_makeable(directory, error);
    return error_agree(error, comm);
}

static bool make_levels(const char *directory, struct made_directories *made, struct error *error)
{
    size_t length = strlen(directory);
    if (length > LONGEST_DIRECTORY)
        return message_from_system(error, "create the directory", ENAMETOOLONG);
    for (size_t end = 1; end <= length; end++) {
        made->path.text[end - 1] = directory[end - 1];
        bool level_ends = directory[end] == '/' || end == length;
        if (!level_ends || access(made->path.text, F_OK) == 0)
            continue;
        made->made[end] = mkdir(made->path.text, ACCESSPERMS) == 0;
        if (!made->made[end] && errno != EEXIST)
            return message_from_system(error, "create the directory", errno);
    }
    return true;
}

bool directory_make(const char *directory, MPI_Comm comm, struct made_directories *made,
                    struct error *error)
{
    *made = (struct made_directories){0};
    if (directory_is_leader(comm))
        make_levels(directory, made, error);
    return directory_check(directory, comm, error);
}

void directory_unmake(struct made_directories *made)
{
    for (size_t end = strlen(made->path.text); end > 0; end--) {
        made->path.text[end] = '\0';
        if (made->made[end])
            rmdir(made->path.text);
    }
}

struct path directory_join(const char *directory, const char *name)
{
    struct path path;
    size_t length = strlen(directory);
    const char *separator = length > 0 && directory[length - 1] == '/' ? "" : "/";
    snprintf(path.text, sizeof path.text, "%s%s%s", directory, separator, name);
    return path;
}

struct path directory_parent(const char *path)
{
    struct path copy, parent;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    snprintf(parent.text, sizeof parent.text, "%s", dirname(copy.text));
    return parent;
}

void directory_flush(const char *directory)
{
    int descriptor = open(directory, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    fsync(descriptor);
    close(descriptor);
}

int directory_lock(const char *directory, enum directory_use use, MPI_Comm comm,
                   const struct log *log)
{
    const int operation = use == DIRECTORY_WRITE ? LOCK_EX : LOCK_SH;
    const int lock = directory_is_leader(comm) ? open(directory, O_RDONLY | O_CLOEXEC) : -1;
    bool waiting = lock >= 0 && flock(lock, operation | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (waiting)
        log_line(log, STARMG_LOG_WARNING, "%s: waiting for another process to release its lock",
                 directory);
    while (waiting)
        waiting = flock(lock, operation) != 0 && errno == EINTR;
    return lock;
}

/* Closing alone would leave the lock with any child that the host has forked meanwhile. */
void directory_unlock(int lock)
{
    if (lock < 0)
        return;
    flock(lock, LOCK_UN);
    close(lock);
}
