/* The reverse stage fills in the backward links of a g5-Hermitian coarse operator:
 *
 *     Y[mu](x) = g5 Y[4 + mu](x) g5
 *
 * which changes the sign of the two N x N blocks that join unlike chiralities.
 *
 *     buffer  mode  shape                      precision
 *     links   RW    [coarse sites][8][2N][2N]  double or single
 *
 * CPU kernel: cpu/reverse.h. CUDA kernel: cuda/reverse.cuh. Both run core/kernels/reverse.h. */
#include "codelets/reverse.h"

#include "codelets/submit.h"

void insert_reverse(const struct field *links, int t)
{
    struct reverse_args args = {.sites = field_sites(links, t), .vectors = links->shape.rows / 2};
    struct task task = TASK(links->rt, STAGE_REVERSE, links->precision, args);
    task_update(&task, &args.links, links, t);
    task.bytes /= 2;
    task_submit(&task, 0);
}
