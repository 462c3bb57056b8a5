#include "runtime/error.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

bool error_set(struct error *error, starmg_status status, const char *format, ...)
{
    if (error->status != STARMG_SUCCESS)
        return false;
    error->status = status;
    va_list values;
    va_start(values, format);
    vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
    for (char *c = error->message; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = ' ';
    return false;
}

bool error_agree(struct error *error, MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL)
        return false;
    int first = INT_MAX;
    if (error->status != STARMG_SUCCESS)
        MPI_Comm_rank(comm, &first);
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
    if (first == INT_MAX)
        return true;
    MPI_Bcast(error, sizeof *error, MPI_BYTE, first, comm);
    return false;
}
