/* Packed and received faces against the sites that they came from, and a host's stencil through
 * them. */
#include "starmg/spinor.h"
#include "support/spinors.h"
#include "support/suite.h"

#include <math.h>
#include <string.h>

static const ref_coords dims = {{6, 4, 12, 10}};

struct face {
    starmg_face_info info;
    ref_field slots; /* a site for each slot */
};

static struct face export_face(const starmg_halo *halo, int axis, starmg_face which)
{
    struct face face = {.info = {.size = sizeof face.info}};
    const starmg_face_info *info = &face.info;
    ASSERT_OK(starmg_halo_describe(halo, axis, which, &face.info));
    face.slots =
        ref_random(XYZT((int)info->slots, 1, 1, 1), info->spins * info->colours, info->slices, 9);
    ASSERT_OK(starmg_halo_export(halo, axis, which, face.slots.values, STARMG_DOUBLE));
    return face;
}

static size_t face_site(const struct face *face, ref_coords lattice, size_t k)
{
    ref_coords position = ref_position(ref_coords_from(face->info.extent), k);
    for (int axis = 0; axis < 4; axis++)
        position.at[axis] += face->info.origin[axis];
    return ref_site(lattice, position);
}

static ref_field twisted(ref_field psi, const starmg_halo_options *o)
{
    ref_field out = ref_copy(psi);
    for (int f = 0; f < psi.columns && o->twist; f++) {
        const bool doublet = o->twist == STARMG_TWIST_DOUBLET;
        const ref_field g5_psi =
            ref_product(ref_gamma5(psi.dims, 12), ref_submatrix(psi, 0, f, 12, 1));
        ref_add_submatrix(out, 0, f, I * (doublet && f ? -o->b : o->b), g5_psi);
        if (doublet)
            ref_add_submatrix(out, 0, f, o->c, ref_submatrix(psi, 0, 1 - f, 12, 1));
    }
    return o->twist ? ref_scaled(o->a, out) : out;
}

static ref_field projected(ref_field psi, int axis, double sign)
{
    const ref_field whole = ref_sum(psi, sign, ref_product(ref_gamma(psi.dims, axis), psi));
    return ref_submatrix(whole, 0, 0, 6, psi.columns);
}

static void assert_face_box(const starmg_field *field, const struct face *face, int axis,
                            starmg_face which, int depth)
{
    int origin[4], extent[4];
    ASSERT_OK(starmg_field_local_box(field, origin, extent));
    const int length = spec_of(field).dims[axis],
              offsets[] = {0, extent[axis] - depth, length - depth, extent[axis]};
    origin[axis] = (origin[axis] + offsets[which]) % length;
    extent[axis] = depth;
    ck_assert_mem_eq(face->info.origin, origin, sizeof origin);
    ck_assert_mem_eq(face->info.extent, extent, sizeof extent);
}

static void assert_face_holds(const struct face *face, ref_field values,
                              const starmg_halo_options *o, starmg_precision precision)
{
    ref_field expected = ref_zero(face->slots.dims, face->slots.rows, face->slots.columns);
    const size_t sites = ref_volume(ref_coords_from(face->info.extent));
    ck_assert_uint_eq(face->info.slots, o->sites ? (sites + 1) / 2 : sites);
    for (size_t k = 0; k < sites; k++) {
        const size_t site = face_site(face, values.dims, k);
        for (int s = 0; s < values.columns; s++) {
            const int parity = (ref_parity(values.dims, site) + s * o->five_dimensional_parity) % 2;
            for (int r = 0; r < values.rows && (!o->sites || parity == (int)o->sites - 1); r++)
                *ref_entry(expected, o->sites ? k / 2 : k, r, s) = *ref_entry(values, site, r, s);
        }
    }
    if (o->project || o->twist)
        assert_close("a face", face->slots, expected, precision);
    else
        assert_same_bits("a face", face->slots, expected);
}

