#include "graphs/sums.h"

#include "codelets/columns.h"
#include "runtime/messages.h"
#include "runtime/pool.h"

struct sums sums_over(const struct field *field, struct results results)
{
    return (struct sums){.rt = field->rt, .results = results};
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

/* Recursive doubling among the largest power of two of ranks. Each of the others hands its sums to
 * one of those first, and gets the results back. The sums are exact, so their order does not
 * matter. */
starpu_data_handle_t sums_finish(struct sums *sums)
{
    struct runtime *rt = sums->rt;
    messages_begin_exchange(rt);
    starpu_data_handle_t values = results_buffer(rt, sums->results);
    int doubling = 1;
    while (2 * doubling <= rt->ranks)
        doubling *= 2;
    const int partner = rt->rank ^ doubling;
    if (rt->rank >= doubling) {
        messages_send(rt, merged(sums), partner);
        pool_give_back(sums->rt, sums->part[0]);
        messages_receive(rt, values, partner);
        return values;
    }
    if (partner < rt->ranks)
        messages_receive(rt, sums_next_part(sums), partner);
    for (int bit = 1; bit < doubling; bit *= 2) {
        messages_send(rt, merged(sums), rt->rank ^ bit);
        messages_receive(rt, sums_next_part(sums), rt->rank ^ bit);
    }
    total_into(sums, values, true);
    if (partner < rt->ranks)
        messages_send(rt, values, partner);
    return values;
}

static void read_reals(struct runtime *rt, starpu_data_handle_t values, int count, double *reals)
{
    if (!runtime_ok(rt)) {
        for (int k = 0; k < count; k++)
            reals[k] = NAN;
    } else if (count > 0) {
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
