#include "codelets/algebra.h"

#include "codelets/submit.h"

_Static_assert(STARPU_NMAXWORKERS <= MAX_WORKERS, "a worker would have no sums of its own");

struct op_traits op_traits_of(starmg_vector_op op)
{
#define TRAITS_ROW(name, ...) [STARMG_##name] = OP_TRAITS(name, __VA_ARGS__),
    static const struct op_traits rows[VECTOR_OP_COUNT] = {VECTOR_OPS(TRAITS_ROW)};
    return rows[op];
}

static void bind_factor(struct task *task, struct coefficient *c, const struct factor *factor)
{
    *c = (struct coefficient){
        .constant = factor->constant, .times_at = factor->times_at, .over_at = factor->over_at};
    task_bind(task, &c->times, factor->times, STARPU_R);
    task_bind(task, &c->over, factor->over, STARPU_R);
}

void insert_vector(const struct vector_call *call, struct results results,
                   starpu_data_handle_t words, starpu_data_handle_t values, int t)
{
    const struct op_traits r = op_traits_of(call->op);
    const struct field *x = call->field[X];
    struct vector_args args = {.op = call->op,
                               .sites = field_sites(x, t),
                               .entries = shape_entries(x->shape),
                               .b_times_a = call->b_times_a,
                               .results = results};
    struct task task = TASK(x->rt, r.results ? STAGE_REDUCTION : STAGE_UPDATE, DOUBLE, args);
    for (int k = 0; k < OPERANDS; k++) {
        if (!call->field[k])
            continue;
        args.precision[k] = call->field[k]->precision;
        task_bind_tile(&task, &args.field[k], call->field[k], t,
                       (r.reads >> k & 1 ? STARPU_R : 0) | (r.writes >> k & 1 ? STARPU_W : 0));
    }
    bind_factor(&task, &args.a, &call->a);
    bind_factor(&task, &args.b, &call->b);
    task_attach(&task, &args.words, words, STARPU_W);
    task_attach(&task, &args.values, values, STARPU_W);
    task.worker = &args.worker;
    const int products = __builtin_popcount(r.writes) * (r.a == COMPLEX ? 2 : 1) + r.results +
                         (r.first_result == COMPLEX);
    task_submit(&task, 4.0 * products * args.entries * (double)args.sites);
}

void insert_total(struct runtime *rt, const starpu_data_handle_t *parts, int count,
                  struct results results, starpu_data_handle_t out, bool rounded)
{
    struct total_args args = {.parts = count, .results = results};
    struct task task = TASK(rt, STAGE_TOTAL, DOUBLE, args);
    for (int k = 0; k < count; k++)
        task_bind(&task, &args.part[k], parts[k], STARPU_R);
    task_bind(&task, rounded ? (const void *)&args.values : &args.words, out, STARPU_W);
    task_submit(&task, 0);
}

void insert_collect(struct runtime *rt, const starpu_data_handle_t *values, int count,
                    starpu_data_handle_t out)
{
    _Static_assert((int)MOST_COLLECTED < MAX_BINDINGS, "a task binds them all, and `out`");
    struct collect_args args = {.count = count};
    struct task task = TASK(rt, STAGE_COLLECT, DOUBLE, args);
    for (int k = 0; k < count; k++) {
        args.results[k] = (int)(starpu_variable_get_elemsize(values[k]) / sizeof(dcomplex));
        task_bind(&task, &args.values[k], values[k], STARPU_R);
    }
    task_bind(&task, &args.out, out, STARPU_W);
    task_submit(&task, 0);
}

static void bind_side(struct task *task, struct block_side *side, struct field_list list, int first,
                      enum starpu_data_access_mode mode, int t)
{
    *side = (struct block_side){.precision = list.fields->precision,
                                .first = first,
                                .count = min_int(BLOCK_SIDE, list.count - first),
                                .all = list.count};
    for (int k = 0; k < side->count; k++)
        task_bind_tile(task, &side->field[k], &list.fields[first + k], t, mode);
}

static struct block_args block_on_tile(const struct block_call *call, int t)
{
    return (struct block_args){.sites = field_sites(call->x.fields, t),
                               .entries = shape_entries(call->x.fields->shape),
                               .real_only = call->real_only,
                               .copies_x = call->copies_x};
}

static double block_flops(const struct block_args *args)
{
    return (args->real_only ? 4.0 : 8.0) * args->x.count * args->y.count * args->entries *
           (double)args->sites;
}

void insert_block_dot(const struct block_call *call, int i, int j, starpu_data_handle_t words,
                      int t)
{
    struct block_args args = block_on_tile(call, t);
    struct task task = TASK(call->x.fields->rt, STAGE_BLOCK_DOT, DOUBLE, args);
    bind_side(&task, &args.x, call->x, i, STARPU_R, t);
    bind_side(&task, &args.y, call->y, j, STARPU_R, t);
    /* A field is copied by the first task that reads it. */
    const struct block_side *copied = call->copies_x ? &args.x : &args.y;
    for (int k = 0; k < copied->count && call->copies && (call->copies_x ? j : i) == 0; k++)
        task_write(&task, &args.copy[k], &call->copies[copied->first + k], t);
    task_attach(&task, &args.words, words, i || j ? STARPU_RW : STARPU_W);
    task_submit(&task, block_flops(&args));
}

void insert_block_axpy(const struct block_call *call, int i, int j, struct block_matrix matrix,
                       int t)
{
    struct block_args args = block_on_tile(call, t);
    args.factor = matrix.factor;
    struct task task = TASK(call->x.fields->rt, STAGE_BLOCK_AXPY, DOUBLE, args);
    bind_side(&task, &args.x, call->x, i, STARPU_R, t);
    bind_side(&task, &args.y, call->y, j, STARPU_RW, t);
    task_attach(&task, &args.matrix, matrix.buffer, STARPU_R);
    for (ptrdiff_t k = 0; k < args.x.count && matrix.entries; k++)
        memcpy(args.entries_at_hand[k], &matrix.entries[(i + k) * call->y.count + j],
               args.y.count * sizeof *matrix.entries);
    task_submit(&task, block_flops(&args));
}
