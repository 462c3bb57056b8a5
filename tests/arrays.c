/* The arrays of host programs: each one's own operator comes out of the library's. */
#include "support/arrays.h"
#include "support/suite.h"

#include <math.h>

/* ---- Each host, as its own manual would describe it ---- */

struct host {
    const char *name;
    starmg_host id;
    starmg_array layout;
    int signs[4]; /* of its gamma matrices in the hops, against DeGrand-Rossi's */
    int mu_sign;
    bool links_in_parts, indexed, phase_on_every_link;
    int padding, clover_packing;
};

static const struct host hosts[] = {
    {"Chroma",
     STARMG_HOST_CHROMA,
     {.even_first = 1},
     {1, 1, 1, 1},
     1,
     .links_in_parts = true,
     .clover_packing = STARMG_CLOVER_DIAGONALS_FIRST},
    {"MILC", STARMG_HOST_MILC, {.even_first = 1}, {-1, -1, -1, -1}, 1, .padding = 40},
    {"tmLQCD",
     STARMG_HOST_TMLQCD,
     {.order = STARMG_Z_FASTEST, .links = STARMG_LINKS_TXYZ},
     {-1, 1, -1, -1},
     -1,
     .phase_on_every_link = true},
    {"openQCD",
     STARMG_HOST_OPENQCD,
     {.links = STARMG_LINKS_ON_ODD_SITES},
     {-1, 1, -1, -1},
     -1,
     .indexed = true,
     .clover_packing = STARMG_CLOVER_UPPER_ROWS},
    {"Grid", STARMG_HOST_GRID, {0}, {1, 1, 1, 1}, 1, .padding = 0},
    {"QUDA",
     STARMG_HOST_QUDA,
     {.even_first = 1},
     {1, 1, 1, 1},
     1,
     .links_in_parts = true,
     .clover_packing = STARMG_CLOVER_LOWER_COLUMNS},
    {"QUDA in the UKQCD basis",
     STARMG_HOST_QUDA,
     {.even_first = 1, .basis = STARMG_UKQCD},
     {1, -1, 1, 1},
     1,
     .links_in_parts = true}};

static const double kappa = 0.12, mu = 0.07, theta[4] = {0.3, 0, -1.1, M_PI};

/* The UKQCD basis trades gt for g5. */
static ref_field host_gamma(const struct host *host, ref_coords dims, int axis)
{
    const bool traded = host->layout.basis == STARMG_UKQCD && axis >= 3;
    const ref_field gamma =
        (axis == 4) != traded ? ref_gamma5(dims, 12) : ref_gamma(dims, axis == 4 ? 3 : axis);
    return ref_scaled(axis < 4 ? host->signs[axis] : 1, gamma);
}

static ref_stencil host_operator(const struct host *host, ref_field links, ref_field clover)
{
    const ref_coords dims = links.dims;
    const ref_field one = ref_identity(dims, 12);
    ref_stencil m = {.spins = 4, .site = ref_scaled(2 * I * kappa * mu, host_gamma(host, dims, 4))};
    for (int block = 0; block < 2; block++)
        ref_add_submatrix(m.site, 6 * block, 6 * block, 1,
                          clover.values ? ref_layer(clover, block) : ref_identity(dims, 6));
    if (!host->phase_on_every_link)
        links = ref_with_boundary(links, 1, theta);
    for (int axis = 0; axis < 4; axis++) {
        const double angle = host->phase_on_every_link ? theta[axis] / dims.at[axis] : 0;
        const ref_field gamma = host_gamma(host, dims, axis), u = ref_zero(dims, 12, 12);
        for (int spin = 0; spin < 4; spin++)
            ref_add_submatrix(u, 3 * spin, 3 * spin, -kappa * cexp(I * angle),
                              ref_layer(links, axis));
        ref_add_hop(&m, axis, 1, ref_product(ref_sum(one, -1, gamma), u));
        ref_add_hop(&m, axis, -1,
                    ref_product(ref_sum(one, 1, gamma), ref_shifted(ref_adjoint(u), axis, -1)));
    }
    return m;
}

