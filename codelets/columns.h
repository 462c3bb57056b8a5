/* Stages that treat a field as a batch of vectors, one in each column of its sites. */
#ifndef CODELETS_COLUMNS_H
#define CODELETS_COLUMNS_H

#include "codelets/task.h"

void insert_zero(const struct field *out, int t);
void insert_zero_buffer(struct runtime *rt, starpu_data_handle_t buffer);

/* Adds each column's |value|^2 to its exact sum. */
void insert_norm(const struct field *in, starpu_data_handle_t sums, int t);

/* The rest are for double and single precision. */
void insert_random(const struct field *out, uint64_t seed, int t);

/* y = alpha x + beta y. `coefficients` holds alpha and beta for each column, as doubles. */
void insert_axpby(starpu_data_handle_t coefficients, const struct field *x, const struct field *y,
                  int t);

/* Adds to an exact sum for each pair of columns: see core/kernels/columns.h. */
void insert_gram(const struct field *in, starpu_data_handle_t sums, int t);

/* Each row of `out` is that of `in` times a matrix, which is in their precision. */
void insert_mix(const struct field *in, starpu_data_handle_t matrix, const struct field *out,
                int t);

#endif
