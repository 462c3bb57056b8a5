/* A global sum as tasks and messages, so that nobody waits for it. */
#ifndef GRAPHS_SUMS_H
#define GRAPHS_SUMS_H

#include "codelets/krylov.h"

/* Starts with only `rt` and `results` set. */
struct sums {
    struct runtime *rt;
    struct results results;
    int parts;
    starpu_data_handle_t part[TOTAL_PARTS];
};

/* From the pool, whose next round it starts. */
starpu_data_handle_t results_buffer(struct runtime *rt, struct results results);

/* A buffer of exact sums that the caller must have a task write before it asks for another. */
starpu_data_handle_t sums_next_part(struct sums *sums);

/* Collective. A results buffer with the results of all parts on all ranks. */
starpu_data_handle_t sums_finish(struct sums *sums);

#endif
