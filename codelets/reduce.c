/* The reduce stage joins the partial sums H of the forward pass and G of the backward one:
 *
 *     X = H + G^+ + identity + i twist g5,   with g5 G^+ g5 for G^+ if `flip`
 *
 * The parts of H and of G are added in a fixed order. Without H this is also how graphs/dirac.c
 * takes the adjoint of a field of matrices.
 *
 *     buffer    mode  shape                          precision
 *     forward   R     [coarse sites][parts][2N][2N]  double or single; optional
 *     backward  R     [coarse sites][parts][2N][2N]  the same
 *     out       W     [coarse sites][2N][2N]         the same
 *
 * CPU kernel: cpu/reduce.h. CUDA kernel: cuda/reduce.cuh. Both run core/kernels/reduce.h. */
#include "codelets/reduce.h"

#include "codelets/submit.h"

void insert_reduce(const struct field *forward, const struct field *backward,
                   struct reduce_terms how, const struct field *out, int t)
{
    const int64_t sites = field_sites(out, t), across = ceil_div(out->shape.rows, REDUCE_SIDE);
    struct reduce_args args = {
        .vectors = out->shape.rows / 2, .parts = backward->shape.parts, .how = how};
    struct task task = TASK(out->rt, STAGE_REDUCE, out->precision, args);
    task_read(&task, &args.forward, forward, t);
    task_read(&task, &args.backward, backward, t);
    task_write(&task, &args.out, out, t);
    task_use_workspace(&task, &args.workspace, sites * across * across,
                       entry_bytes(out->precision) * REDUCE_SIDE * (REDUCE_SIDE + 1));
    task_submit(&task, 2.0 * shape_entries(out->shape) * (double)sites);
}
