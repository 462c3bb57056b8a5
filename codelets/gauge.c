#include "codelets/gauge.h"

#include "codelets/submit.h"

/* Work is counted in products of 3 x 3 matrices. */
static double flops(const struct field *field, int t, double products_per_site)
{
    return 198 * products_per_site * (double)field_sites(field, t);
}

void insert_start(const struct field *links, bool hot, uint64_t seed, int t)
{
    struct start_args args = {
        .box = field_box(links, t), .dims = links->layout.dims, .hot = hot, .seed = seed};
    struct task task = TASK(links->rt, STAGE_START, DOUBLE, args);
    task_write(&task, &args.out, links, t);
    task_submit(&task, flops(links, t, hot ? 5 * AXES : 0));
}

void insert_heatbath(struct heatbath_args update, const struct field *padded,
                     const struct field *links, int t)
{
    update.box = field_box(links, t);
    update.dims = links->layout.dims;
    struct task task = TASK(links->rt, STAGE_HEATBATH, DOUBLE, update);
    task_read_padded(&task, &update.around, padded, t);
    task_update(&task, &update.links, links, t);
    task_submit(&task, flops(links, t, 20.0 / update.colours));
}

void insert_plaquette(const struct field *padded, starpu_data_handle_t sums, int t)
{
    struct plaquette_args args = {.box = field_box(padded, t)};
    struct task task = TASK(padded->rt, STAGE_PLAQUETTE, DOUBLE, args);
    task_read_padded(&task, &args.around, padded, t);
    task_bind(&task, &args.sums, sums, STARPU_RW);
    task_submit(&task, flops(padded, t, 6 * 3));
}

void insert_survey(const struct field *links, starpu_data_handle_t sums, int t)
{
    struct survey_args args = {.box = field_box(links, t), .dims = links->layout.dims};
    struct task task = TASK(links->rt, STAGE_SURVEY, DOUBLE, args);
    task_read(&task, &args.links, links, t);
    task_bind(&task, &args.sums, sums, STARPU_RW);
    task_submit(&task, flops(links, t, 3));
}

void insert_smear(const struct field *padded, struct path_weights weights, const struct field *fat,
                  const struct field *naik, int t)
{
    struct smear_args args = {.extent = field_box(padded, t).extent, .weights = weights};
    struct task task = TASK(padded->rt, STAGE_SMEAR, DOUBLE, args);
    task_read_padded(&task, &args.around, padded, t);
    task_write(&task, &args.fat, fat, t);
    task_write(&task, &args.naik, naik, t);
    task_submit(&task, flops(padded, t, AXES * 2 * 6 * (2 + 4 * 3)));
}

void insert_unitarise(const struct field *links, const struct tally *faults, int t)
{
    struct unitarise_args args = {.box = field_box(links, t)};
    struct task task = TASK(links->rt, STAGE_UNITARISE, DOUBLE, args);
    task_update(&task, &args.links, links, t);
    task_log_faults(&task, &args.faults, faults, t);
    task_submit(&task, flops(links, t, AXES * 12));
}

void insert_phases(const struct field *in, struct link_factors factors, int reach,
                   const struct field *out, int t)
{
    struct phases_args args = {
        .box = field_box(in, t), .dims = in->layout.dims, .reach = reach, .factors = factors};
    struct task task = TASK(in->rt, STAGE_PHASES, DOUBLE, args);
    task_read(&task, &args.in, in, t);
    task_write(&task, &args.out, out, t);
    task_submit(&task, flops(in, t, 2));
}

void insert_clover(const struct field *padded, double space_weight, double time_weight,
                   const struct final_links *beyond, const struct field *packed, int t)
{
    const struct box box = field_box(padded, t);
    struct clover_args args = {.extent = box.extent,
                               .space_weight = space_weight,
                               .time_weight = time_weight,
                               .beyond = *beyond,
                               .last_time = padded->layout.dims.x[3] - 1 - box.origin.x[3]};
    struct task task = TASK(padded->rt, STAGE_CLOVER, DOUBLE, args);
    task_read_padded(&task, &args.around, padded, t);
    task_write(&task, &args.out, packed, t);
    task_submit(&task, flops(padded, t, 6 * 4 * 3));
}

void insert_hermitian(const struct field *blocks, double tolerance, const struct field *packed,
                      const struct tally *faults, int t)
{
    struct hermitian_args args = {.box = field_box(blocks, t), .tolerance = tolerance};
    struct task task = TASK(blocks->rt, STAGE_HERMITIAN, DOUBLE, args);
    task_read(&task, &args.in, blocks, t);
    task_write(&task, &args.out, packed, t);
    task_log_faults(&task, &args.faults, faults, t);
    task_submit(&task, flops(blocks, t, 4));
}

void insert_boundary(struct boundary_terms terms, bool starts_from_one, const struct field *packed,
                     int t)
{
    struct boundary_args args = {
        .starts_from_one = starts_from_one, .box = field_box(packed, t), .terms = terms};
    struct task task = TASK(packed->rt, STAGE_BOUNDARY, DOUBLE, args);
    task_bind_tile(&task, &args.packed, packed, t, starts_from_one ? STARPU_W : STARPU_RW);
    task_submit(&task, 0);
}

void insert_reweigh(const struct field *in, double ratio, const struct field *out, int t)
{
    struct reweigh_args args = {.sites = field_sites(in, t), .ratio = ratio};
    struct task task = TASK(in->rt, STAGE_REWEIGH, DOUBLE, args);
    task_read(&task, &args.in, in, t);
    task_write(&task, &args.out, out, t);
    task_submit(&task, flops(in, t, 1));
}
