/* The stencil stage copies links or clover blocks into the layout of core/stencil.h. It shortens
 * the links that are multiples of unitary matrices, and rounds blocks to 16 bits.
 *
 *     buffer    mode  shape                                   precision
 *     op.links  R     [sites][4][3][3], with backward faces   half or single
 *     blocks    R     [sites][36 or 72], in place of links    single
 *     out       W     [sites][8 or 16][5 or 10], or [sites][19 or 38] words of 8 bytes
 *
 * Both processors run core/kernels/stencil.h. */
#include "codelets/stencil.h"

#include "codelets/submit.h"

struct shape stencil_links_shape(const struct dirac *op)
{
    return (struct shape){2 * (hops_reach(op->hops) > 1 ? HOPS : AXES),
                          dirac_precision(op) == HALF ? HALF_LINK_WORDS : SINGLE_LINK_WORDS, 1};
}

struct shape stencil_blocks_shape(int parts)
{
    return (struct shape){parts, STENCIL_BLOCKS_WORDS, 1};
}

void insert_stencil(const struct dirac *op, const struct field *blocks, const struct field *out,
                    int t)
{
    struct stencil_args args = {.op = dirac_on_tile(op, t), .words = shape_entries(out->shape)};
    struct task task = TASK(out->rt, STAGE_STENCIL, dirac_precision(op), args);
    for (int reach = 0; reach < REACHES && !blocks; reach++)
        task_read_halo(&task, &args.op.links[reach], &op->link_halo[reach], EVERY_FACE, t);
    task_read(&task, &args.blocks, blocks, t);
    task_write(&task, &args.out, out, t);
    task_submit(&task, 0);
}
