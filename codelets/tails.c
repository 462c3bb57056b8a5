#include "codelets/tails.h"

#include "codelets/submit.h"

static double entries_of_tile(const struct field *field, int t)
{
    return (double)field_sites(field, t) * shape_entries(field->shape);
}

void insert_peaks(const struct field *in, const struct tally *peaks, int first, int t)
{
    struct peaks_args args = {.first = first,
                              .box = field_box(in, t),
                              .dims = in->layout.dims,
                              .rows = in->shape.rows,
                              .columns = in->shape.columns};
    struct task task = TASK(in->rt, STAGE_PEAKS, DOUBLE, args);
    task_read(&task, &args.in, in, t);
    task_bind(&task, &args.peaks, tally_tile(peaks, t), STARPU_RW);
    task_submit(&task, 2 * entries_of_tile(in, t));
}

void insert_heavy_quark(const struct field *x, const struct field *r, starpu_data_handle_t sums,
                        int t)
{
    struct heavy_quark_args args = {
        .sites = field_sites(x, t), .rows = x->shape.rows, .columns = x->shape.columns};
    struct task task = TASK(x->rt, STAGE_HEAVY_QUARK, DOUBLE, args);
    task_read(&task, &args.x, x, t);
    task_read(&task, &args.r, r, t);
    task_bind(&task, &args.sums, sums, STARPU_RW);
    task_submit(&task, 14 * entries_of_tile(x, t));
}

void insert_mask(const struct field *r, starpu_data_handle_t weights, const struct field *x,
                 double ratio, const struct field *out, int t)
{
    struct mask_args args = {.ratio = ratio,
                             .box = field_box(r, t),
                             .dims = r->layout.dims,
                             .rows = r->shape.rows,
                             .columns = r->shape.columns};
    struct task task = TASK(r->rt, STAGE_MASK, DOUBLE, args);
    task_read(&task, &args.r, r, t);
    task_bind(&task, &args.weights, weights, STARPU_R);
    task_read(&task, &args.x, x, t);
    task_write(&task, &args.out, out, t);
    task_submit(&task, (x ? 16 : 2) * entries_of_tile(r, t));
}
