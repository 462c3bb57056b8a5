/* The convert stage: a tile in another precision. convert.c has its formula and buffers. */
#ifndef CODELETS_CONVERT_H
#define CODELETS_CONVERT_H

#include "codelets/task.h"

/* Rounds a tile to the precision of `out`. With `faults`, reports values that are not finite in it,
 * and with `underflows` those too small for it; the detail is the entry's index in its site. */
void insert_convert(const struct field *in, const struct field *out, const struct tally *faults,
                    const struct tally *underflows, int t);

#endif
