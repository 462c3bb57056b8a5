/* The uv stage multiplies the right vectors by the links of one hop, along mu and of reach n:
 *
 *     UV(x) = U_mu(x) R(x + n mu)
 *
 * for each chirality of R. On a coarse level U is a link Y. The spin projector of Wilson types is
 * left to vuv, so that UV is half as large. codelets/pass.h explains the shapes.
 *
 *     buffer               mode  shape                                       precision
 *     op.links[reach]      R     [sites][4][3][3] or [sites][8][rows][rows]  stored
 *     right.tile           R     [sites][rows][N or 2N]                      stored
 *     right.face[FORWARD]  R     the same for the sites beyond the face mu   stored
 *     uv                   W     [sites][uv_site_rows][N]                    arithmetic
 *
 * CPU kernel: cpu/uv.h. CUDA kernel: cuda/uv.cuh. Both run core/kernels/uv.h. */
#include "codelets/uv.h"

#include "codelets/submit.h"

void insert_uv(const struct pass *pass, int hop, const struct field *uv, int t)
{
    struct contract_args args = pass_arguments(pass, 1U << hop, t);
    struct task task = TASK(pass->left->rt, STAGE_UV, dirac_precision(pass->op), args);
    pass_read_links(&task, &args, pass, t);
    task_read_halo(&task, &args.right, pass->right, 1U << face_number(FORWARD, hop % AXES), t);
    task_write(&task, &args.uv, uv, t);
    task_submit(&task, pass_uv_flops(pass, 1U << hop, t));
}
