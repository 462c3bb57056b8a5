/* starmg_vector_compute and starmg_vector_submit. */
#include "graphs/algebra.h"
#include "src/api/scalars.h"

static const char *const names[OPERANDS] = {"x", "y", "z", "w", "u", "v"};

/* Every operation reads all of a site before it writes any, so a lone output that is not read may
 * replace an input. */
static bool check_aliases(struct error *error, struct op_traits r, starmg_field *const *fields)
{
    const bool may_overlap = r.writes == ON(Z) && !(r.reads & ON(Z));
    for (int k = 0; k < OPERANDS && !may_overlap; k++)
        for (int other = 0; other < OPERANDS && r.writes >> k & 1; other++)
            if (other != k && fields[other] == fields[k])
                return error_set(error, STARMG_ERROR_ARGUMENT,
                                 "%s is updated, so it may not be the same field as %s", names[k],
                                 names[other]);
    return true;
}

static bool check_fields(starmg_context *context, struct op_traits r, starmg_field *const *fields)
{
    struct error *error = &context->runtime.error;
    if (!require_spinors(context, fields[X], "x") || !fields[X])
        return false;
    for (int k = 0; k < OPERANDS; k++) {
        if (!((r.reads | r.writes) >> k & 1)) {
            if (fields[k])
                return error_set(error, STARMG_ERROR_ARGUMENT,
                                 "this operation has no %s; leave it NULL", names[k]);
        } else if (!require_operand(context, fields[k], fields[X]->spec, r.writes >> k & 1,
                                    r.higher >> k & 1, names[k])) {
            return false;
        }
    }
    return check_aliases(error, r, fields);
}

static bool check_coefficient(starmg_context *context, const starmg_coefficient *c,
                              enum number kind, const char *name)
{
    struct error *error = &context->runtime.error;
    if (kind == ABSENT && (c->re != 0 || c->im != 0 || c->times || c->over))
        return error_set(error, STARMG_ERROR_ARGUMENT, "this operation has no %s; leave it zero",
                         name);
    if (kind == REAL && c->im != 0 && !c->times && !c->over)
        return error_set(error, STARMG_ERROR_ARGUMENT, "in this operation %s is real", name);
    return require_finite(error, c->re, name) && require_finite(error, c->im, name) &&
           (!c->times || require_results(context, c->times, c->times_at, 1)) &&
           (!c->over || require_results(context, c->over, c->over_at, 1));
}

static struct factor factor_of(const starmg_coefficient *c)
{
    return (struct factor){{c->re, c->im},
                           c->times ? c->times->values : NULL,
                           c->over ? c->over->values : NULL,
                           c->times_at,
                           c->over_at};
}

#define COEFFICIENT_NUMBERS(c)                                                                     \
    (c).re, (c).im, serial_of((c).times), serial_of((c).over), (c).times_at, (c).over_at

static void submit(starmg_context *context, starmg_vector_op op, const starmg_operands *o,
                   starmg_field *const *fields, struct destination to)
{
    struct vector_call call = {.op = op, .a = factor_of(&o->a), .b = factor_of(&o->b)};
    const struct layout layout = fields[X]->data->layout;
    struct field views[OPERANDS] = {0};
    for (int k = 0; k < OPERANDS; k++) {
        if (fields[k]) {
            views[k] = operand_in(fields[k], layout);
            call.field[k] = &views[k];
        }
    }
    if (runtime_ok(&context->runtime))
        deliver_results(context, algebra_submit(&call), op_traits_of(op).results, to);
    for (int k = 0; k < OPERANDS; k++)
        field_release(&views[k]);
}

static starmg_status run(starmg_context *context, starmg_vector_op op,
                         const starmg_operands *operands, struct destination to)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    starmg_operands o;
    struct_read(error, &o, sizeof o, operands);
    starmg_field *const fields[OPERANDS] = {o.x, o.y, o.z, o.w, o.u, o.v};
    const bool valid = require_within(error, (int)op, 0, VECTOR_OP_COUNT - 1, "the operation") &&
                       check_fields(context, op_traits_of(op), fields) &&
                       check_coefficient(context, &o.a, op_traits_of(op).a, "a") &&
                       check_coefficient(context, &o.b, op_traits_of(op).b, "b") &&
                       (op_traits_of(op).results == 0 || require_destination(context, to));
    if (CALL_AGREE_ON(context, "the operation or its operands", op, serial_of(o.x), serial_of(o.y),
                      serial_of(o.z), serial_of(o.w), serial_of(o.u), serial_of(o.v),
                      COEFFICIENT_NUMBERS(o.a), COEFFICIENT_NUMBERS(o.b), serial_of(to.scalars)) &&
        valid)
        submit(context, op, &o, fields, to);
    return to.waits ? call_leave(context) : call_leave_agreed(context);
}

starmg_status starmg_vector_compute(starmg_context *context, starmg_vector_op op,
                                    const starmg_operands *operands, starmg_complex_d *results)
{
    return run(context, op, operands, (struct destination){.waits = true, .array = results});
}

starmg_status starmg_vector_submit(starmg_context *context, starmg_vector_op op,
                                   const starmg_operands *operands, starmg_scalars *results)
{
    return run(context, op, operands, (struct destination){.scalars = results});
}
