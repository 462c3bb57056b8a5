/* The pack stage copies the sites next to each face of a tile into a buffer of their own, which
 * another tile or rank then reads. For face f = 4 side + mu and each site x within `depth` of it,
 *
 *     out[f](x) = in(x)                       for operators and coarsening
 *     out[f](x) = (1 +- g_mu) twist in(x)     for hosts, with either factor optional
 *
 * The depth is 1, or 3 with long links. A projected site keeps two of its four spins, and hosts may
 * ask for one parity; starmg/halo.h has their forms.
 *
 *     buffer  mode  shape                                                   precision
 *     in      R     [sites][parts][rows][columns]                           any
 *     out[f]  W     [sites of the face][parts][rows][columns], or for       the same
 *                   hosts [sites of the face][columns][rows, or rows / 2]
 *
 * CPU kernel: cpu/pack.h. CUDA kernel: cuda/pack.cuh. Both run core/kernels/pack.h. */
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
        args.slots[f] = out[f] ? face_slots(&args.form, args.region[f]) : 0;
        slots += (double)args.slots[f];
        task_bind(&task, &args.out[f], out[f], STARPU_W);
    }
    task_attach(&task, &args.in, field_tile(field, t), STARPU_R);
    task_note_shape(&task, field, t);
    task.bytes += slots * (double)field_record(field);
    task_submit(&task,
                slots * shape_entries(field->shape) * (args.form.project + 6 * args.form.twisted));
}
