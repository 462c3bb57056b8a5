/* Vector operations with their scalars on the host. Those with results wait, and give NaN after a
 * failure, which ends any iteration. */
#ifndef SOLVER_ALGEBRA_H
#define SOLVER_ALGEBRA_H

#include "graphs/krylov.h"

/* As starmg_operands. */
struct operands {
    const struct field *x, *y, *z, *w, *u;
    dcomplex a, b;
};

struct outcome {
    dcomplex of[MAX_RESULTS];
};

#define ALGEBRA(op, ...) algebra(STARMG_##op, (struct operands){__VA_ARGS__})
struct outcome algebra(starmg_vector_op op, struct operands operands);

double algebra_norm(const struct field *x);
struct field algebra_zeros(const struct field *model, enum precision precision);

/* The matrix of (x_i, y_j), by rows. */
void algebra_dots(starmg_block_op op, struct field_list x, struct field_list y, dcomplex *dots);

/* y += factor sum_i c_i x_i */
void algebra_add_all(struct field_list x, double factor, const dcomplex *c, const struct field *y);

#endif
