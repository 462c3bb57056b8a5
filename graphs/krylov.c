#include "graphs/krylov.h"

#include "graphs/sums.h"

starpu_data_handle_t krylov_vector(const struct vector_call *call)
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
    /* A solver on one GPU waits for little but tasks, so there one task does it all. */
    if (x->rt->ranks == 1 && x->tiles == 1) {
        starpu_data_handle_t values = results_buffer(x->rt, results);
        insert_vector(call, results, NULL, values, 0);
        return values;
    }
    struct sums sums = {.rt = x->rt, .results = results};
    FOR_TILES(t, x)
        insert_vector(call, results, sums_next_part(&sums), NULL, t);
    return sums_finish(&sums);
}

starpu_data_handle_t krylov_block_dot(starmg_block_op op, struct field_list x, struct field_list y,
                                      const struct field *copies)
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
    struct sums sums = {
        .rt = x.fields->rt,
        .results = {
            .rows = x.count, .columns = y.count, .adjoint = swapped, .hermitian = hermitian}};
    FOR_TILES(t, x.fields) {
        starpu_data_handle_t words = sums_next_part(&sums);
        for (int i = 0; i < call.x.count; i += BLOCK_SIDE)
            for (int j = hermitian ? i : 0; j < call.y.count; j += BLOCK_SIDE)
                insert_block_dot(&call, i, j, words, t);
    }
    return sums_finish(&sums);
}

void krylov_block_axpy(struct field_list x, struct field_list y, double factor,
                       starpu_data_handle_t matrix)
{
    const struct block_call call = {.x = x, .y = y};
    FOR_TILES(t, x.fields)
        for (int j = 0; j < y.count; j += BLOCK_SIDE)
            for (int i = 0; i < x.count; i += BLOCK_SIDE)
                insert_block_axpy(&call, i, j, factor, matrix, t);
}

void krylov_read(struct runtime *rt, starpu_data_handle_t values, int count, dcomplex *results)
{
    if (!runtime_ok(rt)) {
        for (int k = 0; k < count; k++)
            results[k] = d_make(NAN, NAN);
    } else if (count > 0) {
        memcpy(results, workers_acquire(values, STARPU_R), count * sizeof *results);
        starpu_data_release(values);
    }
}