static starmg_halo *exchanged(const starmg_field *field, starmg_halo_options options)
{
    starmg_halo *halo = NULL;
    options.size = sizeof options;
    ASSERT_OK(starmg_halo_create(field, &options, &halo));
    ASSERT_OK(starmg_halo_pack(halo, stale_field(spec_of(field))));
    ASSERT_OK(starmg_halo_exchange(halo));
    ASSERT_OK(starmg_halo_pack(halo, field));
    ASSERT_OK(starmg_halo_exchange(halo));
    return halo;
}

static void assert_faces(const starmg_field *field, ref_field psi, starmg_halo_options o)
{
    const starmg_halo *halo = exchanged(field, o);
    o.sites = o.sites ? o.sites : spec_of(field).sites;
    psi = twisted(psi, &o);
    for (int axis = 0; axis < 4; axis++) {
        for (starmg_face which = 0; which <= STARMG_FACE_ABOVE && (!o.axes || o.axes >> axis & 1);
             which++) {
            const size_t mark = ref_mark();
            const bool high = which == STARMG_FACE_HIGH || which == STARMG_FACE_BELOW;
            const struct face face = export_face(halo, axis, which);
            assert_face_box(field, &face, axis, which, o.depth ? o.depth : 1);
            assert_face_holds(&face,
                              o.project ? projected(psi, axis, high != o.dagger ? 1 : -1) : psi, &o,
                              spec_of(field).precision);
            ref_release(mark);
        }
    }
}

static const struct {
    int spins, colours, slices;
    starmg_sites stored;
    starmg_halo_options options;
} choices[] = {
    {4, 3, 1, 0, {0}},
    {4, 3, 1, 0, {.project = 1}},
    {4, 3, 1, 0, {.project = 1, .dagger = 1, .sites = STARMG_ODD_SITES}},
    {4, 3, 1, STARMG_EVEN_SITES, {.project = 1, .axes = 0xB}},
    {4, 3, 1, 0, {.twist = STARMG_TWIST_SINGLET, .a = 0.9, .b = 0.3}},
    {4, 3, 3, STARMG_ODD_SITES, {.project = 1, .twist = STARMG_TWIST_SINGLET, .a = 1.1, .b = -0.4}},
    {4,
     3,
     2,
     0,
     {.twist = STARMG_TWIST_DOUBLET, .a = 0.8, .b = 0.3, .c = -0.6, .sites = STARMG_EVEN_SITES}},
    {4,
     3,
     2,
     0,
     {.project = 1, .dagger = 1, .twist = STARMG_TWIST_DOUBLET, .a = 1, .b = 0.5, .c = 0.2}},
    {4, 3, 3, 0, {.project = 1, .sites = STARMG_EVEN_SITES, .five_dimensional_parity = 1}},
    {1, 3, 1, 0, {.depth = 3, .axes = 0x4}},
    {1, 3, 1, 0, {.depth = 3, .axes = 0x4, .sites = STARMG_ODD_SITES}},
    {2, 5, 4, 0, {.sites = STARMG_ODD_SITES, .five_dimensional_parity = 1}},
    {2, 40, 1, STARMG_ODD_SITES, {.axes = 0x8}},
};

static starmg_field *spinors(ref_coords lattice, int spins, int colours, int slices,
                             starmg_sites sites, starmg_precision precision)
{
    starmg_field_spec spec = {.size = sizeof spec,
                              .kind = STARMG_FIELD_VECTORS,
                              .precision = precision,
                              .spins = spins,
                              .colours = colours,
                              .vectors = slices,
                              .sites = sites};
    memcpy(spec.dims, lattice.at, sizeof spec.dims);
    return random_field(spec, 1);
}

/* Every other case has tiles that are odd, and thinner than a deep face. */
START_TEST(faces_hold_their_sites)
{
    const int choice = next_choice(&_i, COUNT(choices));
    test_label("choice %d, %s", choice, precision_name(_i));
    if ((choice + _i) % 2)
        test_setenv("STARMG_TILE", "3x3x1x5");
    const ref_coords lattice = choices[choice].stored ? XYZT(8, 4, 6, 10) : dims;
    const starmg_field *field = spinors(lattice, choices[choice].spins, choices[choice].colours,
                                        choices[choice].slices, choices[choice].stored, _i);
    assert_faces(field, download(field), choices[choice].options);
}
END_TEST

