#include "calls.h"

#define OPTIONS(of, ...) (&(starmg_##of##_options){sizeof(starmg_##of##_options), __VA_ARGS__})

enum { VECTORS = 2 };

static const ref_coords dims = {{4, 4, 4, 4}}, block = {{2, 2, 2, 2}};

static const starmg_solver_options solver_options = {.size = sizeof solver_options,
                                                     .block = {{2, 2, 2, 2}, {2, 2, 2, 2}},
                                                     .vectors = {VECTORS, VECTORS},
                                                     .setup_iterations = {2, 2},
                                                     .smoothing = {2, 1, 1},
                                                     .krylov = {4, 1, 1}};

struct scene scene_create(bool has_solver)
{
    scratch_begin();
    const struct model model = random_model(STARMG_CLOVER, STARMG_DOUBLE, dims, 1);
    struct scene s = {.context = test_context(),
                      .gauge = upload(model.gauge, STARMG_FIELD_LINKS, 0, STARMG_DOUBLE),
                      .op = create_operator(&model),
                      .gauge_file = scratch_path("U.npy"),
                      .operator_folder = scratch_path("operator"),
                      .solver_folder = scratch_path("solver")};
    s.vectors = random_spinor_field(s.op, VECTORS, 2);
    s.in = random_spinor_field(s.op, 1, 3);
    s.out = new_field(spec_of(s.in));
    s.array = random_spinors(s.op, 1, 4).values;
    s.transfer = create_transfer(s.op, block, download(s.vectors));
    s.coarse = coarsen(s.op, s.transfer, coarsen_options(STARMG_COARSEN_PLAIN, 0));
    ASSERT_OK(starmg_halo_create(s.in, NULL, &s.halo));
    ASSERT_OK(starmg_field_write(s.gauge, s.gauge_file));
    ASSERT_OK(starmg_operator_save(s.coarse, s.operator_folder, NULL));
    if (has_solver) {
        s.solver = create_solver(s.op, solver_options);
        ASSERT_OK(starmg_solver_save(s.solver, s.solver_folder));
    }
    return s;
}

static double norm2_of(const starmg_field *field)
{
    double norm2 = 0;
    if (field)
        ASSERT_OK(starmg_field_norm2(field, &norm2));
    return norm2;
}

double scene_harvest(struct scene *s)
{
    const starmg_field *links = NULL, *coarsest = NULL;
    starmg_solver *solver = s->made.solver ? s->made.solver : s->solver;
    if (s->made.op)
        ASSERT_OK(starmg_operator_field(s->made.op, STARMG_PART_LINKS, &links));
    if (solver)
        ASSERT_OK(starmg_solver_field(solver, 2, STARMG_LEVEL_X, &coarsest));
    const double digest = (1 + norm2_of(s->out)) * (1 + norm2_of(s->made.field)) *
                          (1 + norm2_of(links)) * (1 + norm2_of(coarsest));
    ASSERT_OK(starmg_vector_compute(s->context, STARMG_ZERO, STARMG_OPERANDS(.x = s->out), NULL));
    starmg_field_destroy(s->made.field);
    starmg_operator_destroy(s->made.op);
    starmg_transfer_destroy(s->made.transfer);
    starmg_solver_destroy(s->made.solver);
    starmg_halo_destroy(s->made.halo);
    s->made = (struct made){0};
    return digest;
}

static starmg_status write_field(struct scene *s)
{
    return starmg_field_write(s->in, s->target);
}

static starmg_status save_operator(struct scene *s)
{
    return starmg_operator_save(s->coarse, s->target,
                                OPTIONS(operator_save, .transfer = s->transfer, .inverse = 1));
}

static starmg_status save_solver(struct scene *s)
{
    return starmg_solver_save(s->solver, s->target);
}

static starmg_status read_gauge(struct scene *s)
{
    return starmg_gauge_read(s->context, s->gauge_file, NULL, &s->made.field, NULL);
}

static starmg_status load_operator(struct scene *s)
{
    return starmg_operator_load(s->context, s->operator_folder, NULL, &s->made.op);
}

static starmg_status load_solver(struct scene *s)
{
    return starmg_solver_load(s->op, s->solver_folder, NULL, &s->made.solver);
}

static starmg_status generate(struct scene *s)
{
    return starmg_gauge_generate(s->context, OPTIONS(generate, {2, 2, 2, 4}, .sweeps = 1),
                                 &s->made.field);
}