static ref_field host_links(starmg_link_order order, ref_field links)
{
    const int each = order == STARMG_LINKS_ON_ODD_SITES ? 2 : 1;
    const ref_field stored = ref_zero(links.dims, 12 * each, 3);
    for (int k = 0; k < 4 * each; k++) {
        const int axis = order == STARMG_LINKS_XYZT ? k : (k / each + 3) % 4;
        ref_add_layer(stored, k, 1, ref_shifted(ref_layer(links, axis), axis, -(k % each)));
    }
    return stored;
}

static ref_field diagonals_first(ref_field clover)
{
    const ref_field packed = ref_zero(clover.dims, 36, 1);
    for (size_t site = 0; site < ref_volume(clover.dims); site++) {
        double complex *diagonal = ref_entry(packed, site, 0, 0), *lower = diagonal + 6;
        for (int row = 0; row < 12; row++) {
            diagonal[row / 2] += (row % 2 ? I : 1) * creal(*ref_entry(clover, site, row, row % 6));
            for (int column = 0; column < row % 6; column++)
                *lower++ = *ref_entry(clover, site, row, column);
        }
    }
    return packed;
}

static ref_field packed_clover(ref_field clover, int packing)
{
    if (packing == STARMG_CLOVER_WHOLE_BLOCKS)
        return clover;
    if (packing == STARMG_CLOVER_DIAGONALS_FIRST)
        return diagonals_first(clover);
    const ref_field packed = ref_zero(clover.dims, 36, 1);
    double complex *next = packed.values;
    for (size_t block = 0; block < 2 * ref_volume(clover.dims); block++) {
        double complex(*c)[6] = (double complex(*)[6])(clover.values + 36 * block);
        for (int i = 0; i < 6; i += 2)
            *next++ = creal(c[i][i]) + I * creal(c[i + 1][i + 1]);
        for (int i = 0; i < 6; i++)
            for (int j = i + 1; j < 6; j++)
                *next++ = packing == STARMG_CLOVER_UPPER_ROWS ? c[i][j] : c[j][i];
    }
    return packed;
}

static ref_field hermitian_blocks(ref_coords dims)
{
    const ref_field blocks = ref_zero(dims, 12, 6);
    for (int block = 0; block < 2; block++) {
        const ref_field any = ref_random(dims, 6, 6, 5 + block);
        ref_add_layer(blocks, block, 1, ref_sum(any, 1, ref_adjoint(any)));
    }
    return blocks;
}

/* MPI's Cartesian communicators have t fastest. */
static int cartesian_rank(void *user, const int place[4])
{
    const int *grid = user;
    return ((place[0] * grid[1] + place[1]) * grid[2] + place[2]) * grid[3] + place[3];
}

static starmg_status try_cartesian_context(ref_coords grid)
{
    const int *g = grid.at;
    return test_try_context(MPI_COMM_WORLD,
                            (starmg_context_options){.ranks = {g[0], g[1], g[2], g[3]},
                                                     .rank_at = cartesian_rank,
                                                     .rank_user = grid.at});
}

static struct storage storage_of(const struct host *host, starmg_memory_kind memory)
{
    struct storage storage = {.shuffled = host->indexed, .padding = host->padding};
    storage.array = (starmg_array){.size = sizeof storage.array, .memory = memory};
    ck_assert_int_eq(starmg_array_follow(host->id, &storage.array), STARMG_SUCCESS);
    ck_assert(storage.array.order == host->layout.order &&
              storage.array.links == host->layout.links &&
              storage.array.even_first == host->layout.even_first);
    storage.array.basis = host->layout.basis;
    if (host->id != STARMG_HOST_CHROMA)
        storage.array.clover_triangles = host->clover_packing;
    return storage;
}

/* Imports the values, which then come back as they were. */
static starmg_field *round_trip(struct storage storage, ref_field values, starmg_field_spec spec)
{
    starmg_field *field = stale_field(spec);
    ASSERT_OK(import_from(storage, values, field));
    const starmg_precision lower =
        spec.precision > storage.array.precision ? spec.precision : storage.array.precision;
    assert_exports(storage, field, values, precision_tolerance(lower));
    return field;
}

