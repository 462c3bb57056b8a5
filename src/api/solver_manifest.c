/* hierarchy.json: see solver_manifest.h. Whether the options make sense is left to the solver. */
#include "src/api/solver_manifest.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

/* From STARMG_INNER_SINGLE on. */
static const char *const precision_names[] = {"single", "half", "quarter", "double", NULL};
static const char *const dtype_names[] = {"complex64", "complex128", NULL};

enum { FILE_AXES = 7 };

/* ---- Reading --------------------------------------------------------------------------------- */

static bool get_count(struct node object, const char *key, int *count)
{
    return document_get_int(object, key, 0, INT_MAX, count);
}

static bool get_mark(struct node object, const char *key, starmg_complex_d *mark)
{
    struct node parts = document_member(object, key);
    return document_get_real(parts, "re", &mark->re) && document_get_real(parts, "im", &mark->im);
}

static bool get_identity(struct node op, struct identity *identity)
{
    int type;
    if (!document_get_choice(op, "type", parameters_type_names, &type))
        return false;
    identity->type = type;
    return document_get_extents(op, "dims", identity->dims) &&
           get_count(op, "spins", &identity->spins) &&
           get_count(op, "colours", &identity->colours) &&
           document_get_real(op, "kappa", &identity->kappa) &&
           document_get_real(op, "mu", &identity->mu) &&
           document_get_real(op, "mass", &identity->mass) &&
           get_mark(op, "links_mark", &identity->links_mark) &&
           get_mark(op, "site_mark", &identity->site_mark);
}

/* A string, because readers of JSON differ on integers of 64 bits. */
static bool get_seed(struct node root, uint64_t *seed)
{
    const char *digits = json_string_value(json_object_get(root.json, "seed"));
    char *end = NULL;
    errno = 0;
    if (digits && isdigit((unsigned char)*digits))
        *seed = strtoumax(digits, &end, 10);
    return (end && !*end && errno == 0) || document_refuse(root, "seed", "a string of digits");
}

static bool get_options(struct node root, starmg_solver_options *options)
{
    int precision;
    if (!document_get_choice(root, "precision", precision_names, &precision))
        return false;
    *options = (starmg_solver_options){.size = sizeof *options,
                                       .inner_precision = STARMG_INNER_SINGLE + precision};
    return document_get_flag(root, "allow_truncation", &options->allow_truncation) &&
           get_seed(root, &options->seed) &&
           get_count(root, "bootstrap_iterations", &options->bootstrap_iterations);
}

static bool get_shape(struct node file, struct npy_shape *shape)
{
    const json_t *extents = json_object_get(file.json, "shape");
    shape->axes = FILE_AXES;
    for (int axis = 0; axis < FILE_AXES; axis++)
        shape->extent[axis] = json_integer_value(json_array_get(extents, axis));
    return json_array_size(extents) == FILE_AXES ||
           document_refuse(file, "shape", "a list of seven extents");
}

static bool get_files(struct node level, struct hierarchy_file files[GENERATION_PARTS])
{
    for (int part = 0; part < GENERATION_PARTS; part++) {
        struct node file = document_member(level, generation_part_names[part]);
        if (!get_shape(file, &files[part].shape) ||
            !document_get_choice(file, "dtype", dtype_names, &files[part].is_double))
            return false;
        if (!document_to_crc(json_object_get(file.json, "crc32"), &files[part].crc))
            return document_refuse(file, "crc32", "a checksum");
    }
    return true;
}

static bool get_iterations(struct node level, int l, starmg_solver_options *options)
{
    return get_count(level, "smoothing", &options->smoothing[l]) &&
           get_count(level, "krylov", &options->krylov[l]) &&
           document_get_real(level, "coarse_tolerance", &options->coarse_tolerance[l]);
}

static bool get_coarsening(struct node level, int l, struct hierarchy_manifest *manifest)
{
    starmg_solver_options *options = &manifest->options;
    return document_get_extents(level, "block", options->block[l]) &&
           document_get_int(level, "vectors", 1, STARMG_MAX_VECTORS, &options->vectors[l]) &&
           document_get_real(level, "mu_factor", &options->mu_factor[l]) &&
           get_count(level, "setup_iterations", &options->setup_iterations[l]) &&
           get_count(level, "refresh_iterations", &options->refresh_iterations[l]) &&
           get_files(level, manifest->file[l]);
}

static bool get_levels(struct node root, struct hierarchy_manifest *manifest)
{
    struct node list = document_member(root, "levels");
    const size_t count = json_array_size(list.json);
    if (count < 2 || count > STARMG_MAX_LEVELS)
        return document_refuse(root, "levels", "a list of the levels");
    const int levels = manifest->options.levels = (int)count;
    for (int l = 0; l < levels; l++) {
        struct node level = document_element(list, l);
        if (!get_iterations(level, l, &manifest->options) ||
            (l < levels - 1 && !get_coarsening(level, l, manifest)))
            return false;
    }
    return true;
}

