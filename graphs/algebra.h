/* Vector algebra on whole fields of one layout. Every sum is exact, and goes through graphs/sums.h.
 *
 * Functions that give results to the host wait for them. After a failure those are NaN, which ends
 * any iteration. */
#ifndef GRAPHS_ALGEBRA_H
#define GRAPHS_ALGEBRA_H

#include "codelets/algebra.h"

/* ---- A field as one long vector: the operations of starmg/vector.h ---- */

/* These two do not wait. They return a buffer from the pool that will hold the results on every
 * rank, or NULL if there are none. `copies` is NULL, or has a field for each y. */
starpu_data_handle_t algebra_submit(const struct vector_call *call);
starpu_data_handle_t algebra_submit_dots(starmg_block_op op, struct field_list x,
                                         struct field_list y, const struct field *copies);

/* As starmg_operands. */
struct operands {
    const struct field *x, *y, *z, *w, *u;
    dcomplex a, b;
};

struct outcome {
    dcomplex of[MAX_RESULTS];
};

/* For example, ALGEBRA(AXPY, .x = &p, .y = &x, .a = alpha). */
#define ALGEBRA(op, ...) algebra(STARMG_##op, (struct operands){__VA_ARGS__})
struct outcome algebra(starmg_vector_op op, struct operands operands);

/* ALGEBRA_SUBMIT does not wait, and its coefficients may be the results of earlier ones. Fields
 * come in the order x, y, z, w, u. algebra_read waits once for up to MOST_COLLECTED, and gives
 * their buffers back. */
#define ALGEBRA_SUBMIT(name, ...)                                                                  \
    algebra_submit(&(struct vector_call){.op = STARMG_##name, .field = __VA_ARGS__})
void algebra_read(struct runtime *rt, const starpu_data_handle_t *values, int count,
                  struct outcome *outcomes);

double algebra_norm(const struct field *x);

/* The matrix of (x_i, y_j), by rows. */
void algebra_dots(starmg_block_op op, struct field_list x, struct field_list y, dcomplex *dots);

/* y_j += factor sum_i x_i matrix[i][j]; and the same with coefficients from the host, for several y
 * or one. */
void algebra_block_axpy(struct field_list x, struct field_list y, struct block_matrix matrix);
void algebra_add_products(struct field_list x, double factor, const dcomplex *matrix,
                          struct field_list y);
void algebra_add_all(struct field_list x, double factor, const dcomplex *c, const struct field *y);

/* These two take any field, and the last is for double and single precision. */
void algebra_zero(const struct field *field);
struct field algebra_zeros(const struct field *model, enum precision precision);
void algebra_randomise(const struct field *field, uint64_t seed);

/* ---- A field as a batch of vectors, one in each column ---- */

/* The most columns of any field, which are those of a coarse matrix. */
enum { MAX_COLUMNS = 2 * STARMG_MAX_VECTORS };

/* Each column's sum of |value|^2, and the sum of those, for any field. */
void algebra_column_norms2(const struct field *field, double *norms2);
double algebra_norm2(const struct field *field);

struct axpby {
    double alpha, beta;
};

/* y = alpha x + beta y, with a pair of coefficients for each column. */
void algebra_column_axpby(const struct axpby *coefficients, const struct field *x,
                          const struct field *y);

/* gram[i][j] = (v_i, v_j) for the columns v and j <= i. */
void algebra_gram(const struct field *field, dcomplex *gram);

/* A new field of so many columns, in the arithmetic: each row of `in` times the matrix. */
struct field algebra_mixed(const struct field *in, const dcomplex *matrix, int columns);

#endif
