#include "codelets/dirac.h"

#include "codelets/submit.h"

struct dirac_tile dirac_on_tile(const struct dirac *op, int t)
{
    return (struct dirac_tile){.family = op->family,
                               .box = field_box(&op->links[0], t),
                               .half_rows = op->half_rows,
                               .hops = op->hops,
                               .kappa = op->kappa,
                               .scalar = op->scalar,
                               .twist = op->twist,
                               .odd_twist = op->odd_twist,
                               .flavours = dirac_traits(op)->flavours,
                               .epsilon = op->epsilon,
                               .inverse_parts = dirac_inverse_parts(op),
                               .is_divided_in_x = layout_is_divided(&op->links[0].layout, 0)};
}

double dirac_hop_flops(const struct dirac *op)
{
    const int projected = dirac_traits(op)->projected_hop_flops;
    return projected ? projected : 8.0 * dirac_rows(op) * dirac_rows(op);
}

double dirac_site_flops(const struct dirac *op)
{
    const int width = dirac_traits(op)->site_term == DENSE_SITE_TERM
                          ? dirac_rows(op)
                          : op->half_rows / dirac_traits(op)->flavours;
    return dirac_rows(op) * (field_exists(&op->site) ? 8.0 * width : 4);
}

/* What insert_hop is given. */
struct hop_call {
    const struct dirac *op;
    struct hop_terms terms;
    const struct halo *in;
    const struct field *base, *extra, *out;
};

static double hop_flops(const struct hop_call *call, int t)
{
    const struct dirac *op = call->op;
    const struct box box = field_box(&op->links[0], t);
    const int site_terms = (call->terms.site_weight != 0) +
                           (call->terms.inverts && dirac_traits(op)->site_term == CLOVER_SITE_TERM);
    return (2 * !call->terms.stays * __builtin_popcount(op->hops) * dirac_hop_flops(op) +
            site_terms * dirac_site_flops(op)) *
           call->out->shape.columns * (double)held_slots(&box, call->terms.sites);
}

/* A hop on the stencil cannot put zeros on the sites that it leaves out. */
static bool is_on_stencil(const struct hop_call *call)
{
    return field_exists(&call->op->stencil.links) &&
           call->out->precision == dirac_spinor_precision(call->op) &&
           (call->terms.halved || call->terms.sites == ALL_SITES) &&
           dirac_stencil_pays(call->op, call->terms.halved);
}

static void read_operator(struct task *task, struct hop_args *args, const struct dirac *op, int t)
{
    const struct hop_terms terms = args->terms;
    const bool by_yhat = terms.inverts && dirac_traits(op)->site_term == DENSE_SITE_TERM;
    const bool by_inverse = terms.inverts && dirac_traits(op)->site_term == CLOVER_SITE_TERM;
    if (args->on_stencil) {
        task_read(task, &args->op.links[0].tile, terms.stays ? NULL : &op->stencil.links, t);
    } else {
        task_read_halo(task, &args->op.links[0], by_yhat ? &op->yhat_halo : &op->link_halo[0],
                       faces_read(args->overlap), t);
        task_read_halo(task, &args->op.links[1], &op->link_halo[1], faces_read(args->overlap), t);
    }
    if (terms.site_weight != 0)
        task_read(task, &args->op.site, args->on_stencil ? &op->stencil.site : &op->site, t);
    if (by_inverse)
        task_read(task, &args->inverse, args->on_stencil ? &op->stencil.inverse : &op->inverse, t);
}

