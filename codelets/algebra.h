/* The stages behind starmg/vector.h. Exact sums lie in buffers of RESULT_WORDS words for each
 * result, and rounded results in buffers of complex doubles. */
#ifndef CODELETS_ALGEBRA_H
#define CODELETS_ALGEBRA_H

#include "codelets/task.h"
#include "core/vector_args.h"

enum { VECTOR_OP_COUNT = STARMG_XPAYPBZ + 1 };

struct op_traits op_traits_of(starmg_vector_op op);

/* As struct coefficient, with buffers of results. */
struct factor {
    dcomplex constant;
    starpu_data_handle_t times, over;
    int times_at, over_at;
};

/* The fields share a layout and a shape. Those that the operation does not use are NULL. */
struct vector_call {
    starmg_vector_op op;
    const struct field *field[OPERANDS];
    struct factor a, b;
    bool b_times_a; /* as in struct vector_args */
};

/* An operation with results writes the tile's sums to `words`, or else rounded to `values`. */
void insert_vector(const struct vector_call *call, struct results results,
                   starpu_data_handle_t words, starpu_data_handle_t values, int t);

/* Adds up to TOTAL_PARTS buffers of sums into `out`: rounded results, or else more sums. */
void insert_total(struct runtime *rt, const starpu_data_handle_t *parts, int count,
                  struct results results, starpu_data_handle_t out, bool rounded);

/* Copies the results of up to MOST_COLLECTED operations into `out`, MAX_RESULTS apart. */
void insert_collect(struct runtime *rt, const starpu_data_handle_t *values, int count,
                    starpu_data_handle_t out);

struct field_list {
    const struct field *fields;
    int count;
};

/* The tasks below take the BLOCK_SIDE fields from x_i and from y_j on. */
struct block_call {
    struct field_list x, y;
    bool real_only;
    const struct field *copies; /* optional: one for each x if `copies_x`, else for each y */
    bool copies_x;
};

/* `factor` times a matrix with a row for each x, which is in a buffer or else on the host. */
struct block_matrix {
    double factor;
    starpu_data_handle_t buffer;
    const dcomplex *entries;
};

/* The task for i = j = 0 must come first. */
void insert_block_dot(const struct block_call *call, int i, int j, starpu_data_handle_t words,
                      int t);
void insert_block_axpy(const struct block_call *call, int i, int j, struct block_matrix matrix,
                       int t);

#endif
