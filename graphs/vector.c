#include "graphs/vector.h"

#include "codelets/vector.h"
#include "runtime/handle.h"

#include <stdlib.h>

void vector_zero(const struct field *field)
{
    FOR_TILES(t, field)
        insert_zero(field, t);
}

void vector_norms2(const struct field *field, double *norms2)
{
    struct tally sums = tally_create(field, field->shape.columns * SUM_WORDS);
    FOR_TILES(t, field)
        insert_norm(field, &sums, t);
    tally_finish_sums(&sums, norms2);
}

double vector_norm2(const struct field *field)
{
    double norms2[MAX_COLUMNS], sum = 0;
    vector_norms2(field, norms2);
    for (int j = 0; j < field->shape.columns; j++)
        sum += norms2[j];
    return sum;
}

void vector_randomise(const struct field *field, uint64_t seed)
{
    FOR_TILES(t, field)
        insert_random(field, seed, t);
}

void vector_axpby(const struct axpby *coefficients, const struct field *x, const struct field *y)
{
    starpu_data_handle_t buffer =
        constants_create(y->rt, coefficients, y->shape.columns * sizeof *coefficients);
    FOR_TILES(t, y)
        insert_axpby(buffer, x, y, t);
    constants_release(buffer);
}

void vector_gram(const struct field *field, dcomplex *gram)
{
    const int n = field->shape.columns;
    double *parts = runtime_allocate(field->rt, (size_t)n * n, sizeof *parts);
    if (!runtime_agree(field->rt) || !parts) {
        free(parts);
        return;
    }
    struct tally sums = tally_create(field, n * n * SUM_WORDS);
    FOR_TILES(t, field)
        insert_gram(field, &sums, t);
    tally_finish_sums(&sums, parts);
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

struct field vector_mixed(const struct field *in, const dcomplex *matrix, int columns)
{
    const struct field out =
        field_create(in->rt, in->layout, in->precision, (struct shape){1, in->shape.rows, columns});
    starpu_data_handle_t buffer =
        matrix_buffer(in->rt, matrix, in->shape.columns * columns, in->precision);
    FOR_TILES(t, &out)
        insert_mix(in, buffer, &out, t);
    constants_release(buffer);
    return out;
}