START_TEST(deep_faces_on_every_axis)
{
    const starmg_field *field =
        spinors(XYZT(12, 12, 14, 12), 1, 3, 1, STARMG_ALL_SITES, STARMG_SINGLE);
    assert_faces(field, download(field), (starmg_halo_options){.depth = 3, .sites = _i % 3});
}
END_TEST

/* Such a field keeps slice s of a pair of sites from the one with the five-dimensional parity. */
START_TEST(one_parity_stored_in_five_dimensions)
{
    const ref_coords lattice = XYZT(8, 4, 4, 6);
    const starmg_field *field = spinors(lattice, 4, 3, 4, STARMG_ODD_SITES, STARMG_SINGLE);
    const ref_field stored = download(field);
    ref_field psi = ref_copy(stored);
    for (size_t i = 0; i < ref_length(psi); i++)
        if (i % 2)
            psi.values[i] = *ref_entry(stored, i / 48 ^ 1, 0, (int)(i % 48));
    assert_faces(field, psi, (starmg_halo_options){.project = 1, .five_dimensional_parity = 1});
}
END_TEST

/* The neighbours (1 + sign g) psi(x - sign mu) of this rank's sites, from its box and its halo
 * alone. */
static ref_field neighbours(const starmg_field *field, const starmg_halo *halo, int axis, int sign)
{
    int origin[4], extent[4];
    ASSERT_OK(starmg_field_local_box(field, origin, extent));
    const ref_field local = ref_zero(ref_coords_from(extent), 12, 1);
    ASSERT_OK(starmg_field_export(field, local.values, STARMG_DOUBLE));
    const struct face face =
        export_face(halo, axis, sign > 0 ? STARMG_FACE_BELOW : STARMG_FACE_ABOVE);
    const starmg_gamma g = starmg_gamma_matrix(STARMG_DEGRAND_ROSSI, axis);

    const ref_field out = ref_zero(local.dims, 12, 1);
    for (size_t site = 0; site < ref_volume(local.dims); site++) {
        ref_coords p = ref_position(local.dims, site);
        p.at[axis] -= sign;
        starmg_complex_d half[6];
        if (p.at[axis] >= 0 && p.at[axis] < extent[axis])
            starmg_project_d(
                half, g, sign,
                (const starmg_complex_d *)ref_entry(local, ref_site(local.dims, p), 0, 0));
        else
            memcpy(half,
                   ref_entry(face.slots, ref_site(ref_coords_from(face.info.extent), p), 0, 0),
                   sizeof half);
        starmg_reconstruct_d((starmg_complex_d *)ref_entry(out, site, 0, 0), g, sign, half);
    }
    return out;
}

START_TEST(stencil_through_halos_equals_one_tile)
{
    const struct model model = random_model(STARMG_WILSON, STARMG_DOUBLE, dims, 1);
    const ref_field psi = ref_random(dims, 12, 1, 2), links = model_hopping(&model).links;
    test_setenv("STARMG_TILE", "64x64x64x64");
    test_open_context(MPI_COMM_SELF, XYZT(1, 1, 1, 1));
    const ref_field expected = apply_operator(create_operator(&model), 0, psi);

    test_setenv("STARMG_TILE", "3x2x4x5");
    test_open_context(MPI_COMM_WORLD, test_grid(_i));
    const starmg_field *field = upload_spinors(psi, 4, STARMG_DOUBLE);
    const starmg_halo *halo = exchanged(field, (starmg_halo_options){.project = 1});
    const ref_field sum = local_part(field, psi);
    for (int k = 0; k < 8; k++) {
        const int axis = k / 2, backward = k % 2;
        const ref_field in = neighbours(field, halo, axis, backward ? 1 : -1);
        const ref_field u =
            local_part(field, ref_scaled(-model.options.kappa,
                                         ref_shifted(ref_layer(links, axis), axis, -backward)));
        for (size_t site = 0; site < ref_volume(sum.dims); site++)
            starmg_colour_multiply_add_d(4, (starmg_complex_d *)ref_entry(sum, site, 0, 0),
                                         (const starmg_complex_d *)ref_entry(u, site, 0, 0),
                                         backward,
                                         (const starmg_complex_d *)ref_entry(in, site, 0, 0));
    }
    assert_close("M psi", sum, local_part(field, expected), STARMG_DOUBLE);
    assert_close("the library's M psi", apply_operator(create_operator(&model), 0, psi), expected,
                 STARMG_DOUBLE);
}
END_TEST

