/* The library's calls with their statuses asserted, taking and returning whole host fields. */
#include "level.h"

#include "compare.h"
#include "context.h"
#include "fields.h"
#include "harness.h"
#include "tests/reference/operators.h"

#include <string.h>

const char *graph_name(starmg_graph graph)
{
    return graph == STARMG_GRAPH_FUSED ? "fused" : "staged";
}

const char *coarsening_name(starmg_coarsening coarsening)
{
    static const char *const names[] = {"plain", "even-odd", "KD"};
    return names[coarsening];
}

starmg_coarsening preconditioned_coarsening(starmg_operator_type type)
{
    return is_staggered(type) ? STARMG_COARSEN_KD : STARMG_COARSEN_EVEN_ODD;
}

starmg_coarsen_options coarsen_options(starmg_coarsening coarsening, starmg_graph graph)
{
    return (starmg_coarsen_options){
        .size = sizeof(starmg_coarsen_options), .coarsening = coarsening, .graph = graph};
}

starmg_coarsen_options plain_or_preconditioned(starmg_operator_type type, bool preconditioned)
{
    return coarsen_options(preconditioned ? preconditioned_coarsening(type) : STARMG_COARSEN_PLAIN,
                           STARMG_GRAPH_FUSED);
}

void label_coarsening(const struct model *model, starmg_coarsening coarsening)
{
    test_label("%s, %s, %s", type_name(model->options.type),
               precision_name(model->options.precision), coarsening_name(coarsening));
}

static const starmg_field *upload_if_present(ref_field values, starmg_field_kind kind)
{
    return values.values ? upload(values, kind, 2, STARMG_DOUBLE) : NULL;
}

starmg_operator_options uploaded_options(const struct model *model)
{
    starmg_operator_options options = model->options;
    options.gauge = upload_if_present(model->gauge, STARMG_FIELD_LINKS);
    options.clover = upload_if_present(model->clover, STARMG_FIELD_CLOVER);
    options.fat_links = upload_if_present(model->fat_links, STARMG_FIELD_LINKS);
    options.long_links = upload_if_present(model->long_links, STARMG_FIELD_LINKS);
    options.x = upload_if_present(model->x, STARMG_FIELD_COARSE_SITE);
    options.y = upload_if_present(model->y, STARMG_FIELD_COARSE_LINKS);
    return options;
}

starmg_operator *create_operator(const struct model *model)
{
    starmg_operator_options options = uploaded_options(model);
    starmg_operator *op = NULL;
    ASSERT_OK(starmg_operator_create(test_context(), &options, &op));
    return op;
}

starmg_operator_info operator_info(const starmg_operator *op)
{
    starmg_operator_info info = {.size = sizeof info};
    ASSERT_OK(starmg_operator_describe(op, &info));
    return info;
}

ref_field operator_part(starmg_operator *op, starmg_operator_part part)
{
    const starmg_field *field = NULL;
    ASSERT_OK(starmg_operator_field(op, part, &field));
    return download(field);
}

ref_coarse stored_coarse(starmg_operator *coarse)
{
    ref_field x = operator_part(coarse, STARMG_PART_X);
    return (ref_coarse){x, operator_part(coarse, STARMG_PART_LINKS)};
}

static struct level coarse_level(starmg_operator *coarse)
{
    struct level level = {.op = coarse, .info = operator_info(coarse)};
    ref_coarse stored = stored_coarse(coarse);
    level.twin = ref_coarse_operator(stored.x, stored.y, level.info.kappa);
    return level;
}

static struct hopping stored_hopping(starmg_operator *op, starmg_operator_type type)
{
    struct hopping hopping = {.links = operator_part(op, STARMG_PART_LINKS)};
    if (has_long_links(type))
        hopping.long_links = operator_part(op, STARMG_PART_LONG_LINKS);
    return hopping;
}

struct level create_level(const struct model *model)
{
    starmg_operator *op = create_operator(model);
    starmg_operator_info info = operator_info(op);
    bool fixed_point = info.precision == STARMG_HALF || info.precision == STARMG_QUARTER;
    if (fixed_point && info.type == STARMG_COARSE)
        return coarse_level(op);
    struct hopping hopping = fixed_point ? stored_hopping(op, info.type) : model_hopping(model);
    return (struct level){op, info, model_stencil(model, hopping)};
}

ref_coords usual_dims(starmg_operator_type type)
{
    return has_long_links(type) ? XYZT(8, 4, 4, 12) : XYZT(6, 4, 2, 8);
}

ref_coords usual_block(starmg_operator_type type)
{
    return has_long_links(type) ? XYZT(4, 4, 4, 4) : XYZT(2, 2, 2, 4);
}

struct model usual_model(starmg_operator_type type, starmg_precision precision)
{
    return random_model(type, precision, usual_dims(type), 1);
}

ref_field apply_operator(starmg_operator *op, unsigned form, ref_field in)
{
    starmg_operator_info info = operator_info(op);
    starmg_field *from = upload_spinors(in, info.spins, info.precision);
    starmg_field *to = stale_field(spec_of(from));
    ASSERT_OK(starmg_operator_apply(op, form, from, to));
    return download(to);
}

