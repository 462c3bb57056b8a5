/* Results, for the vector and block functions. */
#ifndef API_SCALARS_H
#define API_SCALARS_H

#include "src/api/objects.h"

struct starmg_scalars {
    struct object object;
    int count;
    starpu_data_handle_t values;
};

bool require_results(starmg_context *context, const starmg_scalars *scalars, int first, int count);

struct destination {
    bool waits; /* for the array; else the scalars get the results */
    starmg_complex_d *array;
    starmg_scalars *scalars;
};

bool require_destination(starmg_context *context, struct destination to);

/* Takes over the buffer. */
void deliver_results(starmg_context *context, starpu_data_handle_t values, int count,
                     struct destination to);

#endif
