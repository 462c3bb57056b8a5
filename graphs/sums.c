#include "graphs/sums.h"

#include "codelets/columns.h"
#include "codelets/communicate.h"
#include "runtime/pool.h"

struct sums sums_over(const struct field *field, struct results results)
{
    return (struct sums){.rt = field->rt, .results = results, .is_divided = field->layout.divided};
}

struct sums real_sums_over(const struct field *field, int count)
{
    struct sums sums = sums_over(field, (struct results){.rows = ceil_div(count, 2), .columns = 1});
    sums.reals = count;
    return sums;
}

static starpu_data_handle_t sums_buffer(const struct sums *sums)
{
    return pool_take(sums->rt, sizeof(tally_word) * RESULT_WORDS * sums->results.rows *
                                   sums->results.columns);
}

starpu_data_handle_t results_buffer(struct runtime *rt, struct results results)
{
    pool_next_round(rt);
    return pool_take(rt, sizeof(dcomplex) * results.rows * results.columns);
}

static void total_into(struct sums *sums, starpu_data_handle_t out, bool rounded)
{
    insert_total(sums->rt, sums->part, sums->parts, sums->results, out, rounded);
    while (sums->parts > 0)
        pool_give_back(sums->rt, sums->part[--sums->parts]);
}

/* Leaves one part, and returns it. */
static starpu_data_handle_t merged(struct sums *sums)
{
    if (sums->parts != 1) {
        starpu_data_handle_t total = sums_buffer(sums);
        total_into(sums, total, false);
        sums->part[sums->parts++] = total;
    }
    return sums->part[0];
}

starpu_data_handle_t sums_next_part(struct sums *sums)
{
    if (sums->parts == TOTAL_PARTS)
        merged(sums);
    return sums->part[sums->parts++] = sums_buffer(sums);
}

starpu_data_handle_t sums_next_zeros(struct sums *sums)
{
    starpu_data_handle_t part = sums_next_part(sums);
    insert_zero_buffer(sums->rt, part);
    return part;
}

/* The sums are integers, so the order of the ranks does not matter. */
starpu_data_handle_t sums_finish(struct sums *sums)
{
    starpu_data_handle_t values = results_buffer(sums->rt, sums->results);
    if (sums->is_divided)
        insert_all_reduce(sums->rt, merged(sums), true);
    total_into(sums, values, true);
    return values;
}

static void read_reals(struct runtime *rt, starpu_data_handle_t values, int count, double *reals)
{
    if (!runtime_ok(rt)) {
        for (int k = 0; k < count; k++)
            reals[k] = NAN;
    } else if (count > 0) {
        runtime_submit_held_back(rt);
        memcpy(reals, workers_acquire(values, STARPU_R), count * sizeof *reals);
        starpu_data_release(values);
    }
    pool_give_back(rt, values);
}

void results_read(struct runtime *rt, starpu_data_handle_t values, int count, dcomplex *results)
{
    read_reals(rt, values, 2 * count, (double *)results);
}

void sums_read_reals(struct sums *sums, double *values)
{
    read_reals(sums->rt, sums_finish(sums), sums->reals, values);
}
