/* The pack stage copies the sites next to each face of a tile into a buffer of their own, which
 * another tile or rank then reads. For face f = 4 side + mu and each site x within `depth` of it,
 *
 *     out[f](x) = (1 +- g_mu) twist in(x)
 *
 * Both factors are optional. A hop on Wilson spinors asks for the projector, which leaves two of
 * four spins, and only hosts ask for the twist: starmg/halo.h has their forms. The depth is 1, or 3
 * with long links. A face may hold the sites of one parity alone.
 *
 *     buffer  mode     shape                                                   precision
 *     in      R        [sites][parts][rows][columns]                           any
 *     out[f]  W or RW  [sites of the face][parts][rows, or rows / 2][columns]  the same
 *                      or for hosts [sites of the face][columns][rows, or rows / 2]
 *
 * A face for another rank is written into its message, which tiles share.
 *
 * CPU kernel: cpu/pack.h. CUDA kernel: cuda/pack.cuh. Both run core/kernels/pack.h. */
#include "codelets/pack.h"

#include "codelets/submit.h"

void insert_pack(struct pack_args args, const struct field *field, const struct face out[FACES],
                 unsigned updated, int t)
{
    struct task task = TASK(field->rt, STAGE_PACK, field->precision, args);
    task.urgent = true;
    task.role = SENDS;
    args.shape = field->shape;
    args.record_bytes = field_record(field);
    double slots = 0;
    for (int f = 0; f < FACES; f++) {
        args.slots[f] = out[f].buffer ? face_slots(&args.form, args.region[f]) : 0;
        slots += (double)args.slots[f];
        task_attach_face(&task, &args.out[f], &out[f], updated >> f & 1 ? STARPU_RW : STARPU_W);
    }
    task_attach(&task, &args.in, field_tile(field, t), STARPU_R);
    task_note_shape(&task, field, t);
    task.bytes = slots * (double)field_record(field) * (args.form.project ? 1.5 : 2);
    task_submit(&task,
                slots * shape_entries(field->shape) * (args.form.project + 6 * args.form.twisted));
}
