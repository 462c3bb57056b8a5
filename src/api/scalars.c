/* starmg_scalars_*, and the two places where results go. */
#include "src/api/scalars.h"

#include "runtime/pool.h"

static void release_scalars(struct object *object)
{
    pool_give_back(&object->context->runtime, ((starmg_scalars *)object)->values);
}

starmg_status starmg_scalars_create(starmg_context *context, starmg_scalars **scalars)
{
    if (scalars)
        *scalars = NULL;
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    require(call_enter(context), scalars, "scalars");
    starmg_scalars *made = object_create(context, sizeof *made, release_scalars);
    if (scalars)
        *scalars = made;
    return call_leave(context);
}

void starmg_scalars_destroy(starmg_scalars *scalars)
{
    object_destroy(scalars);
}

bool require_results(starmg_context *context, const starmg_scalars *scalars, int first, int count)
{
    return require_object(context, scalars, "scalars") &&
           ((first >= 0 && count >= 0 && first <= scalars->count - count) ||
            error_set(&context->runtime.error, STARMG_ERROR_ARGUMENT,
                      "the scalars hold %d results, so %d from number %d on cannot be used",
                      scalars->count, count, first));
}

static void read_results(struct runtime *rt, starpu_data_handle_t values, int count,
                         starmg_complex_d *to)
{
    if (count == 0)
        return;
    handle_note_access(rt, values, STARPU_R);
    const starmg_complex_d *from = workers_acquire(values, STARPU_R);
    for (int k = 0; k < count; k++)
        if (!isfinite(from[k].re) || !isfinite(from[k].im))
            error_set(&rt->error, STARMG_ERROR_DATA,
                      "result %d is not finite: a field or a coefficient has overflowed", k);
    if (runtime_ok(rt))
        memcpy(to, from, count * sizeof *to);
    starpu_data_release(values);
}

starmg_status starmg_scalars_read(const starmg_scalars *scalars, int count,
                                  starmg_complex_d *results)
{
    if (!scalars)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = scalars->object.context;
    require(call_enter(context), results, "results");
    require_results(context, scalars, 0, count);
    if (call_agree(context))
        read_results(&context->runtime, scalars->values, count, results);
    return call_leave(context);
}

bool require_destination(starmg_context *context, struct destination to)
{
    return to.waits ? require(&context->runtime.error, to.array, "results")
                    : require_object(context, to.scalars, "results");
}

void deliver_results(starmg_context *context, starpu_data_handle_t values, int count,
                     struct destination to)
{
    struct runtime *rt = &context->runtime;
    if (runtime_ok(rt) && to.waits)
        read_results(rt, values, count, to.array);
    if (runtime_ok(rt) && !to.waits && count > 0) {
        /* Tasks that were given the old results keep them. */
        starpu_data_handle_t old = to.scalars->values;
        to.scalars->values = values;
        to.scalars->count = count;
        values = old;
    }
    pool_give_back(rt, values);
}
