/* Making and measuring gauge fields, in double precision. */
#ifndef GRAPHS_GAUGE_H
#define GRAPHS_GAUGE_H

#include "runtime/field.h"

#define LINKS_SHAPE ((struct shape){AXES, 3, 3})

void gauge_randomise(const struct field *links, uint64_t seed);

/* From a cold start. Waits after each sweep, to report progress. Every extent is at least 2. */
struct field gauge_generate(struct runtime *rt, struct point dims, double beta, uint64_t seed,
                            int sweeps);

/* Waits. */
starmg_gauge_info gauge_measure(const struct field *links);

#endif
