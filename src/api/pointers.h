/* Checks of the memory that a host points to. Each is local. */
#ifndef API_POINTERS_H
#define API_POINTERS_H

#include "runtime/error.h"

/* `fix` tells what to do if the memory turns out to be a GPU's. */
bool require_host_memory(struct error *error, const void *data, size_t bytes, const char *fix);

/* Also waits for the stream. */
bool require_device_memory(struct error *error, const void *data, size_t bytes, void *stream);

#endif