/* `share` is the fraction of the tile's sites that the task does. */
static void submit_hop(const struct hop_call *call, struct overlap overlap, double share, int t)
{
    const struct dirac *op = call->op;
    struct hop_args args = {.op = dirac_on_tile(op, t),
                            .overlap = overlap,
                            .on_stencil = is_on_stencil(call),
                            .projected_faces = projected_faces(call->in, t) & faces_read(overlap),
                            .columns = call->out->shape.columns,
                            .terms = call->terms};
    struct task task = TASK(call->out->rt, STAGE_HOP, dirac_precision(op), args);
    read_operator(&task, &args, op, t);
    task_read_halo(&task, &args.in, call->in, faces_read(overlap), t);
    task_read(&task, &args.base, call->base, t);
    task_read(&task, &args.extra, call->extra, t);
    task_write(&task, &args.out, call->out, t);
    if (overlap.exterior)
        task_attach(&task, &args.out, field_tile(call->out, t), STARPU_RW);
    task.urgent = overlap.exterior;
    task.role = role_with(call->in, overlap, t);
    task.bytes *= share;
    task_submit(&task, share * hop_flops(call, t));
}

static double interior_share(const struct dirac_tile *tile, unsigned faces)
{
    const struct point extent = interior_of(tile, faces).extent;
    double share = 1;
    for (int mu = 0; mu < AXES; mu++)
        share *= (double)max_int(extent.x[mu], 0) / tile->box.extent.x[mu];
    return share;
}

void insert_hop(const struct dirac *op, struct hop_terms terms, const struct halo *in,
                const struct field *base, const struct field *extra, const struct field *out, int t)
{
    const struct hop_call call = {op, terms, in, base, extra, out};
    const struct dirac_tile tile = dirac_on_tile(op, t);
    const unsigned late = remote_faces(in, t);
    const double interior = interior_share(&tile, late);
    if (late && interior * hop_flops(&call, t) > out->rt->overlap_flops) {
        submit_hop(&call, (struct overlap){late, .exterior = false}, interior, t);
        submit_hop(&call, (struct overlap){late, .exterior = true}, 1 - interior, t);
    } else {
        submit_hop(&call, (struct overlap){0}, 1, t);
    }
}

void insert_clover_inverse(const struct dirac *op, const struct field *out,
                           const struct tally *faults, int t)
{
    struct clover_inverse_args args = {.op = dirac_on_tile(op, t)};
    struct task task = TASK(op->site.rt, STAGE_CLOVER_INVERSE, op->site.precision, args);
    task_read(&task, &args.op.site, &op->site, t);
    task_write(&task, &args.out, out, t);
    task_log_faults(&task, &args.faults, faults, t);
    task_submit(&task, 6000 * (double)field_sites(&op->site, t));
}

void insert_invert(const struct dirac *op, const struct field *out, const struct tally *faults,
                   int t)
{
    const bool cubes = dirac_traits(op)->has_kahler_dirac;
    const int n = out->shape.columns;
    const int64_t problems = field_sites(out, t) / (cubes ? CUBE_SITES : 1);
    struct invert_args args = {.op = dirac_on_tile(op, t)};
    struct task task = TASK(out->rt, STAGE_INVERT, dirac_precision(op), args);
    task_read(&task, &args.op.links[0].tile, cubes ? &op->links[0] : NULL, t);
    task_read(&task, &args.op.site, &op->site, t);
    task_write(&task, &args.out, out, t);
    task_log_faults(&task, &args.faults, faults, t);
    task_use_workspace(&task, &args.workspace, problems, invert_workspace_bytes(n));
    task_submit(&task, 8.0 * n * n * n * (double)problems);
}

void insert_yhat(const struct dirac *op, const struct halo *adjoint, const struct field *out, int t)
{
    struct yhat_args args = {.op = dirac_on_tile(op, t)};
    struct task task = TASK(out->rt, STAGE_YHAT, dirac_precision(op), args);
    task_read(&task, &args.op.links[0].tile, &op->links[0], t);
    task_read(&task, &args.inverse, &op->inverse, t);
    task_read_halo(&task, &args.inverse_adjoint, adjoint, EVERY_FACE, t);
    task_write(&task, &args.out, out, t);
    task_submit(&task,
                2 * AXES * dirac_hop_flops(op) * dirac_rows(op) * (double)field_sites(out, t));
}
