/* Vector operations and block operations on whole fields of one layout. Only reading waits.
 *
 * Those with results return a buffer from the pool that will hold them, the same on every rank, or
 * NULL. */
#ifndef GRAPHS_KRYLOV_H
#define GRAPHS_KRYLOV_H

#include "codelets/krylov.h"

starpu_data_handle_t krylov_vector(const struct vector_call *call);

/* `copies` is NULL, or has a field for each y. */
starpu_data_handle_t krylov_block_dot(starmg_block_op op, struct field_list x, struct field_list y,
                                      const struct field *copies);

void krylov_block_axpy(struct field_list x, struct field_list y, double factor,
                       starpu_data_handle_t matrix);

/* Waits for the first `count` results in a buffer. After a failure they are NaN. */
void krylov_read(struct runtime *rt, starpu_data_handle_t values, int count, dcomplex *results);

#endif
