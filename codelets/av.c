/* The av stage multiplies vectors by the inverse of the site term, or by the Kahler-Dirac inverse K
 * of a staggered operator, or by their adjoints:
 *
 *     out(x) = A(x)^-1 in(x)      or      out(x) = sum of K(x, y) in(y) over the 2^4 cube of x
 *
 * Coarsening uses it to make the left vectors W = A^-+ P or K^+ P, and solvers use it on spinors.
 * Those may hold one parity. A site has 12, 3 or 2N rows.
 *
 *     buffer   mode  shape                                                        precision
 *     op.site  R     [sites][36], a packed clover term, to invert on the fly      arithmetic
 *     inverse  R     [sites][36 or 72], [sites][rows][rows], or K [sites][3][48]  arithmetic
 *     in       R     [sites][rows][columns]                                       arithmetic
 *     out      W     the same, with twice the columns if form.wide                arithmetic
 *
 * The first two are absent where A is a number. With form.rounds, `in` and `out` are in the
 * operator's fixed-point precision.
 *
 * CPU kernel: cpu/av.h. CUDA kernel: cuda/av.cuh. Both run core/kernels/av.h. */
#include "codelets/av.h"

#include "codelets/submit.h"

void insert_av(const struct dirac *op, struct av_form form, const struct field *in,
               const struct field *out, int t)
{
    struct av_args args = {.op = dirac_on_tile(op, t), .columns = in->shape.columns, .form = form};
    struct task task = TASK(in->rt, STAGE_AV, dirac_precision(op), args);
    const bool has_clover = dirac_traits(op)->site_term == CLOVER_SITE_TERM;
    task_read(&task, &args.op.site, has_clover ? &op->site : NULL, t);
    task_read(&task, &args.inverse, form.kd ? &op->kd : &op->inverse, t);
    task_read(&task, &args.in, in, t);
    task_write(&task, &args.out, out, t);
    const double per_site = form.kd ? 8 * 3 * CUBE_ROWS : dirac_site_flops(op);
    task_submit(&task, per_site * args.columns * (double)held_slots(&args.op.box, form.sites));
}
