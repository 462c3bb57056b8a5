/* Random problems against the reference: operator, options, extents, aggregates, N, process grid
 * and tiling all come from a seed. STARMG_TEST_CASES sets how many are drawn, and STARMG_TEST_SEED
 * the seed of the first, so a failure is repeated with its seed, one case and
 * STARMG_TEST_THOROUGH=1. */
#include "support/suite.h"

enum { MAX_SITES = 800, MAX_TILES = 24, MAX_VECTORS = 40, USUAL_VECTORS = 9 };

struct shape {
    ref_coords dims;
    ref_coords block;
};

static uint64_t state;

static int between(int low, int high)
{
    return low + (int)(ref_uniform(&state) * (high - low + 1));
}

static double around(double centre, double radius)
{
    return centre + radius * (2 * ref_uniform(&state) - 1);
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Half the draws for long links are aggregates that keep all of them. */
static struct shape draw_shape(starmg_operator_type type, starmg_coarsening coarsening)
{
    int shortest = has_long_links(type) && between(0, 1) ? 3 : 1;
    struct shape shape;
    do {
        for (int axis = 0; axis < 4; axis++)
            do {
                shape.block.at[axis] = between(shortest, 4);
                shape.dims.at[axis] = shape.block.at[axis] * between(1, 3);
            } while ((is_staggered(type) && shape.dims.at[axis] % 2) ||
                     (coarsening == STARMG_COARSEN_KD && shape.block.at[axis] % 2));
    } while (ref_volume(shape.dims) > MAX_SITES ||
             (is_staggered(type) && ref_volume(shape.block) == 1));
    return shape;
}

static ref_coords draw_tile(ref_coords dims)
{
    ref_coords tile, tiles;
    do {
        for (int axis = 0; axis < 4; axis++) {
            tile.at[axis] = between(1, dims.at[axis]);
            tiles.at[axis] = (dims.at[axis] + tile.at[axis] - 1) / tile.at[axis];
        }
    } while (ref_volume(tiles) > MAX_TILES);
    return tile;
}

static int draw_vectors(const starmg_operator_info *info, ref_coords block)
{
    int sites = (int)ref_volume(block);
    int per_chirality =
        info->spins == 1 ? sites / 2 * info->colours : sites * info->spins / 2 * info->colours;
    return between(1, smaller(per_chirality, between(0, 5) ? USUAL_VECTORS : MAX_VECTORS));
}

static struct model draw_coarse_model(starmg_precision precision, ref_coords dims)
{
    int colours = between(1, 6);
    struct model model = random_coarse_model(precision, dims, colours, state);
    if (between(0, 1))
        make_symmetric(&model, around(0, 0.3));
    model.options.mu = around(0, 1);
    return model;
}

static struct model draw_fine_model(starmg_operator_type type, starmg_precision precision,
                                    ref_coords dims)
{
    struct model model = random_model(type, precision, dims, state);
    if (has_long_links(type) && between(0, 2) == 0)
        use_thin_links(&model, model.fat_links);
    for (int axis = 0; model.gauge.values && axis < 4; axis++)
        model.options.boundary[axis] = around(0, 3);
    if (!is_staggered(type))
        model.options.anisotropy = around(1, 0.4);
    if (has_clover(type))
        model.options.inverse_on_the_fly = between(0, 1);
    if (is_twisted(type))
        model.options.mu = around(0, 1);
    return model;
}

static void open_random_context(ref_coords dims)
{
    const char *tile = test_extents(draw_tile(dims));
    ref_coords grid = test_grid(between(0, test_grid_count() - 1));
    test_label("tiles %s, grid %s", tile, test_extents(grid));
    test_setenv("STARMG_TILE", tile);
    test_open_context(MPI_COMM_WORLD, grid);
}

START_TEST(random_problem)
{
    int seed = test_setting("STARMG_TEST_SEED", 1000000 * test_ranks()) + _i;
    state = seed;
    starmg_operator_type type = between(0, OPERATOR_TYPES - 1);
    starmg_precision precision = between(0, PRECISIONS - 1);
    starmg_coarsen_options options = plain_or_preconditioned(type, between(0, 1));
    struct shape shape = draw_shape(type, options.coarsening);
    struct model model = type == STARMG_COARSE ? draw_coarse_model(precision, shape.dims)
                                               : draw_fine_model(type, precision, shape.dims);
    options.allow_truncation = has_long_links(type);
    options.mu_factor = model.options.mu != 0 ? between(0, 2) : 0;
    test_label("seed %d", seed);
    label_coarsening(&model, options.coarsening);
    test_label("%s by %s", test_extents(shape.dims), test_extents(shape.block));

    open_random_context(shape.dims);
    struct level fine = create_level(&model);
    int vectors = draw_vectors(&fine.info, shape.block);
    test_label("N = %d", vectors);
    assert_applies(&fine, 0, 1);
    struct level coarse =
        assert_coarsens(&fine, random_transfer(fine.op, shape.block, vectors), options);
    assert_applies(&coarse, STARMG_FORM_DAGGER, 2);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(random_problem, test_setting("STARMG_TEST_CASES", 100), 7),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