START_TEST(the_hosts_own_operator)
{
    int number = _i;
    const struct host *host = &hosts[next_choice(&number, COUNT(hosts))];
    const starmg_precision precision = next_choice(&number, 2);
    struct storage storage = storage_of(host, number);
    storage.array.precision = precision;
    test_label("%s, %s, on the %s", host->name, precision_name(precision), number ? "GPU" : "host");
    if (number)
        require_gpu();
    ASSERT_OK(try_cartesian_context(test_grid(_i)));

    const ref_coords dims = XYZT(6, 4, 2, 6);
    const ref_field links = random_links(dims, 1), psi = ref_random(dims, 12, 1, 2);
    const ref_field clover = host->layout.basis ? (ref_field){0} : hermitian_blocks(dims);
    struct storage link_storage = storage;
    link_storage.in_parts = host->links_in_parts;
    starmg_operator_options options = {
        .size = sizeof options,
        .type = clover.values ? STARMG_TWISTED_CLOVER : STARMG_TWISTED_MASS,
        .gauge = round_trip(link_storage, host_links(host->layout.links, links),
                            spec_like(links, STARMG_FIELD_LINKS, 0, STARMG_DOUBLE)),
        .boundary = {theta[0], theta[1], theta[2], theta[3]},
        .spread_boundary = host->phase_on_every_link,
        .kappa = kappa,
        .mu = host->mu_sign * mu};
    if (clover.values)
        options.clover = round_trip(storage, packed_clover(clover, host->clover_packing),
                                    spec_like(clover, STARMG_FIELD_CLOVER, 0, STARMG_DOUBLE));
    starmg_operator *op;
    ASSERT_OK(starmg_operator_create(test_context(), &options, &op));

    const starmg_field_spec spec = spec_like(psi, STARMG_FIELD_SPINOR, 4, STARMG_DOUBLE);
    starmg_field *out = stale_field(spec);
    ASSERT_OK(starmg_operator_apply(op, 0, round_trip(storage, psi, spec), out));
    const ref_stencil m = host_operator(host, links, clover);
    assert_exports(storage, out, ref_apply(&m, psi), precision_tolerance(precision));
}
END_TEST

/* ---- Every combination of the layouts ---- */

static const struct {
    const char *name;
    starmg_field_kind kind;
    int spins, rows, columns;
    starmg_sites sites;
    bool in_parts;
} shapes[] = {{"a staggered spinor", STARMG_FIELD_SPINOR, 1, 3, 1, STARMG_ALL_SITES, false},
              {"even sites", STARMG_FIELD_SPINOR, 4, 12, 1, STARMG_EVEN_SITES, false},
              {"a batch on odd sites", STARMG_FIELD_VECTORS, 4, 12, 3, STARMG_ODD_SITES, true},
              {"a batch in parts", STARMG_FIELD_VECTORS, 4, 12, 5, STARMG_ALL_SITES, true},
              {"an interleaved batch", STARMG_FIELD_VECTORS, 4, 12, 2, STARMG_ALL_SITES, false},
              {"links in parts", STARMG_FIELD_LINKS, 0, 12, 3, STARMG_ALL_SITES, true},
              {"coarse links", STARMG_FIELD_COARSE_LINKS, 2, 48, 6, STARMG_ALL_SITES, false}};
enum { LAYOUTS = 6 };

START_TEST(any_layout)
{
    int number = _i;
    const int shape = next_choice(&number, COUNT(shapes)), layout = next_choice(&number, LAYOUTS);
    const struct storage storage = {.array = {.order = layout % 2,
                                              .even_first = layout / 2 == 1,
                                              .precision = _i % 3 == 0,
                                              .memory = number,
                                              .negated_gammas = 15,
                                              .scale = -0.25},
                                    .in_parts = shapes[shape].in_parts,
                                    .shuffled = layout / 2 == 2,
                                    .padding = _i % 2 * 24};
    test_label("%s, layout %d, on the %s", shapes[shape].name, layout, number ? "GPU" : "host");
    if (number)
        require_gpu();
    test_setenv("STARMG_TILE", _i % 4 ? "2x2x2x1" : "");
    const ref_coords dims = shapes[shape].sites ? XYZT(6, 2, 6, 4) : XYZT(3, 5, 3, 5);
    ref_field values = ref_random(dims, shapes[shape].rows, shapes[shape].columns, _i);
    starmg_field_spec spec = spec_like(values, shapes[shape].kind, shapes[shape].spins, _i % 5 % 3);
    spec.sites = shapes[shape].sites;
    const ref_field stored = download(round_trip(storage, values, spec));

    if (spec.spins == 4)
        values = ref_product(ref_gamma5(dims, 12), values);
    if (spec.sites)
        values = ref_on_parity((int)spec.sites - 1, values);
    assert_close("stored sites", stored, ref_scaled(-0.25, values),
                 spec.precision > storage.array.precision ? spec.precision
                                                          : storage.array.precision);
}
END_TEST

