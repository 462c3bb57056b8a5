#include "codelets/coarsen.h"

int site_sum_parts(const struct transfer *p)
{
    /* An entry of V is dearer where it meets whole coarse matrices. */
    const double work_per_part = 120e3;
    const double work =
        2.0 * (double)transfer_components(p) * p->vectors * max_int(p->half_rows, 6);
    return (int)fmin(ceil(work / work_per_part), MAX_SITE_PARTS);
}

static struct contract_args arguments_of(const struct pass *pass, unsigned hops, int t)
{
    struct contract_args args = {.op = dirac_on_tile(pass->op, t),
                                 .tile = transfer_on_tile(pass->transfer, t),
                                 .form = pass->form,
                                 .site_parts = pass->site_sum->shape.parts};
    args.form.hops = hops;
    return args;
}

static void read_links(struct task *task, struct contract_args *args, const struct pass *pass,
                       int t)
{
    for (int reach = 0; reach < REACHES; reach++)
        if (args->form.hops >> (AXES * reach) & ALL_AXES)
            task_read(task, &args->op.links[reach].tile, &pass->op->links[reach], t);
}

static void bind_results(struct task *task, struct contract_args *args, const struct pass *pass,
                         bool links_are_new, int t)
{
    if (!args->overlap.rim)
        task_bind(task, &args->site_sum, field_tile(pass->site_sum, t),
                  args->form.add_to_site ? STARPU_RW : STARPU_W);
    if (args->form.hops)
        task_bind(task, &args->links, field_tile(pass->links, t),
                  links_are_new ? STARPU_W : STARPU_RW);
}

/* Of multiplying the right vectors by the hops' links. */
static double uv_flops(const struct pass *pass, unsigned hops, int t)
{
    const struct dirac *op = pass->op;
    const double per_hop = dirac_hop_flops(op) * (op->family == WILSON_FAMILY ? 2 : 1);
    return __builtin_popcount(hops) * per_hop * pass->right->field.shape.columns *
           (double)field_sites(pass->left, t);
}

static double site_flops(const struct pass *pass, int t)
{
    return pass->form.site_weight == 0 ? 0
                                       : dirac_site_flops(pass->op) * pass->transfer->vectors *
                                             (double)field_sites(pass->left, t);
}

/* Of the products with the left vectors: one on each site, and one more on the hops' faces. */
static double contraction_flops(const struct pass *pass, unsigned hops, int t)
{
    double products = 1;
    for (int mu = 0; mu < AXES; mu++)
        if (hops >> mu & (1 | 1 << AXES))
            products +=
                (hops >> (AXES + mu) & 1 ? (double)LONG_REACH : 1.0) / pass->transfer->block.x[mu];
    return products * 8 * shape_entries(pass->left->shape) * 2 * pass->transfer->vectors *
           (double)field_sites(pass->left, t);
}

static double fused_flops(const struct pass *pass, int t)
{
    const unsigned hops = pass->form.hops;
    return site_flops(pass, t) + uv_flops(pass, hops, t) + contraction_flops(pass, hops, t);
}

static void submit_fused(const struct pass *pass, struct overlap overlap, double share, int t)
{
    struct contract_args args = arguments_of(pass, pass->form.hops, t);
    args.overlap = overlap;
    struct task task = TASK(pass->left->rt, STAGE_FUSED, dirac_precision(pass->op), args);
    read_links(&task, &args, pass, t);
    task_read(&task, &args.op.site, args.form.site_weight != 0 ? &pass->op->site : NULL, t);
    task_read(&task, &args.left, pass->left, t);
    task_read_halo(&task, &args.right, pass->right, faces_read(overlap), t);
    bind_results(&task, &args, pass, args.form.side == FORWARD && !overlap.rim, t);
    task.bytes *= share;
    task_submit(&task, share * fused_flops(pass, t));
}

/* About the share of the work that lies in the links through some faces. */
static double rim_share(const struct pass *pass, unsigned faces, int t)
{
    double share = 0;
    for (int mu = 0; mu < AXES; mu++)
        if (faces >> face_number(FORWARD, mu) & 1)
            share += 0.5 / field_box(pass->left, t).extent.x[mu];
    return fmin(share, 0.5);
}

void insert_fused(const struct pass *pass, int t)
{
    const unsigned late = remote_faces(pass->right, t);
    const double rim = rim_share(pass, late, t);
    if (late && (1 - rim) * fused_flops(pass, t) > pass->left->rt->overlap_flops) {
        submit_fused(pass, (struct overlap){late, .rim = false}, 1 - rim, t);
        submit_fused(pass, (struct overlap){late, .rim = true}, rim, t);
    } else {
        submit_fused(pass, (struct overlap){0}, 1, t);
    }
}

void insert_diagonal(const struct pass *pass, int t)
{
    struct contract_args args = arguments_of(pass, 0, t);
    struct task task = TASK(pass->left->rt, STAGE_DIAGONAL, dirac_precision(pass->op), args);
    task_read(&task, &args.op.site, &pass->op->site, t);
    task_read(&task, &args.left, pass->left, t);
    task_read(&task, &args.right.tile, &pass->right->field, t);
    bind_results(&task, &args, pass, false, t);
    task_submit(&task, site_flops(pass, t) + contraction_flops(pass, 0, t));
}

void insert_uv(const struct pass *pass, int hop, const struct field *uv, int t)
{
    struct contract_args args = arguments_of(pass, 1U << hop, t);
    struct task task = TASK(pass->left->rt, STAGE_UV, dirac_precision(pass->op), args);
    read_links(&task, &args, pass, t);
    task_read_halo(&task, &args.right, pass->right, 1U << face_number(FORWARD, hop % AXES), t);
    task_write(&task, &args.uv, uv, t);
    task_submit(&task, uv_flops(pass, 1U << hop, t));
}

void insert_vuv(const struct pass *pass, int hop, const struct field *uv, int t)
{
    struct contract_args args = arguments_of(pass, 1U << hop, t);
    args.form.add_to_site = hop > 0 || pass->form.site_weight != 0;
    args.form.add_to_links = hop >= AXES;
    args.form.site_weight = 0;
    struct task task = TASK(pass->left->rt, STAGE_VUV, dirac_precision(pass->op), args);
    task_read(&task, &args.left, pass->left, t);
    task_read(&task, &args.uv, uv, t);
    bind_results(&task, &args, pass, hop == 0 && args.form.side == FORWARD, t);
    task_submit(&task, contraction_flops(pass, 1U << hop, t));
}

void insert_reverse(const struct field *links, int t)
{
    struct reverse_args args = {.sites = field_sites(links, t), .vectors = links->shape.rows / 2};
    struct task task = TASK(links->rt, STAGE_REVERSE, links->precision, args);
    task_update(&task, &args.links, links, t);
    task.bytes /= 2;
    task_submit(&task, 0);
}

void insert_reduce(const struct field *forward, const struct field *backward, struct joining how,
                   const struct field *out, int t)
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
