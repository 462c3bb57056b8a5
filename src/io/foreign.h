/* Files that get passed by mistake for the data that they wrap or stand for. */
#ifndef IO_FOREIGN_H
#define IO_FOREIGN_H

#include "runtime/error.h"
#include "src/io/text.h"

/* Refuses a file that begins with `start` and is not `expected`, saying what it is if possible. */
bool foreign_refuse(struct text start, const char *expected, struct error *error);

#endif
