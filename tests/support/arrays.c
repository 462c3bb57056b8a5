#include "arrays.h"

#include "suite.h"

#include <string.h>

enum { MAX_PARTS = 8, PATTERN = 0x5A };

struct arrays {
    struct storage storage;
    ref_coords origin, extent;
    int parity; /* of the sites that are held, or -1 */
    int count, entries;
    bool by_columns; /* a part is a column, rather than a run of rows */
    size_t stride, bytes;
    int64_t *position; /* of each local site, or -1 */
    char *host[MAX_PARTS];
    void *parts[MAX_PARTS];
};

static size_t global_site(const struct arrays *a, ref_coords dims, size_t local)
{
    ref_coords x = ref_position(a->extent, local);
    for (int mu = 0; mu < 4; mu++)
        x.at[mu] += a->origin.at[mu];
    return ref_site(dims, x);
}

/* Counts through the sites in the host's order: once, or once for each parity. */
static void number_sites(struct arrays *a, ref_coords dims)
{
    const starmg_array *array = &a->storage.array;
    const int *e = a->extent.at;
    const size_t sites = ref_volume(a->extent);
    int64_t next = 0;
    a->position = memset(ref_allocate(sites * sizeof(int64_t)), -1, sites * sizeof(int64_t));
    for (int pass = 0; pass <= array->even_first; pass++) {
        for (size_t k = 0; k < sites; k++) {
            const ref_coords z_first = ref_position(XYZT(e[2], e[1], e[0], e[3]), k);
            const int *s = z_first.at;
            const size_t local = array->order == STARMG_Z_FASTEST
                                     ? ref_site(a->extent, XYZT(s[2], s[1], s[0], s[3]))
                                     : k;
            const int parity = ref_parity(dims, global_site(a, dims, local));
            if ((!array->even_first || parity == pass) && (a->parity < 0 || parity == a->parity))
                a->position[local] = next++;
        }
    }
    /* Multiplying permutes the residues of a prime. */
    const int64_t prime = 1031;
    ck_assert(!a->storage.shuffled || next <= prime);
    for (size_t k = 0; k < sites && a->storage.shuffled; k++)
        a->position[k] = a->position[k] < 0 ? -1 : (a->position[k] * 333 + 7) % prime;
    a->bytes = (size_t)(a->storage.shuffled ? prime : next) * a->stride;
}

static int64_t position_at(void *user, const int x[4])
{
    const struct arrays *a = user;
    return a->position[ref_site(a->extent, ref_coords_from(x))];
}

static struct arrays lay_out(struct storage storage, const starmg_field *field, ref_field values)
{
    starmg_field_spec spec = spec_of(field);
    const bool links = spec.kind == STARMG_FIELD_LINKS;
    struct arrays a = {.storage = storage, .parity = (int)spec.sites - 1, .by_columns = !links};
    if (links && storage.array.links == STARMG_LINKS_ON_ODD_SITES)
        a.parity = 1;
    spec.sites = STARMG_ALL_SITES;
    ASSERT_OK(starmg_field_local_box(new_field(spec), a.origin.at, a.extent.at));
    a.count = !storage.in_parts ? 1 : links ? 4 : values.columns;
    a.entries = values.rows * values.columns / a.count;
    a.stride =
        (size_t)a.entries * (storage.array.precision == STARMG_DOUBLE ? 16 : 8) + storage.padding;
    number_sites(&a, values.dims);
    for (int k = 0; k < a.count; k++)
        a.host[k] = memset(ref_allocate(a.bytes + 1), PATTERN, a.bytes);
    return a;
}

/* Copies between the arrays and `values`. Reading puts the pattern in place of what it has read. */
static void copy_sites(const struct arrays *a, ref_field values, bool reads)
{
    const bool doubles = a->storage.array.precision == STARMG_DOUBLE;
    for (size_t local = 0; local < ref_volume(a->extent); local++) {
        double complex *site = ref_entry(values, global_site(a, values.dims, local), 0, 0);
        for (int k = 0; k < a->count * a->entries && a->position[local] >= 0; k++) {
            const int part = a->by_columns ? k % a->count : k / a->entries;
            const size_t entry = a->by_columns ? k / a->count : k % a->entries,
                         size = doubles ? 16 : 8;
            char *at = a->host[part] + a->position[local] * a->stride + entry * size;
            float complex rounded = (float complex)site[k];
            void *value = doubles ? (void *)&site[k] : &rounded;
            memcpy(reads ? value : at, reads ? at : value, size);
            if (reads) {
                site[k] = doubles ? site[k] : rounded;
                memset(at, PATTERN, size);
            }
        }
    }
}

static starmg_array hand_over(struct arrays *a)
{
    starmg_array array = a->storage.array;
    for (int k = 0; k < a->count; k++)
        a->parts[k] = array.memory ? to_device(a->host[k], a->bytes) : a->host[k];
    array.size = sizeof array;
    array.data = a->storage.in_parts ? NULL : a->parts[0];
    array.parts = a->storage.in_parts ? a->parts : NULL;
    array.stride = a->storage.padding ? a->stride : 0;
    array.index = a->storage.shuffled ? position_at : NULL;
    array.index_user = a;
    return array;
}

static void take_back(const struct arrays *a)
{
    for (int k = 0; k < a->count && a->storage.array.memory; k++)
        from_device(a->host[k], a->parts[k], a->bytes);
}

starmg_status import_from(struct storage storage, ref_field values, starmg_field *field)
{
    struct arrays a = lay_out(storage, field, values);
    copy_sites(&a, values, false);
    const starmg_array array = hand_over(&a);
    const starmg_status status = starmg_field_import_array(field, &array);
    take_back(&a);
    return status;
}

void assert_exports(struct storage storage, const starmg_field *field, ref_field expected,
                    double tolerance)
{
    struct arrays a = lay_out(storage, field, expected);
    const starmg_array array = hand_over(&a);
    ASSERT_OK(starmg_field_export_array(field, &array));
    take_back(&a);
    const ref_field found = ref_copy(expected);
    copy_sites(&a, found, true);
    assert_within("exported sites", found, expected, tolerance);
    for (int k = 0; k < a.count; k++)
        for (size_t i = 0; i < a.bytes; i++)
            if (a.host[k][i] != PATTERN)
                ck_abort_msg("the export changed byte %zu, which is no site's", i);
}
