/* A status with its one-line message, and the agreement of ranks on one of them. */
#ifndef RUNTIME_ERROR_H
#define RUNTIME_ERROR_H

#include "starmg.h"

#include <stdbool.h>

enum { ERROR_MESSAGE_BYTES = 1024 };

struct error {
    starmg_status status;
    char message[ERROR_MESSAGE_BYTES];
};

/* Records a failure, unless one is recorded already: the first cause is the one to report. Control
 * characters in the message become spaces. Returns false, so that a check can return its value. */
bool error_set(struct error *error, starmg_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Collective. Gives every rank the failure of the lowest rank that has one; true if none has.
 * MPI_COMM_NULL stands for ranks that can no longer be reached, and gives false. */
bool error_agree(struct error *error, MPI_Comm comm);

#endif
