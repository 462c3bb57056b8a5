/* The fused stage does a whole pass in one task, and never stores UV. On each aggregate,
 *
 *     X     = sum of L(x)^+ (site_weight A R - kappa hops R)(x)   with the hops that stay in it
 *     Y[mu] = sum of L(x)^+ (hop_mu R)(x)                         with the hops that leave it
 *
 * A forward pass writes Y[4 + mu] in place of Y[mu], and with form.mirror both, as reverse would.
 * With form.goes_back, X has the hops of both sides. codelets/pass.h explains the shapes.
 *
 *     buffer               mode     shape                                       precision
 *     op.links[reach]      R        [sites][4][3][3] or [sites][8][rows][rows]  stored
 *     op.site              R        as in diagonal.c
 *     left, right.tile     R        [sites][rows][N or 2N]                      stored
 *     right.face[FORWARD]  R        the same for the sites beyond four faces    stored
 *     site_sum             W        [aggregates][parts][2N][2N], or none        arithmetic
 *     links                W or RW  [aggregates][8][2N][2N]                     arithmetic
 *
 * It runs the kernels of vuv, cpu/vuv.c and cuda/vuv.cu, which then compute UV as they go. On a GPU
 * Wilson types below double precision have a faster one, cuda/wilson_fused.cuh. */
#include "codelets/fused.h"

#include "codelets/submit.h"

static double fused_flops(const struct pass *pass, int t)
{
    const unsigned hops = pass->form.hops;
    return pass_site_flops(pass, t) + pass_uv_flops(pass, hops, t) + pass_vuv_flops(pass, hops, t);
}

static void submit_fused(const struct pass *pass, struct overlap overlap, double share, int t)
{
    struct contract_args args = pass_arguments(pass, pass->form.hops, t);
    args.overlap = overlap;
    struct task task = TASK(pass->left->rt, STAGE_FUSED, dirac_precision(pass->op), args);
    pass_read_links(&task, &args, pass, t);
    task_read(&task, &args.op.site, args.form.site_weight != 0 ? &pass->op->site : NULL, t);
    task_read(&task, &args.left, pass->left, t);
    task_read_halo(&task, &args.right, pass->right, faces_read(overlap), t);
    pass_bind_results(&task, &args, pass,
                      args.form.side == FORWARD && !overlap.exterior && !args.form.add_to_links, t);
    task.role = role_with(pass->right, overlap, t);
    task.bytes *= share;
    task_submit(&task, share * fused_flops(pass, t));
}

/* About the share of the work that lies in the links through some faces. */
static double exterior_share(const struct pass *pass, unsigned faces, int t)
{
    const double of_links = pass->site_sum ? 0.5 : 1;
    double share = 0;
    for (int mu = 0; mu < AXES; mu++)
        if (faces >> face_number(FORWARD, mu) & 1)
            share += of_links / field_box(pass->left, t).extent.x[mu];
    return fmin(share, 0.5);
}

void insert_fused(const struct pass *pass, int t)
{
    const unsigned late = remote_faces(pass->right, t);
    const double exterior = exterior_share(pass, late, t);
    if (late && (1 - exterior) * fused_flops(pass, t) > pass->left->rt->overlap_flops) {
        submit_fused(pass, (struct overlap){late, .exterior = false}, 1 - exterior, t);
        submit_fused(pass, (struct overlap){late, .exterior = true}, exterior, t);
    } else {
        submit_fused(pass, (struct overlap){0}, 1, t);
    }
}
