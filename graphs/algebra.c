#include "graphs/algebra.h"

#include "codelets/chain.h"
#include "codelets/columns.h"
#include "graphs/sums.h"
#include "runtime/pool.h"

#include <stdlib.h>

/* ---- A field as one long vector ---- */

starpu_data_handle_t algebra_submit(const struct vector_call *call)
{
    const struct field *x = call->field[X];
    struct results results = {.rows = op_traits_of(call->op).results, .columns = 1};
    if (has_mean_of_ratios(call->op))
        results.last_share = (double)volume(x->layout.dims);
    if (results.rows == 0) {
        FOR_TILES(t, x)
            insert_vector(call, results, NULL, NULL, t);
        return NULL;
    }
    /* On one GPU the latency of tasks dominates, so the operation and its sum are one. */
    if (!x->layout.divided && x->tiles == 1) {
        starpu_data_handle_t values = results_buffer(x->rt, results);
        insert_vector(call, results, NULL, values, 0);
        return values;
    }
    struct sums sums = sums_over(x, results);
    struct chain chain;
    chain_open(&chain, x);
    FOR_TILES(t, x)
        insert_vector(call, results, sums_next_part(&sums), NULL, t);
    starpu_data_handle_t values = sums_finish(&sums);
    chain_close(&chain);
    return values;
}

starpu_data_handle_t algebra_submit_dots(starmg_block_op op, struct field_list x,
                                         struct field_list y, const struct field *copies)
{
    /* A CPU's registers run across y, so a y that cannot fill them trades places with a longer x.
     */
    const bool swapped = y.count < BLOCK_SIDE && y.count < x.count;
    const struct block_call call = {.x = swapped ? y : x,
                                    .y = swapped ? x : y,
                                    .real_only = op == STARMG_BLOCK_REAL_DOT,
                                    .copies = copies,
                                    .copies_x = swapped};
    const bool hermitian = op == STARMG_BLOCK_HERMITIAN_DOT || op == STARMG_BLOCK_A_NORM;
    struct sums sums = sums_over(x.fields, (struct results){.rows = x.count,
                                                            .columns = y.count,
                                                            .adjoint = swapped,
                                                            .hermitian = hermitian});
    struct chain chain;
    chain_open(&chain, x.fields);
    FOR_TILES(t, x.fields) {
        starpu_data_handle_t words = sums_next_part(&sums);
        for (int i = 0; i < call.x.count; i += BLOCK_SIDE)
            for (int j = hermitian ? i : 0; j < call.y.count; j += BLOCK_SIDE)
                insert_block_dot(&call, i, j, words, t);
    }
    starpu_data_handle_t values = sums_finish(&sums);
    chain_close(&chain);
    return values;
}

void algebra_block_axpy(struct field_list x, struct field_list y, struct block_matrix matrix)
{
    const struct block_call call = {.x = x, .y = y};
    FOR_TILES(t, x.fields)
        for (int j = 0; j < y.count; j += BLOCK_SIDE)
            for (int i = 0; i < x.count; i += BLOCK_SIDE)
                insert_block_axpy(&call, i, j, matrix, t);
}

void algebra_zero(const struct field *field)
{
    FOR_TILES(t, field)
        insert_zero(field, t);
}

struct outcome algebra(starmg_vector_op op, struct operands o)
{
    const struct vector_call call = {
        op, {o.x, o.y, o.z, o.w, o.u}, .a.constant = o.a, .b.constant = o.b};
    struct outcome outcome = {0};
    starpu_data_handle_t values = algebra_submit(&call);
    results_read(o.x->rt, values, op_traits_of(op).results, outcome.of);
    return outcome;
}

void algebra_read(struct runtime *rt, const starpu_data_handle_t *values, int count,
                  struct outcome *outcomes)
{
    starpu_data_handle_t all = pool_take_at_once(rt, count * sizeof *outcomes);
    insert_collect(rt, values, count, all);
    for (int k = 0; k < count; k++)
        pool_give_back(rt, values[k]);
    results_read(rt, all, count * MAX_RESULTS, (dcomplex *)outcomes);
}

double algebra_norm(const struct field *x)
{
    return sqrt(ALGEBRA(NORM2, .x = x).of[0].re);
}

