/* Whole fields as batches of vectors, one in each column. */
#ifndef GRAPHS_VECTOR_H
#define GRAPHS_VECTOR_H

#include "core/complex.h"
#include "runtime/field.h"

/* A coarse matrix has the most. */
enum { MAX_COLUMNS = 2 * STARMG_MAX_VECTORS };

void vector_zero(const struct field *field);

/* Each column's sum of |value|^2, and the sum of those. Both wait, and give NaN after a failure. */
void vector_norms2(const struct field *field, double *norms2);
double vector_norm2(const struct field *field);

/* The rest are for double and single precision. */
void vector_randomise(const struct field *field, uint64_t seed);

struct axpby {
    double alpha, beta;
};

/* y = alpha x + beta y, with a pair of coefficients for each column. */
void vector_axpby(const struct axpby *coefficients, const struct field *x, const struct field *y);

/* gram[i][j] = (v_i, v_j) for the columns v and j <= i. Waits. */
void vector_gram(const struct field *field, dcomplex *gram);

/* A new field of so many columns: each row of `in` times the matrix. */
struct field vector_mixed(const struct field *in, const dcomplex *matrix, int columns);

#endif
