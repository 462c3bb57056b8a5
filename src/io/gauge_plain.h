/* The header that DDalphaAMG and openQCD share: four 32-bit extents, then three times the plaquette
 * as a double, all little-endian. It has no magic number, and does not tell the two apart. */
#ifndef IO_GAUGE_PLAIN_H
#define IO_GAUGE_PLAIN_H

#include "src/io/gauge.h"

bool gauge_plain_recognise(struct text start);

/* `axes` gives the axis of each stored extent. Leaves the header's name to the caller. */
bool gauge_plain_parse(struct source *source, const int axes[4], const int *dims,
                       struct gauge_header *header, struct error *error);

#endif