START_TEST(the_hosts_grid_decides_the_boxes)
{
    ref_coords grid = test_grid(_i), dims = XYZT(12, 12, 12, 12), origin, extent, place;
    ASSERT_OK(try_cartesian_context(grid));
    const starmg_field_spec spec = {
        .size = sizeof spec, .dims = {12, 12, 12, 12}, .spins = 1, .colours = 3};
    ASSERT_OK(starmg_field_local_box(new_field(spec), origin.at, extent.at));
    MPI_Comm cartesian;
    MPI_Cart_create(MPI_COMM_WORLD, 4, grid.at, (int[4]){0}, 0, &cartesian);
    MPI_Cart_coords(cartesian, test_rank(), 4, place.at);
    MPI_Comm_free(&cartesian);
    for (int axis = 0; axis < 4; axis++) {
        ck_assert_int_eq(extent.at[axis], dims.at[axis] / grid.at[axis]);
        ck_assert_int_eq(origin.at[axis], place.at[axis] * extent.at[axis]);
    }
}
END_TEST

START_TEST(device_data_stays_on_the_device)
{
    require_gpu();
    if (test_workers().cpu_workers > 0)
        test_skip("CPU workers may take the library's own copy");
    const ref_field psi = ref_random(XYZT(8, 8, 8, 8), 12, 1, 1);
    const starmg_field_spec spec = spec_like(psi, STARMG_FIELD_SPINOR, 4, STARMG_DOUBLE);
    const double bytes = 16.0 * (double)ref_length(psi);
    for (starmg_memory_kind memory = STARMG_MEMORY_HOST; memory <= STARMG_MEMORY_DEVICE; memory++) {
        bus_start();
        round_trip(storage_of(&hosts[COUNT(hosts) - 1], memory), psi, spec);
        const double moved = bus_bytes();
        ck_assert_msg(memory ? moved < bytes / 20 : moved >= 2 * bytes, "%g bytes moved", moved);
    }
}
END_TEST

/* ---- Mistakes ---- */

static int64_t always_zero(void *user, const int x[4])
{
    (void)x;
    return user ? -1 : 0;
}

static void *const no_parts[4];
static double room[4 * 4 * 4 * 4 * 72 + 1];

static const struct {
    starmg_field_kind kind;
    starmg_array array;
    const char *words;
} mistakes[] = {
    {STARMG_FIELD_SPINOR, {.data = NULL}, "`data` must not be NULL"},
    {STARMG_FIELD_SPINOR, {.data = (char *)room + 4}, "not aligned"},
    {STARMG_FIELD_SPINOR, {.data = room, .memory = STARMG_MEMORY_DEVICE}, "STARMG_MEMORY_HOST"},
    {STARMG_FIELD_SPINOR, {.data = room, .precision = STARMG_HALF}, "double or single"},
    {STARMG_FIELD_SPINOR, {.data = room, .stride = 24}, "in bytes"},
    {STARMG_FIELD_SPINOR, {.data = room, .stride = 1 << 30}, "check the pointer"},
    {STARMG_FIELD_SPINOR, {.data = room, .index = always_zero}, "another site's too"},
    {STARMG_FIELD_SPINOR, {.data = room, .index = always_zero, .index_user = room}, "is -1"},
    {STARMG_FIELD_SPINOR, {.data = room, .order = 2}, "order must be"},
    {STARMG_FIELD_SPINOR, {.data = room, .negated_gammas = 16}, "negated_gammas"},
    {STARMG_FIELD_SPINOR, {.data = room, .scale = INFINITY}, "scale must be finite"},
    {STARMG_FIELD_SPINOR, {.parts = no_parts}, "use `data`"},
    {STARMG_FIELD_LINKS, {.parts = no_parts}, "each of `parts`"},
    {STARMG_FIELD_LINKS, {.data = room, .parts = no_parts}, "not both"},
    {STARMG_FIELD_CLOVER, {.data = room, .clover_triangles = 4}, "clover_triangles"},
    {STARMG_FIELD_CLOVER, {.data = room, .basis = STARMG_UKQCD}, "DeGrand-Rossi"}};

