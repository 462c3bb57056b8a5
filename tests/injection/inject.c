#define _GNU_SOURCE /* for fallocate */

#include "inject.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <zlib.h>

enum { MAX_FRAMES = 64, MAX_PLACES = 1 << 16 };

static enum fault kind;
static int places, writes;
static uint32_t struck[MAX_PLACES];
static _Thread_local bool is_armed, has_struck;

void fault_series(enum fault fault)
{
    kind = fault;
    places = 0;
}

void fault_arm(void)
{
    is_armed = true;
    writes = 0;
}

bool fault_disarm(void)
{
    const bool outcome = has_struck;
    is_armed = has_struck = false;
    return outcome;
}

static bool strikes(uint32_t place)
{
    for (int k = 0; k < places; k++)
        if (struck[k] == place)
            return false;
    struck[places++] = place;
    return has_struck = true;
}

/* ---- Allocations ---- */

static bool allocation_fails(void)
{
    if (!is_armed || kind == ONE_WRITE)
        return false;
    if (has_struck)
        return kind == ALL_LATER_ALLOCATIONS;
    void *frames[MAX_FRAMES];
    const int count = backtrace(frames, MAX_FRAMES);
    return strikes(crc32_z(0, (const Bytef *)frames, count * sizeof *frames));
}

void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);

void *__wrap_malloc(size_t size)
{
    return allocation_fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : __real_calloc(count, size);
}

/* ---- Writes. These are few, so each is a place of its own. ---- */

static bool write_fails(int reason)
{
    if (!is_armed || kind != ONE_WRITE || has_struck || !strikes(writes++))
        return false;
    errno = reason;
    return true;
}

int fallocate(int fd, int mode, off_t offset, off_t len)
{
    return write_fails(ENOSPC) ? -1 : (int)syscall(SYS_fallocate, fd, mode, offset, len);
}

/* Once a save is in starmg-incoming it is in force, so a failure to move its files on cannot leave
 * the earlier ones. files_sharing.c tests that. */
int rename(const char *old, const char *new)
{
    const bool is_in_force = strstr(old, "/starmg-incoming/") || strstr(new, "/starmg-incoming/");
    return !is_in_force && write_fails(EIO) ? -1 : renameat(AT_FDCWD, old, AT_FDCWD, new);
}

int MPI_File_write_at(MPI_File fh, MPI_Offset offset, const void *buf, int count,
                      MPI_Datatype datatype, MPI_Status *status)
{
    return PMPI_File_write_at(fh, offset, buf, write_fails(ENOSPC) ? count / 2 : count, datatype,
                              status);
}

int MPI_File_sync(MPI_File fh)
{
    return write_fails(EIO) ? MPI_ERR_IO : PMPI_File_sync(fh);
}
