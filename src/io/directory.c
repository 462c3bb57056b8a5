/* Directories that hold a set of files: see directory.h. */
#include "src/io/directory.h"

#include "src/io/message.h"

#include <errno.h>
#include <fcntl.h>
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

bool directory_has(const char *directory, const char *name, MPI_Comm comm)
{
    struct stat status;
    int found = directory_is_leader(comm) &&
                (lstat(directory_join(directory, name).text, &status) == 0 || errno != ENOENT);
    MPI_Bcast(&found, 1, MPI_INT, 0, comm);
    return found;
}

void directory_flush(const char *directory)
{
    int descriptor = open(directory, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    fsync(descriptor);
    close(descriptor);
}

int directory_lock(const char *directory, enum directory_use use, MPI_Comm comm)
{
    int lock = directory_is_leader(comm) ? open(directory, O_RDONLY | O_CLOEXEC) : -1;
    bool waiting = lock >= 0;
    while (waiting)
        waiting = flock(lock, use == DIRECTORY_WRITE ? LOCK_EX : LOCK_SH) != 0 && errno == EINTR;
    return lock;
}

void directory_unlock(int lock)
{
    if (lock >= 0)
        close(lock);
}