static starmg_status import_array(struct scene *s)
{
    return starmg_field_import_array(
        s->out,
        &(starmg_array){sizeof(starmg_array), s->array, .even_first = 1, .basis = STARMG_UKQCD});
}

static starmg_status export_field(struct scene *s)
{
    return starmg_field_export(s->in, s->array, STARMG_DOUBLE);
}

static starmg_status create_clover(struct scene *s)
{
    return starmg_operator_create(
        s->context, OPTIONS(operator, STARMG_CLOVER, .gauge = s->gauge, .kappa = 0.1, .csw = 1),
        &s->made.op);
}

static starmg_status create_hisq(struct scene *s)
{
    return starmg_operator_create(
        s->context, OPTIONS(operator, STARMG_HISQ, STARMG_HALF, s->gauge, .mass = 0.1),
        &s->made.op);
}

static starmg_status apply(struct scene *s)
{
    return starmg_operator_apply(s->op, STARMG_FORM_SCHUR_EVEN, s->in, s->out);
}

static starmg_status new_transfer(struct scene *s)
{
    return starmg_transfer_create(s->op, OPTIONS(transfer, {2, 2, 2, 2}, VECTORS),
                                  &s->made.transfer);
}

static starmg_status set_vectors(struct scene *s)
{
    return starmg_transfer_set_vectors(s->transfer, s->vectors);
}

static starmg_status coarsen_fused(struct scene *s)
{
    return starmg_operator_coarsen(
        s->op, s->transfer, OPTIONS(coarsen, .coarsening = STARMG_COARSEN_EVEN_ODD), &s->made.op);
}

static starmg_status coarsen_staged(struct scene *s)
{
    return starmg_operator_coarsen(s->op, s->transfer,
                                   OPTIONS(coarsen, .graph = STARMG_GRAPH_STAGED), &s->made.op);
}

static starmg_status check_galerkin(struct scene *s)
{
    return starmg_operator_check_galerkin(s->op, s->transfer, s->coarse, 1, &(double){0});
}

static starmg_status reduce(struct scene *s)
{
    return starmg_vector_compute(s->context, STARMG_AXPBY_NORM,
                                 STARMG_OPERANDS(.x = s->in, .y = s->in, .z = s->out, .a.re = 2),
                                 &(starmg_complex_d){0});
}

static starmg_status block_dot(struct scene *s)
{
    return starmg_block_compute(
        s->context, STARMG_BLOCK_DOT_COPY,
        &(starmg_block_operands){sizeof(starmg_block_operands), 1, 1, &s->in, &s->in, &s->out},
        &(starmg_complex_d){0});
}

static starmg_status create_halo(struct scene *s)
{
    return starmg_halo_create(s->in, NULL, &s->made.halo);
}

static starmg_status exchange_halo(struct scene *s)
{
    const starmg_status packed = starmg_halo_pack(s->halo, s->in);
    return packed ? packed : starmg_halo_exchange(s->halo);
}

static starmg_status new_solver(struct scene *s)
{
    return starmg_solver_create(s->op, &solver_options, &s->made.solver);
}

static starmg_status update_solver(struct scene *s)
{
    return starmg_solver_update(s->solver, s->op, STARMG_KEEP_VECTORS);
}

static starmg_status solve(struct scene *s)
{
    return starmg_solver_solve(s->solver, OPTIONS(solve, .tolerance = 1e-2), s->in, s->out, NULL);
}

#define CALL(make, has_solver)                                                                     \
    {                                                                                              \
#make, make, has_solver                                                                    \
    }

const struct call calls[CALLS] = {
    CALL(write_field, false),    CALL(save_operator, false),  CALL(save_solver, true),
    CALL(read_gauge, false),     CALL(load_operator, false),  CALL(load_solver, true),
    CALL(generate, false),       CALL(import_array, false),   CALL(export_field, false),
    CALL(create_clover, false),  CALL(create_hisq, false),    CALL(apply, false),
    CALL(new_transfer, false),   CALL(set_vectors, false),    CALL(coarsen_fused, false),
    CALL(coarsen_staged, false), CALL(check_galerkin, false), CALL(reduce, false),
    CALL(block_dot, false),      CALL(create_halo, false),    CALL(exchange_halo, false),
    CALL(new_solver, false),     CALL(update_solver, true),   CALL(solve, true)};