struct field algebra_zeros(const struct field *model, enum precision precision)
{
    const struct field zeros = field_like(model, precision);
    algebra_zero(&zeros);
    return zeros;
}

void algebra_dots(starmg_block_op op, struct field_list x, struct field_list y, dcomplex *dots)
{
    starpu_data_handle_t values = algebra_submit_dots(op, x, y, NULL);
    results_read(x.fields->rt, values, x.count * y.count, dots);
}

void algebra_add_products(struct field_list x, double factor, const dcomplex *matrix,
                          struct field_list y)
{
    if (x.count > 0)
        algebra_block_axpy(x, y, (struct block_matrix){factor, .entries = matrix});
}

void algebra_add_all(struct field_list x, double factor, const dcomplex *c, const struct field *y)
{
    if (x.count == 1)
        ALGEBRA(AXPY, .x = x.fields, .y = y, .a = d_scale(factor, *c));
    else
        algebra_add_products(x, factor, c, (struct field_list){y, 1});
}

void algebra_randomise(const struct field *field, uint64_t seed)
{
    FOR_TILES(t, field)
        insert_random(field, seed, t);
}

/* ---- A field as a batch ---- */

void algebra_column_norms2(const struct field *field, double *norms2)
{
    /* One spinor is the usual case in a solve, and has a faster kernel. */
    if (field->shape.columns == 1 && field->shape.parts == 1) {
        *norms2 = ALGEBRA(NORM2, .x = field).of[0].re;
        return;
    }
    struct sums total = real_sums_over(field, field->shape.columns);
    FOR_TILES(t, field)
        insert_norm(field, sums_next_zeros(&total), t);
    sums_read_reals(&total, norms2);
}

double algebra_norm2(const struct field *field)
{
    double norms2[MAX_COLUMNS] = {0}, sum = 0;
    algebra_column_norms2(field, norms2);
    for (int j = 0; j < field->shape.columns; j++)
        sum += norms2[j];
    return sum;
}

void algebra_column_axpby(const struct axpby *coefficients, const struct field *x,
                          const struct field *y)
{
    starpu_data_handle_t buffer =
        constants_create(y->rt, coefficients, y->shape.columns * sizeof *coefficients);
    FOR_TILES(t, y)
        insert_axpby(buffer, x, y, t);
    constants_release(y->rt, buffer);
}

void algebra_gram(const struct field *field, dcomplex *gram)
{
    const int n = field->shape.columns;
    double *parts = runtime_allocate(field->rt, (size_t)n * n, sizeof *parts);
    if (!runtime_agree(field->rt) || !parts) {
        free(parts);
        return;
    }
    struct sums total = real_sums_over(field, n * n);
    FOR_TILES(t, field)
        insert_gram(field, sums_next_zeros(&total), t);
    sums_read_reals(&total, parts);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            gram[i * n + j] = d_make(parts[i * n + j], j < i ? parts[j * n + i] : 0);
    free(parts);
}

static starpu_data_handle_t matrix_buffer(struct runtime *rt, const dcomplex *matrix, int entries,
                                          enum precision precision)
{
    if (precision == DOUBLE)
        return constants_create(rt, matrix, entries * sizeof *matrix);
    starpu_data_handle_t buffer = constants_create(rt, NULL, entries * sizeof(starmg_complex_f));
    starpu_data_acquire(buffer, STARPU_W);
    starmg_complex_f *rounded = starpu_data_get_local_ptr(buffer);
    for (int k = 0; k < entries; k++)
        rounded[k] = (starmg_complex_f){(float)matrix[k].re, (float)matrix[k].im};
    starpu_data_release(buffer);
    return buffer;
}

struct field algebra_mixed(const struct field *in, const dcomplex *matrix, int columns)
{
    const struct field out = field_create(in->rt, in->layout, arithmetic_of(in->precision),
                                          (struct shape){1, in->shape.rows, columns});
    starpu_data_handle_t buffer =
        matrix_buffer(in->rt, matrix, in->shape.columns * columns, in->precision);
    FOR_TILES(t, &out)
        insert_mix(in, buffer, &out, t);
    constants_release(in->rt, buffer);
    return out;
}
