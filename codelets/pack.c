#include "codelets/pack.h"

void insert_pack(struct pack_args args, const struct field *field,
                 const starpu_data_handle_t out[FACES], int t)
{
    struct task task = TASK(field->rt, STAGE_PACK, field->precision, args);
    task.urgent = true;
    args.shape = field->shape;
    args.record_bytes = field_record(field);
    double slots = 0;
    for (int f = 0; f < FACES; f++) {
        args.slots[f] = out[f] ? face_slots(&args.form, args.piece[f]) : 0;
        slots += (double)args.slots[f];
        task_bind(&task, &args.out[f], out[f], STARPU_W);
    }
    task_attach(&task, &args.in, field_tile(field, t), STARPU_R);
    task.bytes += slots * (double)field_record(field);
    task_submit(&task,
                slots * shape_entries(field->shape) * (args.form.project + 6 * args.form.twisted));
}

void insert_unpack(struct runtime *rt, struct unpack_args args, enum precision precision,
                   starpu_data_handle_t packed, starpu_data_handle_t array)
{
    struct task task = TASK(rt, STAGE_UNPACK, precision, args);
    task_bind(&task, &args.in, packed, STARPU_R);
    task_bind(&task, &args.out, array, STARPU_RW);
    task_submit(&task, 0);
}
