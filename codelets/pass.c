#include "codelets/pass.h"

int site_sum_parts(const struct transfer *p)
{
    /* An entry of V costs more flops on a coarse level, where the links are larger. */
    const double work_per_part = 120e3;
    const double work =
        2.0 * (double)transfer_components(p) * p->vectors * max_int(p->half_rows, 6);
    return (int)fmin(ceil(work / work_per_part), MAX_SITE_PARTS);
}

struct contract_args pass_arguments(const struct pass *pass, unsigned hops, int t)
{
    struct contract_args args = {.op = dirac_on_tile(pass->op, t),
                                 .tile = transfer_on_tile(pass->transfer, t),
                                 .form = pass->form,
                                 .site_parts = pass->site_sum ? pass->site_sum->shape.parts : 0};
    args.form.hops = hops;
    return args;
}

void pass_read_links(struct task *task, struct contract_args *args, const struct pass *pass, int t)
{
    for (int reach = 0; reach < REACHES; reach++)
        if (args->form.hops >> (AXES * reach) & ALL_AXES)
            task_read(task, &args->op.links[reach].tile, &pass->op->links[reach], t);
}

void pass_bind_results(struct task *task, struct contract_args *args, const struct pass *pass,
                       bool links_are_new, int t)
{
    if (pass->site_sum && !args->overlap.exterior)
        task_bind_tile(task, &args->site_sum, pass->site_sum, t,
                       args->form.add_to_site ? STARPU_RW : STARPU_W);
    if (args->form.hops)
        task_bind_tile(task, &args->links, pass->links, t, links_are_new ? STARPU_W : STARPU_RW);
}

double pass_uv_flops(const struct pass *pass, unsigned hops, int t)
{
    const struct dirac *op = pass->op;
    /* UV is not projected, so the link acts on all of a site. */
    const double per_hop = dirac_hop_flops(op) * (dirac_traits(op)->projected_hop_flops ? 2 : 1);
    double hops_on_a_site = 0;
    for (int hop = 0; hop < HOPS; hop++) {
        const double leaving =
            fmin(1, (double)hop_reach(hop) / pass->transfer->block.x[hop % AXES]);
        const int ways_inside = pass->site_sum ? 1 + pass->form.goes_back : 0;
        hops_on_a_site += (hops >> hop & 1) * (leaving + ways_inside * (1 - leaving));
    }
    return hops_on_a_site * per_hop * pass->right->field.shape.columns *
           (double)field_sites(pass->left, t);
}

double pass_site_flops(const struct pass *pass, int t)
{
    return pass->form.site_weight == 0 ? 0
                                       : dirac_site_flops(pass->op) * pass->transfer->vectors *
                                             (double)field_sites(pass->left, t);
}

double pass_vuv_flops(const struct pass *pass, unsigned hops, int t)
{
    double products = pass->site_sum != NULL;
    for (int mu = 0; mu < AXES; mu++)
        if (hops >> mu & (1 | 1 << AXES))
            products +=
                (hops >> (AXES + mu) & 1 ? (double)LONG_REACH : 1.0) / pass->transfer->block.x[mu];
    return products * 8 * shape_entries(pass->left->shape) * 2 * pass->transfer->vectors *
           (double)field_sites(pass->left, t);
}
