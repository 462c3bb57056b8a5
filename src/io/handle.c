/* One rank's MPI-IO handle on a file: see handle.h. */
#include "src/io/handle.h"

#include "src/io/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_mpi(int code, const char *action, struct error *error)
{
    if (code == MPI_SUCCESS)
        return true;
    char reason[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, reason, &length);
    return REFUSE(error, "cannot %s: MPI-IO reports %s", action, reason);
}

static bool measure_regular_file(struct handle *handle, struct error *error)
{
    struct stat status;
    if (fstat(handle->descriptor, &status) != 0)
        return message_from_system(error, "examine it", errno);
    if (S_ISDIR(status.st_mode))
        return REFUSE(error, "is a directory; name a file in it");
    if (!S_ISREG(status.st_mode))
        return REFUSE(error, "is a pipe or a device; copy its content to a regular file");
    handle->size = (uint64_t)status.st_size;
    return true;
}

/* MPI never sees the user's path: ROMIO takes what precedes a colon for a file system's name, and
 * Open MPI 4.1 overruns a buffer on paths of 250 characters. */
static bool open_by_descriptor(struct handle *handle, enum handle_mode mode, struct error *error)
{
    char name[32];
    snprintf(name, sizeof name, "/dev/fd/%d", handle->descriptor);
    int access = mode == HANDLE_READ ? MPI_MODE_RDONLY : MPI_MODE_WRONLY;
    int code = MPI_File_open(MPI_COMM_SELF, name, access, MPI_INFO_NULL, &handle->file);
    if (code == MPI_SUCCESS)
        MPI_File_set_errhandler(handle->file, MPI_ERRORS_RETURN);
    return check_mpi(code, "open it", error);
}

bool handle_open(struct handle *handle, const char *path, enum handle_mode mode,
                 struct error *error)
{
    /* Without O_NONBLOCK, opening a pipe would wait for its other end. */
    int flags = (mode == HANDLE_READ ? O_RDONLY : O_WRONLY) | O_NONBLOCK | O_CLOEXEC;
    *handle = (struct handle){.descriptor = open(path, flags)};
    if (handle->descriptor < 0)
        return message_from_system(error, "open it", errno);
    handle->open = measure_regular_file(handle, error) && open_by_descriptor(handle, mode, error);
    if (!handle->open)
        close(handle->descriptor);
    return handle->open;
}

void handle_close(struct handle *handle)
{
    if (!handle->open)
        return;
    MPI_File_close(&handle->file);
    close(handle->descriptor);
    handle->open = false;
}

/* MPI counts a short transfer as a success. */
static bool moved_all(const MPI_Status *status, int count)
{
    int moved = 0;
    MPI_Get_count(status, MPI_BYTE, &moved);
    return moved == count;
}

bool handle_read(struct handle *handle, uint64_t offset, void *bytes, int count,
                 struct error *error)
{
    MPI_Status status;
    int code = MPI_File_read_at(handle->file, (MPI_Offset)offset, bytes, count, MPI_BYTE, &status);
    if (!check_mpi(code, "read it", error))
        return false;
    return moved_all(&status, count) ||
           REFUSE(error, "a read came up short; check that nothing is changing the file");
}

bool handle_write(struct handle *handle, uint64_t offset, const void *bytes, int count,
                  struct error *error)
{
    MPI_Status status;
    int code = MPI_File_write_at(handle->file, (MPI_Offset)offset, bytes, count, MPI_BYTE, &status);
    if (!check_mpi(code, "write it", error))
        return false;
    return moved_all(&status, count) ||
           REFUSE(error, "a write came up short; check the free space and the quota");
}

bool handle_flush(struct handle *handle, struct error *error)
{
    return check_mpi(MPI_File_sync(handle->file), "flush it", error);
}