START_TEST(a_mistake_on_the_last_rank)
{
    const starmg_field_spec spec = {.size = sizeof spec,
                                    .kind = mistakes[_i].kind,
                                    .dims = {4, 4, 4, 2},
                                    .spins = 4,
                                    .colours = 3};
    test_open_context(MPI_COMM_WORLD, XYZT(test_ranks(), 1, 1, 1));
    starmg_field *field = stale_field(spec);
    const ref_field before = download(field);
    starmg_array array =
        test_rank() == test_ranks() - 1 ? mistakes[_i].array : (starmg_array){.data = room};
    array.size = sizeof array;
    ASSERT_FAILS(starmg_field_import_array(field, &array), STARMG_ERROR_ARGUMENT,
                 mistakes[_i].words);
    ASSERT_FAILS(starmg_field_export_array(field, &array), STARMG_ERROR_ARGUMENT,
                 mistakes[_i].words);
    assert_same_bits("the field", download(field), before);
}
END_TEST

START_TEST(a_device_pointer_for_the_host)
{
    require_gpu();
    starmg_field *field = upload_spinors(ref_random(XYZT(4, 4, 4, 4), 3, 1, 1), 1, STARMG_DOUBLE);
    starmg_array array = {.size = sizeof array, .data = to_device(room, sizeof room)};
    ASSERT_FAILS(starmg_field_import_array(field, &array), STARMG_ERROR_ARGUMENT,
                 "STARMG_MEMORY_DEVICE");
    ASSERT_FAILS(starmg_field_export(field, array.data, STARMG_DOUBLE), STARMG_ERROR_ARGUMENT,
                 "array.h");
    array.memory = STARMG_MEMORY_DEVICE;
    array.stride = 1 << 30;
    ASSERT_FAILS(starmg_field_export_array(field, &array), STARMG_ERROR_ARGUMENT, "run past");
    from_device(room, array.data, sizeof room);
}
END_TEST

START_TEST(a_value_that_is_not_finite)
{
    const ref_field psi = ref_random(XYZT(4, 4, 2, 4), 12, 1, 1);
    starmg_field *field = upload_spinors(psi, 4, STARMG_DOUBLE);
    const ref_field spoilt = ref_copy(psi);
    *ref_entry(spoilt, ref_site(psi.dims, XYZT(3, 2, 1, 3)), 4, 0) = NAN;
    ASSERT_FAILS(import_from(storage_of(&hosts[1], STARMG_MEMORY_HOST), spoilt, field),
                 STARMG_ERROR_DATA, "row 4", "(3, 2, 1, 3)");
    assert_same_bits("the field", download(field), psi);
}
END_TEST

static int always_first(void *user, const int place[4])
{
    (void)place;
    return user ? -1 : 0;
}

START_TEST(a_wrong_map_of_ranks)
{
    starmg_context_options options = {.rank_at = always_first};
    ASSERT_FAILS(test_try_context(MPI_COMM_WORLD, options), STARMG_ERROR_ARGUMENT, "`ranks`");
    options = (starmg_context_options){.ranks = {1, 1, 1, test_ranks()},
                                       .rank_at = always_first,
                                       .rank_user = test_ranks() == 1 ? room : NULL};
    ASSERT_FAILS(test_try_context(MPI_COMM_WORLD, options), STARMG_ERROR_ARGUMENT, "rank_at",
                 "each rank");
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {TEST_CASES(the_hosts_own_operator, 4 * COUNT(hosts)),
                                 TEST_CASES(any_layout, 2 * LAYOUTS * COUNT(shapes)),
                                 TEST_CASES(the_hosts_grid_decides_the_boxes, 10),
                                 TEST_ONE_RANK(device_data_stays_on_the_device, 1),
                                 TEST_CASES(a_mistake_on_the_last_rank, COUNT(mistakes)),
                                 TEST(a_device_pointer_for_the_host),
                                 TEST(a_value_that_is_not_finite),
                                 TEST(a_wrong_map_of_ranks)};
    return test_main(argc, argv, tests, COUNT(tests));
}
