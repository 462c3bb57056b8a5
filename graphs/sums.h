/* Exact sums over tiles and ranks. They are tasks and one all-reduce, so only reading one waits. */
#ifndef GRAPHS_SUMS_H
#define GRAPHS_SUMS_H

#include "codelets/algebra.h"

struct sums {
    struct runtime *rt;
    struct results results;
    bool is_divided; /* the lattice is, so other ranks have parts too */
    int reals;       /* if they are real, how many; they pair up as complex results */
    int parts;
    starpu_data_handle_t part[TOTAL_PARTS];
};

/* Sums over the sites of a field, with no part yet. */
struct sums sums_over(const struct field *field, struct results results);
struct sums real_sums_over(const struct field *field, int count);

/* From the pool, whose next round it starts. */
starpu_data_handle_t results_buffer(struct runtime *rt, struct results results);

/* A buffer of exact sums that the caller must have a task write before it asks for another. */
starpu_data_handle_t sums_next_part(struct sums *sums);

/* The same, but with zeros in it, for a task to add to. */
starpu_data_handle_t sums_next_zeros(struct sums *sums);

/* Collective. A results buffer with the results of all parts on all ranks. */
starpu_data_handle_t sums_finish(struct sums *sums);

/* Waits for the first `count` results in such a buffer, and gives it back. After a failure they are
 * NaN, as is a sum with a term that was not finite. */
void results_read(struct runtime *rt, starpu_data_handle_t values, int count, dcomplex *results);

/* Finishes and reads real sums. */
void sums_read_reals(struct sums *sums, double *values);

#endif