START_TEST(one_task_packs_all_faces_of_a_tile)
{
    test_setenv("STARMG_TILE", "64x64x64x64");
    const starmg_field *field = spinors(dims, 4, 3, 1, STARMG_ALL_SITES, STARMG_SINGLE);
    starmg_halo *halo = exchanged(field, (starmg_halo_options){.project = 1});
    ASSERT_OK(starmg_context_reset_statistics(test_context()));
    ASSERT_OK(starmg_halo_pack(halo, field));
    ASSERT_OK(starmg_halo_exchange(halo));
    const starmg_statistics work = test_statistics();
    const uint64_t tasks = count_tasks(&work);
    /* NCCL's exchange is a task too. */
    const int each = strcmp(test_workers().transport, "nccl") == 0 ? 2 : 1;
    ck_assert_uint_eq(tasks, (uint64_t)each * test_ranks());
}
END_TEST

START_TEST(refusals)
{
    const struct {
        int spins, slices;
        starmg_halo_options options;
        const char *cause;
    } bad[] = {
        {1, 1, {.project = 1}, "four spins"},
        {4, 1, {.project = 1, .depth = 3}, "depth 1"},
        {4, 1, {.depth = 2}, "1 or 3"},
        {4, 3, {.twist = STARMG_TWIST_DOUBLET}, "two slices"},
        {4, 1, {.b = 1}, "twist"},
        {4, 1, {.axes = 16}, "axes"},
        {4, 1, {.sites = STARMG_EVEN_SITES}, "along t"},
        {1, 1, {.depth = 3, .axes = 2}, "along y"},
    };
    starmg_halo *halo = NULL;
    for (int i = 0; i < COUNT(bad); i++) {
        starmg_halo_options options = bad[i].options;
        options.size = sizeof options;
        const starmg_field *field =
            spinors(XYZT(4, 2, 4, 5), bad[i].spins, 3, bad[i].slices, 0, STARMG_SINGLE);
        ASSERT_FAILS(starmg_halo_create(field, &options, &halo), STARMG_ERROR_ARGUMENT,
                     bad[i].cause);
    }
    const starmg_field *field = spinors(dims, 4, 3, 1, 0, STARMG_SINGLE);
    ASSERT_OK(starmg_halo_create(field, NULL, &halo));
    ASSERT_FAILS(starmg_halo_exchange(halo), STARMG_ERROR_ARGUMENT, "packed");
    ASSERT_FAILS(starmg_halo_pack(halo, spinors(dims, 4, 3, 1, 0, STARMG_HALF)),
                 STARMG_ERROR_ARGUMENT, "precision");
    ASSERT_FAILS(starmg_halo_pack(halo, spinors(dims, 2, 6, 1, 0, STARMG_SINGLE)),
                 STARMG_ERROR_ARGUMENT, "must hold");
    ASSERT_OK(starmg_halo_pack(halo, field));
    ASSERT_FAILS(starmg_halo_export(halo, 0, STARMG_FACE_ABOVE, &halo, STARMG_DOUBLE),
                 STARMG_ERROR_ARGUMENT, "exchanged");
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(faces_hold_their_sites, COUNT(choices) * PRECISIONS, 3),
        TEST_CASES(deep_faces_on_every_axis, 4),
        TEST(one_parity_stored_in_five_dimensions),
        TEST_CASES(stencil_through_halos_equals_one_tile, 4),
        TEST(one_task_packs_all_faces_of_a_tile),
        TEST(refusals),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
