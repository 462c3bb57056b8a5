/* Import and export of whole lattices, through each rank's local box. */
#include "fields.h"

#include "context.h"

#include <string.h>

struct box {
    ref_coords origin;
    ref_coords extent; /* of the array, so half as long in x for one parity */
    starmg_sites sites;
};

starmg_field_spec spec_like(ref_field like, starmg_field_kind kind, int spins,
                            starmg_precision precision)
{
    starmg_field_spec spec = {.size = sizeof spec, .kind = kind, .precision = precision};
    memcpy(spec.dims, like.dims.at, sizeof spec.dims);
    if (kind != STARMG_FIELD_LINKS && kind != STARMG_FIELD_CLOVER) {
        spec.spins = spins;
        spec.colours = (kind == STARMG_FIELD_COARSE_LINKS ? like.columns : like.rows) / spins;
    }
    if (kind == STARMG_FIELD_VECTORS)
        spec.vectors = like.columns;
    return spec;
}

starmg_field_spec spec_of(const starmg_field *field)
{
    starmg_field_spec spec = {.size = sizeof spec};
    ASSERT_OK(starmg_field_describe(field, &spec));
    return spec;
}

starmg_field *new_field(starmg_field_spec spec)
{
    starmg_field *field = NULL;
    ASSERT_OK(starmg_field_create(test_context(), &spec, &field));
    return field;
}

starmg_field *stale_field(starmg_field_spec spec)
{
    starmg_field *field = new_field(spec);
    ASSERT_OK(starmg_field_randomise(field, 99));
    return field;
}

static struct box local_box(const starmg_field *field)
{
    struct box box;
    ASSERT_OK(starmg_field_local_box(field, box.origin.at, box.extent.at));
    box.sites = spec_of(field).sites;
    box.extent.at[0] /= box.sites ? 2 : 1;
    return box;
}

static size_t global_site(ref_coords dims, struct box box, size_t local_site)
{
    ref_coords position = ref_position(box.extent, local_site);
    position.at[0] *= box.sites ? 2 : 1;
    for (int axis = 0; axis < 4; axis++)
        position.at[axis] += box.origin.at[axis];
    const size_t site = ref_site(dims, position);
    return site + (box.sites && ref_parity(dims, site) != (int)box.sites - STARMG_EVEN_SITES);
}

static void copy_site(ref_field to, size_t to_site, ref_field from, size_t from_site)
{
    memcpy(ref_entry(to, to_site, 0, 0), ref_entry(from, from_site, 0, 0),
           sizeof *to.values * to.rows * to.columns);
}

ref_field local_part(const starmg_field *field, ref_field values)
{
    struct box box = local_box(field);
    ref_field part = ref_zero(box.extent, values.rows, values.columns);
    for (size_t site = 0; site < ref_volume(box.extent); site++)
        copy_site(part, site, values, global_site(values.dims, box, site));
    return part;
}

starmg_field *upload(ref_field values, starmg_field_kind kind, int spins,
                     starmg_precision precision)
{
    starmg_field *field = new_field(spec_like(values, kind, spins, precision));
    ASSERT_OK(starmg_field_import(field, local_part(field, values).values, STARMG_DOUBLE));
    return field;
}

starmg_field *upload_spinors(ref_field values, int spins, starmg_precision precision)
{
    return upload(values, values.columns > 1 ? STARMG_FIELD_VECTORS : STARMG_FIELD_SPINOR, spins,
                  precision);
}

static ref_field zero_like(starmg_field_spec spec)
{
    int n = spec.spins * spec.colours;
    const int shapes[][2] = {
        [STARMG_FIELD_SPINOR] = {n, 1},      [STARMG_FIELD_VECTORS] = {n, spec.vectors},
        [STARMG_FIELD_LINKS] = {12, 3},      [STARMG_FIELD_CLOVER] = {12, 6},
        [STARMG_FIELD_COARSE_SITE] = {n, n}, [STARMG_FIELD_COARSE_LINKS] = {8 * n, n},
    };
    return ref_zero(ref_coords_from(spec.dims), shapes[spec.kind][0], shapes[spec.kind][1]);
}

ref_field download(const starmg_field *field)
{
    ref_field whole = zero_like(spec_of(field));
    size_t mark = ref_mark();
    struct box box = local_box(field);
    ref_field part = ref_zero(box.extent, whole.rows, whole.columns);
    ASSERT_OK(starmg_field_export(field, part.values, STARMG_DOUBLE));
    for (size_t site = 0; site < ref_volume(box.extent); site++)
        copy_site(whole, global_site(whole.dims, box, site), part, site);
    ref_release(mark);

    /* A sum would lose the sign of a zero. */
    MPI_Allreduce(MPI_IN_PLACE, whole.values, (int)(2 * ref_length(whole)), MPI_UINT64_T, MPI_BOR,
                  test_comm());
    return whole;
}