ref_field random_spinors(const starmg_operator *op, int count, uint64_t seed)
{
    starmg_operator_info info = operator_info(op);
    return ref_random(ref_coords_from(info.dims), info.spins * info.colours, count, seed);
}

starmg_field *random_spinor_field(const starmg_operator *op, int count, uint64_t seed)
{
    starmg_operator_info info = operator_info(op);
    return upload_spinors(random_spinors(op, count, seed), info.spins, info.precision);
}

starmg_field *upload_vectors(const starmg_operator *op, ref_field vectors)
{
    return upload(vectors, STARMG_FIELD_VECTORS, operator_info(op).spins, STARMG_DOUBLE);
}

starmg_transfer_options transfer_options(ref_coords block, int vectors)
{
    starmg_transfer_options options = {.size = sizeof options, .vectors = vectors};
    memcpy(options.block, block.at, sizeof options.block);
    return options;
}

starmg_transfer *empty_transfer(const starmg_operator *op, ref_coords block, int vectors)
{
    starmg_transfer_options options = transfer_options(block, vectors);
    starmg_transfer *transfer = NULL;
    ASSERT_OK(starmg_transfer_create(op, &options, &transfer));
    return transfer;
}

starmg_transfer *create_transfer(const starmg_operator *op, ref_coords block, ref_field vectors)
{
    starmg_transfer *transfer = empty_transfer(op, block, vectors.columns);
    ASSERT_OK(starmg_transfer_set_vectors(transfer, upload_vectors(op, vectors)));
    return transfer;
}

starmg_transfer *random_transfer(const starmg_operator *op, ref_coords block, int vectors)
{
    return create_transfer(op, block, random_spinors(op, vectors, 1000 + vectors));
}

static const starmg_field *lent_vectors(starmg_transfer *transfer)
{
    const starmg_field *vectors = NULL;
    ASSERT_OK(starmg_transfer_vectors(transfer, &vectors));
    return vectors;
}

ref_field stored_vectors(starmg_transfer *transfer)
{
    return download(lent_vectors(transfer));
}

ref_transfer stored_transfer(starmg_transfer *transfer)
{
    starmg_transfer_info info = {.size = sizeof info};
    ASSERT_OK(starmg_transfer_describe(transfer, &info));
    const starmg_field *vectors = lent_vectors(transfer);
    return ref_split_by_chirality(download(vectors), spec_of(vectors).spins,
                                  ref_coords_from(info.block));
}

starmg_operator *coarsen(starmg_operator *op, starmg_transfer *transfer,
                         starmg_coarsen_options options)
{
    starmg_operator *coarse = NULL;
    ASSERT_OK(starmg_operator_coarsen(op, transfer, &options, &coarse));
    return coarse;
}

void assert_applies(const struct level *level, unsigned form, int count)
{
    size_t mark = ref_mark();
    starmg_field *in = random_spinor_field(level->op, count, form);
    starmg_field *out = stale_field(spec_of(in));
    ASSERT_OK(starmg_operator_apply(level->op, form, in, out));
    assert_close(test_format("form %u", form), download(out),
                 expected_applied(&level->twin, form, download(in)), level->info.precision);
    ref_release(mark);
}

void assert_galerkin(starmg_operator *op, starmg_transfer *transfer, starmg_operator *coarse)
{
    double error = -1;
    ASSERT_OK(starmg_operator_check_galerkin(op, transfer, coarse, 1, &error));
    ck_assert_double_ge(error, 0);
    ck_assert_double_le(error, 10 * precision_tolerance(operator_info(op).precision));
}

void assert_coarse_close(const char *what, ref_coarse actual, ref_coarse expected,
                         starmg_precision precision)
{
    assert_close(test_format("X, %s", what), actual.x, expected.x, precision);
    assert_close(test_format("Y, %s", what), actual.y, expected.y, precision);
}

void assert_coarse_same_bits(const char *what, ref_coarse actual, ref_coarse expected)
{
    assert_same_bits(test_format("X, %s", what), actual.x, expected.x);
    assert_same_bits(test_format("Y, %s", what), actual.y, expected.y);
}

struct level assert_coarsens(const struct level *fine, starmg_transfer *transfer,
                             starmg_coarsen_options options)
{
    ref_coarse expected =
        expected_coarse(&fine->twin, fine->info.mu, stored_transfer(transfer), &options);
    starmg_operator *coarse[GRAPHS];
    for (int graph = 0; graph < GRAPHS; graph++) {
        starmg_coarsen_options with_graph = options;
        with_graph.graph = graph;
        coarse[graph] = coarsen(fine->op, transfer, with_graph);
        assert_coarse_close(graph_name(graph), stored_coarse(coarse[graph]), expected,
                            fine->info.precision);
        assert_galerkin(fine->op, transfer, coarse[graph]);
    }
    return coarse_level(coarse[options.graph]);
}

void assert_context_works(void)
{
    struct model model = random_model(STARMG_CLOVER, STARMG_DOUBLE, XYZT(2, 2, 2, 4), 1);
    struct level fine = create_level(&model);
    assert_coarsens(&fine, random_transfer(fine.op, XYZT(2, 2, 1, 2), 2),
                    plain_or_preconditioned(STARMG_CLOVER, true));
}
