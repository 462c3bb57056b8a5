/* Sites pass through a field of all sites in the host layout. A task moves what one array has of
 * one tile, and of one parity if the array keeps those apart. Its handle is the span of the array
 * from the first of those sites to the last. */
#include "graphs/array.h"

#include "codelets/copy.h"
#include "graphs/algebra.h"
#include "graphs/copy.h"
#include "graphs/halo.h"
#include "graphs/parity.h"
#include "runtime/gpu.h"
#include "runtime/handle.h"

#include <stdlib.h>

struct passage {
    const struct host_array *array;
    const struct field *field;
    bool imports;
    starpu_data_handle_t blends;
    starpu_data_handle_t *wrapped; /* the handles on the host's memory that are still open */
    int open;
};

struct span {
    int64_t first, last;
};

static starpu_data_handle_t wrap(struct passage *p, unsigned node, const void *memory, size_t bytes)
{
    return p->wrapped[p->open++] = handle_wrap(p->field->rt, node, memory, bytes);
}

static void unwrap_down_to(struct passage *p, int kept)
{
    while (p->open > kept)
        starpu_data_unregister(p->wrapped[--p->open]);
}

static struct span span_of(const struct host_array *array, const struct array_args *args)
{
    const struct box *box = &args->box;
    const int64_t sites = volume(box->extent);
    if (!array->index) {
        const int64_t first = !is_among(args->sites, box, point_all(0)),
                      last =
                          sites - 1 - !is_among(args->sites, box, point_at(sites - 1, box->extent));
        return first > last ? (struct span){1, 0}
                            : (struct span){(args->sites_before + first) >> args->halved,
                                            (args->sites_before + last) >> args->halved};
    }
    struct span span = {INT32_MAX, 0};
    for (int64_t site = 0; site < sites; site++) {
        const int32_t position = array->index[args->sites_before + site];
        if (position >= 0)
            span = (struct span){STARPU_MIN(span.first, position), STARPU_MAX(span.last, position)};
    }
    return span;
}

/* Positions that come before a parity's own. */
static int64_t positions_before(const struct passage *p, enum parity_set sites)
{
    const struct box box = layout_rank_box(&p->field->layout);
    return sites == ODD_SITES && p->array->sites == ALL_SITES
               ? (volume(box.extent) + is_among(EVEN_SITES, &box, point_all(0))) / 2
               : 0;
}

/* False if there is no such site. */
static bool insert_move(struct passage *p, struct array_args args, struct array_buffers buffers,
                        const char *data, int t)
{
    const struct host_array *array = p->array;
    const struct span span = span_of(array, &args);
    if (span.first > span.last)
        return false;
    const int kept = p->open;
    const int worker = array->on_gpu ? workers_on_gpu(gpu_holding(data)) : -1;
    const bool has_gaps = array->index || array->stride != array_site_bytes(array);
    args.first = span.first;
    buffers.gpu_worker = worker + 1;
    buffers.updates = p->imports ? buffers.updates : has_gaps;
    buffers.array =
        wrap(p, worker < 0 ? STARPU_MAIN_RAM : starpu_worker_get_memory_node(worker),
             data + (size_t)(positions_before(p, args.sites) + span.first) * array->stride,
             (size_t)(span.last - span.first) * array->stride + array_site_bytes(array));
    insert_array(args, buffers, p->field, t);
    /* Spans with gaps may overlap, and a GPU's copy of one would come back over another. */
    if (!p->imports && has_gaps && !array->on_gpu && starpu_cuda_worker_get_count() > 0)
        unwrap_down_to(p, kept);
    return true;
}

static void move_tile(struct passage *p, int64_t sites_before, int t)
{
    const struct host_array *array = p->array;
    const struct shape shape = p->field->shape;
    const bool splits_links = array->count > 1 && shape.parts > 1;
    struct array_args args = {.imports = p->imports,
                              .box = field_box(p->field, t),
                              .sites_before = sites_before,
                              .z_fastest = array->z_fastest,
                              .halved = array->even_first || array->sites != ALL_SITES,
                              .site_bytes = array->stride,
                              .array_precision = array->precision,
                              .columns = array->columns,
                              .reals = p->imports ? array->field_reals : array->reals,
                              .factor = array->scale,
                              .tile_entries = shape_entries(shape),
                              .entry_step = splits_links ? 1 : array->columns * array->count};
    struct array_buffers buffers = {.blends = p->blends};
    if (array->index)
        buffers.index = wrap(p, STARPU_MAIN_RAM, &array->index[sites_before],
                             (size_t)volume(args.box.extent) * sizeof *array->index);
    const bool splits_parities = array->even_first && array->sites == ALL_SITES;
    for (int k = 0; k < array->count; k++) {
        args.first_entry = splits_links ? k * LINK_ENTRIES : k;
        for (int half = 0; half <= splits_parities; half++) {
            args.sites = splits_parities ? (enum parity_set)(EVEN_SITES + half) : array->sites;
            buffers.updates |= insert_move(p, args, buffers, array->data[k], t);
        }
    }
}

