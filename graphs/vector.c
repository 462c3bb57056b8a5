#include "graphs/vector.h"

#include "codelets/vector.h"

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
        buffer_with(coefficients, y->shape.columns * sizeof *coefficients);
    FOR_TILES(t, y)
        insert_axpby(buffer, x, y, t);
    buffer_release(buffer);
}
