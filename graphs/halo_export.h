/* Giving a host the faces of its rank's box. */
#ifndef GRAPHS_HALO_EXPORT_H
#define GRAPHS_HALO_EXPORT_H

#include "graphs/halo.h"

/* Writes this rank's face f to an array, or if `arrived`, that of the rank which sent one. Waits,
 * and returns the bytes written. */
size_t halo_export(const struct halo *halo, int f, bool arrived, void *array,
                   enum precision precision);

#endif