/* Waits. */
static void move_sites(const struct host_array *array, const struct field *field, bool imports)
{
    struct passage p = {array, field, imports, NULL, NULL, 0};
    p.wrapped = runtime_allocate(field->rt, (size_t)field->tiles * (2 * array->count + 1),
                                 sizeof(starpu_data_handle_t));
    if (runtime_agree(field->rt) && p.wrapped) {
        if (array->is_blended)
            p.blends = constants_create(field->rt, array->blends, sizeof array->blends);
        int64_t sites_before = 0;
        FOR_TILES(t, field) {
            move_tile(&p, sites_before, t);
            sites_before += field_sites(field, t);
        }
        unwrap_down_to(&p, 0);
        if (p.blends)
            constants_release(field->rt, p.blends);
    }
    free(p.wrapped);
}

static void regroup(struct field *links)
{
    const bool pairs = links->shape.parts == AXES;
    struct field out = field_create(links->rt, links->layout, links->precision,
                                    (struct shape){pairs ? 2 * AXES : AXES, 3, 3});
    struct halo halo = halo_exchange(links, whole_sites(pairs ? BACKWARD_FACES : FORWARD_FACES, 1));
    FOR_TILES(t, &out)
        insert_regroup(&halo, &out, t);
    halo_release(&halo);
    field_move(links, &out);
}

static struct layout host_layout(const struct field *field, enum parity_set parity)
{
    const struct layout whole = parity ? layout_of_both_parities(field->layout) : field->layout;
    return layout_of_host(&field->rt->tiling, whole.dims);
}

void array_import(const struct host_array *array, enum parity_set parity, struct field *field)
{
    struct runtime *rt = field->rt;
    struct shape shape = field->shape;
    shape.parts *= array->paired_links ? 2 : 1;
    /* Scaled floats may leave their range, which only a later rounding can notice. */
    const bool widens = field->precision == DOUBLE || array->scale != 1;
    TEMPORARY struct field sites =
        field_create(rt, host_layout(field, parity), widens ? DOUBLE : array->precision, shape);
    if (array->sites != ALL_SITES)
        algebra_zero(&sites);
    move_sites(array, &sites, true);
    if (!runtime_ok(rt))
        return;
    if (array->paired_links)
        regroup(&sites);
    TEMPORARY struct field held = parity ? parity_selected(&sites, parity) : field_view(&sites);
    held.parity = parity;
    TEMPORARY struct field checked = checked_copy_of(
        &held, layout_default(&rt->tiling, field->layout.dims), field->precision, "the array");
    output_deliver(field, &checked);
}

/* A new field in double precision. */
static struct field divided(const struct field *field, double scale)
{
    struct axpby coefficients[MAX_COLUMNS];
    for (int j = 0; j < field->shape.columns; j++)
        coefficients[j] = (struct axpby){.alpha = 1 / scale};
    TEMPORARY struct field wide = copy_or_view(field, field->layout, DOUBLE);
    const struct field quotient = field_like(&wide, DOUBLE);
    algebra_zero(&quotient);
    algebra_column_axpby(coefficients, &wide, &quotient);
    return quotient;
}

void array_export(const struct host_array *array, enum parity_set parity, const struct field *field)
{
    TEMPORARY struct field whole = parity ? parity_extended(field, parity) : field_view(field);
    if (!runtime_ok(field->rt))
        return;
    /* It is the scaled values that must fit the array's precision. */
    TEMPORARY struct field scaled =
        array->scale != 1 ? divided(&whole, array->scale) : field_view(&whole);
    TEMPORARY struct field sites =
        checked_copy_of(&scaled, host_layout(field, parity), array->precision, "the field");
    if (array->paired_links && runtime_ok(field->rt))
        regroup(&sites);
    move_sites(array, &sites, false);
}
