#include "codelets/copy.h"

#include "codelets/submit.h"

void insert_retile(struct runtime *rt, struct retile_args box, starpu_data_handle_t in,
                   starpu_data_handle_t out, bool is_first)
{
    struct task task = TASK(rt, STAGE_RETILE, DOUBLE, box);
    task_bind(&task, &box.in, in, STARPU_R);
    task_bind(&task, &box.out, out, is_first ? STARPU_W : STARPU_RW);
    task.bytes = 2.0 * (double)volume(box.extent) * (double)box.record_bytes;
    task_submit(&task, 0);
}

void insert_cut(const struct field *in, struct point block, int reach, const struct field *out,
                int t)
{
    struct cut_args args = {.box = field_box(in, t),
                            .block = block,
                            .links = in->shape.parts,
                            .reach = reach,
                            .link_bytes = field_record(in) / in->shape.parts};
    struct task task = TASK(in->rt, STAGE_CUT, DOUBLE, args);
    task_read(&task, &args.in, in, t);
    task_write(&task, &args.out, out, t);
    task_submit(&task, 0);
}

void insert_checkerboard(const struct field *whole, enum starpu_data_access_mode mode,
                         const struct field *half, enum parity_set sites, int t)
{
    const bool selects = mode == STARPU_R;
    struct checkerboard_args args = {.box = field_box(whole, t),
                                     .sites = sites,
                                     .selects = selects,
                                     .record_bytes = field_record(half)};
    struct task task = TASK(half->rt, STAGE_CHECKERBOARD, DOUBLE, args);
    task_read(&task, &args.in, selects ? whole : half, t);
    task_bind_tile(&task, &args.out, selects ? half : whole, t, selects ? STARPU_W : mode);
    task.bytes = 2.0 * (double)field_sites(half, t) * (double)args.record_bytes;
    task_submit(&task, 0);
}

static void submit_rescale(const struct field *in, const struct tally *peak, float scale,
                           const struct field *integers, int t)
{
    struct rescale_args args = {.parts = field_sites(in, t) * in->shape.parts,
                                .entries = in->shape.rows * in->shape.columns,
                                .scale = scale};
    struct task task = TASK(in->rt, STAGE_RESCALE, in->precision, args);
    task_read(&task, &args.in, in, t);
    task_write(&task, &args.out, integers, t);
    task_bind(&task, &args.peak, tally_tile(peak, t), STARPU_RW);
    task_submit(&task, 0);
}

void insert_largest_scale(const struct field *in, const struct tally *peak, int t)
{
    submit_rescale(in, peak, 0, NULL, t);
}

void insert_rescale(const struct field *in, float scale, const struct field *integers, int t)
{
    submit_rescale(in, NULL, scale, integers, t);
}

void insert_array(struct array_args args, struct array_buffers buffers, const struct field *field,
                  int t)
{
    const enum starpu_data_access_mode written = buffers.updates ? STARPU_RW : STARPU_W;
    struct task task =
        TASK(field->rt, args.imports ? STAGE_IMPORT : STAGE_EXPORT, field->precision, args);
    task_attach(&task, &args.tile, field_tile(field, t), args.imports ? written : STARPU_R);
    task_attach(&task, &args.array, buffers.array, args.imports ? STARPU_R : written);
    task_attach(&task, &args.index, buffers.index, STARPU_R);
    task_attach(&task, &args.blends, buffers.blends, STARPU_R);
    task_note_shape(&task, field, t);
    task.gpu_worker = buffers.gpu_worker;
    const double reals = (double)held_slots(&args.box, args.sites) * args.columns * args.reals;
    task.bytes =
        reals * (double)(entry_bytes(field->precision) + entry_bytes(args.array_precision)) / 2;
    task_submit(&task, reals);
}

void insert_regroup(const struct halo *in, const struct field *out, int t)
{
    struct regroup_args args = {.box = field_box(out, t),
                                .pairs = out->shape.parts > AXES,
                                .link_bytes = part_bytes(out->precision, LINK_ENTRIES)};
    struct task task = TASK(out->rt, STAGE_REGROUP, DOUBLE, args);
    task_read_halo(&task, &args.in, in, EVERY_FACE, t);
    task_write(&task, &args.out, out, t);
    task_submit(&task, 0);
}

void insert_unpack(struct runtime *rt, struct unpack_args args, enum precision precision,
                   const struct face *packed, starpu_data_handle_t array)
{
    struct task task = TASK(rt, STAGE_UNPACK, precision, args);
    task_attach_face(&task, &args.in, packed, STARPU_R);
    task_bind(&task, &args.out, array, STARPU_RW);
    task_submit(&task, 0);
}
