#include "src/solver/algebra.h"

#include "graphs/vector.h"
#include "runtime/pool.h"

struct outcome algebra(starmg_vector_op op, struct operands o)
{
    const struct vector_call call = {
        op, {o.x, o.y, o.z, o.w, o.u}, {.constant = o.a}, {.constant = o.b}};
    struct outcome outcome = {0};
    starpu_data_handle_t values = krylov_vector(&call);
    krylov_read(o.x->rt, values, op_traits_of(op).results, outcome.of);
    pool_give_back(o.x->rt, values);
    return outcome;
}

double algebra_norm(const struct field *x)
{
    return sqrt(ALGEBRA(NORM2, .x = x).of[0].re);
}

struct field algebra_zeros(const struct field *model, enum precision precision)
{
    const struct field zeros = field_like(model, precision);
    vector_zero(&zeros);
    return zeros;
}

void algebra_dots(starmg_block_op op, struct field_list x, struct field_list y, dcomplex *dots)
{
    starpu_data_handle_t values = krylov_block_dot(op, x, y, NULL);
    krylov_read(x.fields->rt, values, x.count * y.count, dots);
    pool_give_back(x.fields->rt, values);
}

void algebra_add_all(struct field_list x, double factor, const dcomplex *c, const struct field *y)
{
    if (x.count == 1) {
        ALGEBRA(AXPY, .x = x.fields, .y = y, .a = d_scale(factor, *c));
    } else if (x.count > 1) {
        starpu_data_handle_t matrix = constants_create(y->rt, c, x.count * sizeof *c);
        krylov_block_axpy(x, (struct field_list){y, 1}, factor, matrix);
        constants_release(matrix);
    }
}
