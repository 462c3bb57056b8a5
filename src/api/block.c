/* starmg_block_*. */
#include "graphs/algebra.h"
#include "runtime/handle.h"
#include "src/api/scalars.h"

#include <stdio.h>
#include <stdlib.h>

/* The operands of a call as one list: x, then y, then any z. */
struct block {
    starmg_context *context;
    starmg_block_operands operands;
    int count;
    int first_written;
};

static starmg_field *member(const struct block *block, int k)
{
    const starmg_block_operands *o = &block->operands;
    return k < o->n ? o->x[k] : k < o->n + o->m ? o->y[k - o->n] : o->z[k - o->n - o->m];
}

static bool check_member(const struct block *block, int k)
{
    const starmg_block_operands *o = &block->operands;
    struct error *error = &block->context->runtime.error;
    const bool is_x = k < o->n, written = k >= block->first_written;
    char name[16];
    snprintf(name, sizeof name, "%c[%d]",
             is_x              ? 'x'
             : k < o->n + o->m ? 'y'
                               : 'z',
             is_x ? k : (k - o->n) % o->m);
    if (!require_spinors(block->context, member(block, k), name))
        return false;

    /* The first y sets the precision of the rest, and of z. */
    starmg_field_spec wanted = o->x[0]->spec;
    if (k > o->n || (k == o->n && !written))
        wanted.precision = o->y[0]->spec.precision;
    if (!require_operand(block->context, member(block, k), wanted, written, k == o->n, name))
        return false;
    for (int other = 0; other < k && written; other++)
        if (member(block, other) == member(block, k))
            return error_set(error, STARMG_ERROR_ARGUMENT,
                             "%s is updated, so it may appear only once", name);
    return true;
}

static bool read_block(struct block *block, const starmg_block_operands *operands, bool updates_y,
                       bool has_z)
{
    struct error *error = &block->context->runtime.error;
    starmg_block_operands *o = &block->operands;
    if (!struct_read(error, o, sizeof *o, operands) ||
        !require_within(error, o->n, 1, STARMG_MAX_BLOCK, "n") ||
        !require_within(error, o->m, 1, STARMG_MAX_BLOCK, "m") || !require(error, o->x, "x") ||
        !require(error, o->y, "y") || (has_z && !require(error, o->z, "z")))
        return false;
    if (!has_z && o->z)
        return error_set(error, STARMG_ERROR_ARGUMENT, "this operation has no z; leave it NULL");
    const int count = o->n + o->m * (has_z ? 2 : 1);
    block->first_written = updates_y ? o->n : o->n + o->m;
    for (int k = 0; k < count; k++)
        if (!check_member(block, k))
            return false;
    block->count = count;
    return true;
}

/* Collective. `detail` is one more number that must agree. */
static bool agree_on_block(const struct block *block, double detail, const starmg_scalars *scalars)
{
    double numbers[3 * STARMG_MAX_BLOCK + 3] = {detail, block->operands.n, serial_of(scalars)};
    for (int k = 0; k < block->count; k++)
        numbers[3 + k] = serial_of(member(block, k));
    return call_agree_on(block->context, numbers, (3 + block->count) * sizeof *numbers,
                         "the operation or its operands");
}

static void release_views(const struct block *block, struct field *views)
{
    for (int k = 0; k < block->count && views; k++)
        field_release(&views[k]);
    free(views);
}

/* The operands in one layout; NULL after a failure. */
static struct field *views_of(const struct block *block)
{
    struct runtime *rt = &block->context->runtime;
    const struct layout layout = member(block, 0)->data->layout;
    struct field *views = runtime_allocate(rt, block->count, sizeof *views);
    for (int k = 0; k < block->count && views; k++)
        views[k] = operand_in(member(block, k), layout);
    if (runtime_ok(rt))
        return views;
    release_views(block, views);
    return NULL;
}

static starmg_status dot(starmg_context *context, starmg_block_op op,
                         const starmg_block_operands *operands, struct destination to)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    struct block block = {.context = context};
    const bool copies = op == STARMG_BLOCK_DOT_COPY;
    const bool valid = require_within(error, (int)op, 0, STARMG_BLOCK_DOT_COPY, "the operation") &&
                       read_block(&block, operands, false, copies) &&
                       require_destination(context, to);
    const int n = block.operands.n, m = block.operands.m;
    if (n != m && (op == STARMG_BLOCK_HERMITIAN_DOT || op == STARMG_BLOCK_A_NORM))
        error_set(error, STARMG_ERROR_ARGUMENT, "a Hermitian form needs n = m, not %d and %d", n,
                  m);
    struct field *views = agree_on_block(&block, op, to.scalars) && valid ? views_of(&block) : NULL;
    if (views)
        deliver_results(context,
                        algebra_submit_dots(op, (struct field_list){views, n},
                                            (struct field_list){views + n, m},
                                            copies ? views + n + m : NULL),
                        n * m, to);
    release_views(&block, views);
    return to.waits ? call_leave(context) : call_leave_agreed(context);
}

starmg_status starmg_block_compute(starmg_context *context, starmg_block_op op,
                                   const starmg_block_operands *operands, starmg_complex_d *results)
{
    return dot(context, op, operands, (struct destination){.waits = true, .array = results});
}

starmg_status starmg_block_submit(starmg_context *context, starmg_block_op op,
                                  const starmg_block_operands *operands, starmg_scalars *results)
{
    return dot(context, op, operands, (struct destination){.scalars = results});
}

static void submit_axpy(const struct block *block, struct block_matrix matrix)
{
    const int n = block->operands.n;
    struct field *views = views_of(block);
    if (views)
        algebra_block_axpy((struct field_list){views, n},
                           (struct field_list){views + n, block->operands.m}, matrix);
    release_views(block, views);
}

starmg_status starmg_block_axpy(starmg_context *context, const starmg_block_operands *operands,
                                double factor, const starmg_complex_d *a)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    struct block block = {.context = context};
    const bool valid = read_block(&block, operands, true, false) &&
                       require_finite(error, factor, "factor") && require(error, a, "a");
    const size_t entries = valid ? (size_t)block.operands.n * block.operands.m : 0;
    for (size_t k = 0; k < entries; k++)
        require_finite(error, fabs(a[k].re) + fabs(a[k].im), "every entry of a");
    if (agree_on_block(&block, factor, NULL) &&
        call_agree_on(context, a, entries * sizeof *a, "a") && valid)
        submit_axpy(&block, (struct block_matrix){factor, .entries = a});
    return call_leave_agreed(context);
}

starmg_status starmg_block_axpy_submit(starmg_context *context,
                                       const starmg_block_operands *operands, double factor,
                                       const starmg_scalars *a)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    struct block block = {.context = context};
    const bool valid = read_block(&block, operands, true, false) &&
                       require_finite(error, factor, "factor") &&
                       require_results(context, a, 0, block.operands.n * block.operands.m);
    if (agree_on_block(&block, factor, a) && valid)
        submit_axpy(&block, (struct block_matrix){factor, .buffer = a->values});
    return call_leave_agreed(context);
}
