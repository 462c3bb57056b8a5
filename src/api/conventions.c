/* Each convention is written once, as the linear map from a host's site to the library's. The
 * blends of both directions are read off that map, by feeding it unit vectors. */
#include "src/api/conventions.h"

#include "core/complex.h"
#include "starmg/spinor.h"

enum { TRIANGLE_ENTRIES = CLOVER_BLOCK * (CLOVER_BLOCK - 1) / 2 };

typedef void site_map(const starmg_array *host, const dcomplex *theirs, dcomplex *ours);

/* The T that anticommutes with the negated matrices and commutes with the rest, so that it takes
 * the host's to those of its basis: the product of whichever of the two sets has that effect. */
static starmg_gamma rotation(const starmg_array *host)
{
    const unsigned negated = host->negated_gammas;
    const unsigned factors = __builtin_popcount(negated) % 2 ? ~negated : negated;
    starmg_gamma product = {0, 0};
    for (int mu = 0; mu < AXES; mu++)
        if (factors >> mu & 1)
            product = starmg_gamma_product(product, starmg_gamma_matrix(host->basis, mu));
    return product;
}

static void map_spinor(const starmg_array *host, const dcomplex *theirs, dcomplex *ours)
{
    dcomplex rotated[12] = {0};
    starmg_gamma_add_d(rotated, 1, rotation(host), theirs);
    if (host->basis == STARMG_UKQCD)
        starmg_change_basis_d(ours, STARMG_DEGRAND_ROSSI, rotated);
    else
        memcpy(ours, rotated, sizeof rotated);
}

static void map_links(const starmg_array *host, const dcomplex *theirs, dcomplex *ours)
{
    const int entries = (host->links == STARMG_LINKS_ON_ODD_SITES ? 2 : 1) * LINK_ENTRIES;
    for (int k = 0; k < AXES * entries; k++)
        ours[k] = theirs[(k + entries) % (AXES * entries)];
}

/* Entry (i, j) of a packed block, for i > j. */
static dcomplex lower_entry(int packing, const dcomplex *theirs, int block, int i, int j)
{
    if (packing == STARMG_CLOVER_DIAGONALS_FIRST)
        return theirs[CLOVER_BLOCK + block * TRIANGLE_ENTRIES + i * (i - 1) / 2 + j];
    const int in_earlier_columns = j * (2 * CLOVER_BLOCK - 1 - j) / 2;
    const dcomplex entry =
        theirs[block * PACKED_BLOCK_ENTRIES + CLOVER_BLOCK / 2 + in_earlier_columns + i - j - 1];
    return packing == STARMG_CLOVER_UPPER_ROWS ? d_conj(entry) : entry;
}

/* Rows and columns are spin * 3 + colour, in one block. */
static dcomplex clover_entry(const starmg_array *host, const dcomplex *theirs, int row, int column)
{
    const int packing = host->clover_triangles, block = row / CLOVER_BLOCK, i = row % CLOVER_BLOCK,
              j = column % CLOVER_BLOCK;
    if (packing == STARMG_CLOVER_WHOLE_BLOCKS)
        return theirs[row * CLOVER_BLOCK + j];
    if (i != j)
        return i > j ? lower_entry(packing, theirs, block, i, j)
                     : d_conj(lower_entry(packing, theirs, block, j, i));
    const int between_diagonals =
        packing == STARMG_CLOVER_DIAGONALS_FIRST ? CLOVER_BLOCK / 2 : PACKED_BLOCK_ENTRIES;
    const dcomplex pair = theirs[block * between_diagonals + i / 2];
    return d_make(i % 2 ? pair.im : pair.re, 0);
}

/* T C T^+ */
static void map_clover(const starmg_array *host, const dcomplex *theirs, dcomplex *ours)
{
    const starmg_gamma t = rotation(host);
    for (int row = 0; row < 2 * CLOVER_BLOCK; row++) {
        for (int j = 0; j < CLOVER_BLOCK; j++) {
            const int column = row / CLOVER_BLOCK * CLOVER_BLOCK + j;
            const dcomplex entry =
                clover_entry(host, theirs, 3 * starmg_gamma_column(t, row / 3) + row % 3,
                             3 * starmg_gamma_column(t, column / 3) + column % 3);
            ours[row * CLOVER_BLOCK + j] = d_rotate(
                entry, (starmg_gamma_power(t, row / 3) - starmg_gamma_power(t, column / 3)) & 3);
        }
    }
}

