/* The diagonal stage contracts the site term. On each aggregate,
 *
 *     X = site_weight sum of L(x)^+ A(x) R(x)   over its sites x
 *
 * For Wilson types A stands for the lower triangle of the clover term, doubled below the diagonal;
 * reduce supplies the upper one by adding an adjoint. codelets/pass.h explains the shapes.
 *
 *     buffer      mode  shape                                        precision
 *     op.site     R     [sites][36], a packed clover term,           arithmetic
 *                       or [sites][rows][rows]; absent for a number  stored
 *     left        R     [sites][rows][N or 2N]                       stored
 *     right.tile  R     [sites][rows][N or 2N]                       stored
 *     site_sum    W     [aggregates][parts][2N][2N]                  arithmetic
 *
 * It runs the kernels of vuv with no hops: cpu/vuv.c and cuda/vuv.cu. */
#include "codelets/diagonal.h"

#include "codelets/submit.h"

void insert_diagonal(const struct pass *pass, int t)
{
    struct contract_args args = pass_arguments(pass, 0, t);
    struct task task = TASK(pass->left->rt, STAGE_DIAGONAL, dirac_precision(pass->op), args);
    task_read(&task, &args.op.site, &pass->op->site, t);
    task_read(&task, &args.left, pass->left, t);
    task_read(&task, &args.right.tile, &pass->right->field, t);
    pass_bind_results(&task, &args, pass, false, t);
    task_submit(&task, pass_site_flops(pass, t) + pass_vuv_flops(pass, 0, t));
}
