/* One rank's MPI-IO handle on an existing regular file.
 *
 * Handles are not shared and transfers are not collective, so a rank that fails leaves no other
 * waiting inside MPI: ranks compare their outcomes afterwards. */
#ifndef IO_HANDLE_H
#define IO_HANDLE_H

#include "runtime/error.h"

enum handle_mode { HANDLE_READ, HANDLE_WRITE };

struct handle {
    bool open;
    int descriptor;
    MPI_File file;
    uint64_t size; /* when it was opened */
};

bool handle_open(struct handle *handle, const char *path, enum handle_mode mode,
                 struct error *error);

/* Does nothing if the handle is not open. */
void handle_close(struct handle *handle);

/* Each moves all `count` bytes or fails. */
bool handle_read(struct handle *handle, uint64_t offset, void *bytes, int count,
                 struct error *error);
bool handle_write(struct handle *handle, uint64_t offset, const void *bytes, int count,
                  struct error *error);

/* Returns once what was written is on the storage device. */
bool handle_flush(struct handle *handle, struct error *error);

#endif