/* NULL where a site goes as it is. */
static site_map *map_for(const starmg_array *host, starmg_field_spec spec)
{
    if (spec.kind == STARMG_FIELD_LINKS)
        return host->links != STARMG_LINKS_XYZT && !host->parts ? map_links : NULL;
    if (spec.kind == STARMG_FIELD_CLOVER)
        return map_clover;
    return spec.spins == 4 && (host->negated_gammas || host->basis) ? map_spinor : NULL;
}

static void add_term(struct blend *blend, int from, double weight)
{
    blend->from[blend->terms] = from;
    blend->weight[blend->terms++] = weight;
}

/* The images of the unit vectors are orthogonal, so the way back is the transpose, scaled. */
static void read_off(site_map *map, const starmg_array *host, bool imports,
                     struct host_array *array)
{
    for (int j = 0; j < array->reals; j++) {
        dcomplex unit[MAX_BLENDS / 2] = {0}, image[MAX_BLENDS / 2] = {0};
        unit[j / 2] = d_make(1 - j % 2, j % 2);
        map(host, unit, image);
        double norm2 = 0;
        for (int k = 0; k < MAX_BLENDS / 2; k++)
            norm2 += d_norm2(image[k]);
        for (int k = 0; k < array->field_reals; k++) {
            const double weight = k % 2 ? image[k / 2].im : image[k / 2].re;
            if (weight != 0 && imports)
                add_term(&array->blends[k], j, weight);
            else if (weight != 0)
                add_term(&array->blends[j], k, weight / norm2);
        }
    }
}

void conventions_resolve(const starmg_array *given, starmg_field_spec spec, bool imports,
                         struct host_array *array)
{
    const int n = spec.spins * spec.colours, links = array->paired_links ? 2 * AXES : AXES;
    const int entries[] = {[STARMG_FIELD_SPINOR] = n,
                           [STARMG_FIELD_VECTORS] = n,
                           [STARMG_FIELD_LINKS] = links * LINK_ENTRIES / array->count,
                           [STARMG_FIELD_CLOVER] = 2 * CLOVER_BLOCK * CLOVER_BLOCK,
                           [STARMG_FIELD_COARSE_SITE] = n * n,
                           [STARMG_FIELD_COARSE_LINKS] = 2 * AXES * n * n};
    const bool triangles = spec.kind == STARMG_FIELD_CLOVER && given->clover_triangles;
    array->columns = spec.kind == STARMG_FIELD_VECTORS ? spec.vectors / array->count : 1;
    array->field_reals = 2 * entries[spec.kind];
    array->reals = array->field_reals / (triangles ? 2 : 1);
    site_map *map = map_for(given, spec);
    array->is_blended = map != NULL;
    if (map)
        read_off(map, given, imports, array);
}

starmg_status starmg_array_follow(starmg_host host, starmg_array *array)
{
    enum { X = 1, Z = 4, T = 8 };
    static const starmg_array hosts[] = {
        [STARMG_HOST_CHROMA] = {.even_first = 1, .clover_triangles = STARMG_CLOVER_DIAGONALS_FIRST},
        [STARMG_HOST_MILC] = {.even_first = 1, .negated_gammas = ALL_AXES},
        [STARMG_HOST_TMLQCD] = {.order = STARMG_Z_FASTEST,
                                .links = STARMG_LINKS_TXYZ,
                                .negated_gammas = X | Z | T},
        [STARMG_HOST_OPENQCD] = {.links = STARMG_LINKS_ON_ODD_SITES, .negated_gammas = X | Z | T},
        [STARMG_HOST_GRID] = {0},
        [STARMG_HOST_QUDA] = {.even_first = 1}};
    if (!array || array->size < offsetof(starmg_array, scale) || (unsigned)host > STARMG_HOST_QUDA)
        return STARMG_ERROR_ARGUMENT;
    array->order = hosts[host].order;
    array->even_first = hosts[host].even_first;
    array->links = hosts[host].links;
    array->basis = hosts[host].basis;
    array->negated_gammas = hosts[host].negated_gammas;
    array->clover_triangles = hosts[host].clover_triangles;
    return STARMG_SUCCESS;
}