static bool get_members(struct node root, void *content)
{
    struct hierarchy_manifest *manifest = content;
    parameters_get(document_member(root, "parameters"), &manifest->parameters);
    return document_get_int(root, "generation", 1, INT_MAX, &manifest->generation) &&
           get_identity(document_member(root, "operator"), &manifest->identity) &&
           get_options(root, &manifest->options) && get_levels(root, manifest);
}

const struct document_kind hierarchy_manifest_kind = {.format = "starmg-hierarchy",
                                                      .version = 1,
                                                      .fix = HIERARCHY_FIX,
                                                      .checksummed = true,
                                                      .parse = get_members,
                                                      .size = sizeof(struct hierarchy_manifest)};

static void list_files(const void *content, struct listing *listing)
{
    const struct hierarchy_manifest *manifest = content;
    listing->count = 0;
    for (int level = 0; level < manifest->options.levels - 1; level++)
        for (int part = 0; part < GENERATION_PARTS; part++)
            listing->file[listing->count++] =
                (struct listed_file){generation_name(manifest->generation, level, part), true,
                                     manifest->file[level][part].crc};
}

const struct saved_format hierarchy_directory = {HIERARCHY_NAME, &hierarchy_manifest_kind,
                                                 list_files};

/* ---- Writing --------------------------------------------------------------------------------- */

static json_t *pack_mark(starmg_complex_d mark)
{
    return json_pack("{sf sf}", "re", mark.re, "im", mark.im);
}

static json_t *pack_identity(const struct identity *identity)
{
    return json_pack("{ss so si si sf sf sf so so}", "type", parameters_type_names[identity->type],
                     "dims", document_extents(identity->dims), "spins", identity->spins, "colours",
                     identity->colours, "kappa", identity->kappa, "mu", identity->mu, "mass",
                     identity->mass, "links_mark", pack_mark(identity->links_mark), "site_mark",
                     pack_mark(identity->site_mark));
}

static json_t *pack_file(const struct hierarchy_file *file)
{
    const int64_t *n = file->shape.extent;
    return json_pack("{s[iiiiiii] ss so}", "shape", (int)n[0], (int)n[1], (int)n[2], (int)n[3],
                     (int)n[4], (int)n[5], (int)n[6], "dtype", dtype_names[file->is_double],
                     "crc32", document_crc(file->crc));
}

static json_t *pack_coarsening(const struct hierarchy_manifest *manifest, int l)
{
    const starmg_solver_options *options = &manifest->options;
    const char *const *parts = generation_part_names;
    return json_pack("{so si sf si si so so}", "block", document_extents(options->block[l]),
                     "vectors", options->vectors[l], "mu_factor", options->mu_factor[l],
                     "setup_iterations", options->setup_iterations[l], "refresh_iterations",
                     options->refresh_iterations[l], parts[0], pack_file(&manifest->file[l][0]),
                     parts[1], pack_file(&manifest->file[l][1]));
}

static json_t *pack_level(const struct hierarchy_manifest *manifest, int l)
{
    const starmg_solver_options *options = &manifest->options;
    json_t *level = json_pack("{si si sf}", "smoothing", options->smoothing[l], "krylov",
                              options->krylov[l], "coarse_tolerance", options->coarse_tolerance[l]);
    json_t *coarsening = l < options->levels - 1 ? pack_coarsening(manifest, l) : json_object();
    if (json_object_update(level, coarsening) != 0) {
        json_decref(level);
        level = NULL;
    }
    json_decref(coarsening);
    return level;
}

static json_t *pack_levels(const struct hierarchy_manifest *manifest)
{
    json_t *list = json_array();
    for (int l = 0; l < manifest->options.levels; l++)
        if (json_array_append_new(list, pack_level(manifest, l)) != 0) {
            json_decref(list);
            return NULL;
        }
    return list;
}

char *hierarchy_manifest_format(const struct hierarchy_manifest *manifest)
{
    const starmg_solver_options *options = &manifest->options;
    json_t *members = json_pack("{si so so ss sb so si so}", "generation", manifest->generation,
                                "operator", pack_identity(&manifest->identity), "parameters",
                                parameters_pack(&manifest->parameters), "precision",
                                precision_names[options->inner_precision - STARMG_INNER_SINGLE],
                                "allow_truncation", options->allow_truncation, "seed",
                                json_sprintf("%" PRIu64, options->seed), "bootstrap_iterations",
                                options->bootstrap_iterations, "levels", pack_levels(manifest));
    return document_format(&hierarchy_manifest_kind, members);
}
