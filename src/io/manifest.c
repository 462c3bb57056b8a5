/* manifest.json: see manifest.h. */
#include "src/io/manifest.h"

#include "src/io/directory.h"
#include "src/io/message.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_NAME "starmg-coarse-operator"
#define FIX "restore it, or " MANIFEST_BYPASS

enum { VERSION = 1 };

const char *const manifest_file_names[SAVED_FILES] = {"X.npy", "Y.npy", "V.npy", "Xinv.npy",
                                                      "Yhat.npy"};

static const char *const precision_names[] = {"double", "single", "half", "quarter"};

static bool refuse_member(const char *key, const char *wanted, struct error *error)
{
    return REFUSE(error, "\"%s\" is missing or is not %s; " FIX, key, wanted);
}

static bool check_format(const json_t *root, struct error *error)
{
    const char *format = json_string_value(json_object_get(root, "format"));
    if (!format || strcmp(format, FORMAT_NAME) != 0)
        return refuse_member("format", "\"" FORMAT_NAME "\"", error);
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version > VERSION)
        return REFUSE(error,
                      "has format version %" JSON_INTEGER_FORMAT
                      ", newer than the version %d that this StarMG reads; upgrade StarMG",
                      version, VERSION);
    return version >= 1 || refuse_member("version", "a positive integer", error);
}

static bool to_count(const json_t *value, int limit, int *count)
{
    json_int_t wide = json_integer_value(value);
    *count = wide >= 1 && wide <= limit ? (int)wide : 0;
    return *count > 0;
}

static bool get_extents(const json_t *root, const char *key, int extents[4], struct error *error)
{
    const json_t *array = json_object_get(root, key);
    bool valid = json_array_size(array) == 4;
    for (size_t axis = 0; valid && axis < 4; axis++)
        valid = to_count(json_array_get(array, axis), STARMG_MAX_EXTENT, &extents[axis]);
    return valid || refuse_member(key, "a list of four extents", error);
}

static bool get_real(const json_t *root, const char *key, double *real, struct error *error)
{
    const json_t *value = json_object_get(root, key);
    *real = json_number_value(value);
    return json_is_number(value) || refuse_member(key, "a number", error);
}

static bool get_flag(const json_t *root, const char *key, int *flag, struct error *error)
{
    const json_t *value = json_object_get(root, key);
    *flag = json_is_true(value);
    return json_is_boolean(value) || refuse_member(key, "true or false", error);
}

static bool get_precision(const json_t *root, starmg_precision *precision, struct error *error)
{
    const char *name = json_string_value(json_object_get(root, "precision"));
    for (*precision = STARMG_DOUBLE; name && *precision <= STARMG_QUARTER; ++*precision)
        if (strcmp(name, precision_names[*precision]) == 0)
            return true;
    return refuse_member("precision", "double, single, half or quarter", error);
}

static bool get_checksums(const json_t *root, struct manifest *manifest, struct error *error)
{
    const json_t *checksums = json_object_get(root, "crc32");
    for (int i = 0; i < SAVED_FILES; i++) {
        const json_t *entry = json_object_get(checksums, manifest_file_names[i]);
        if (!entry && i != SAVED_X && i != SAVED_Y)
            continue;
        struct text digits = {json_string_value(entry), json_string_length(entry)};
        if (!digits.start || !text_to_hexadecimal(digits, &manifest->file[i].crc))
            return REFUSE(error, "\"crc32\" has no valid checksum for %s; " FIX,
                          manifest_file_names[i]);
        manifest->file[i].listed = true;
    }
    return true;
}

static bool get_members(const json_t *root, struct manifest *manifest, struct error *error)
{
    return get_extents(root, "dims", manifest->dims, error) &&
           (to_count(json_object_get(root, "N"), STARMG_MAX_VECTORS, &manifest->vectors) ||
            refuse_member("N", "a number of vectors", error)) &&
           get_precision(root, &manifest->precision, error) &&
           get_real(root, "kappa", &manifest->kappa, error) &&
           get_real(root, "mu", &manifest->mu, error) &&
           get_flag(root, "symmetric", &manifest->symmetric, error) &&
           get_real(root, "twist", &manifest->twist, error) &&
           (!json_object_get(root, "block") ||
            get_extents(root, "block", manifest->block, error)) &&
           get_checksums(root, manifest, error);
}

bool manifest_parse(struct source *source, struct manifest *manifest, struct error *error)
{
    *manifest = (struct manifest){0};
    struct text text = {source_view(source, 0, source->size, error), source->size};
    if (!text.start)
        return false;
    text = text_unmarked(text);
    json_error_t fault;
    json_t *root = json_loadb(text.start, text.length, JSON_REJECT_DUPLICATES, &fault);
    if (!root)
        return REFUSE(error, "is not valid JSON (line %d: %s); " FIX, fault.line, fault.text);
    bool parsed = check_format(root, error) && get_members(root, manifest, error);
    json_decref(root);
    return parsed;
}

bool manifest_read(const char *path, MPI_Comm comm, struct manifest *manifest, struct error *error)
{
    struct source source = {0};
    if (directory_is_leader(comm) && source_open(&source, path, error))
        manifest_parse(&source, manifest, error);
    source_close(&source);
    if (!error_agree(error, comm))
        return false;
    MPI_Bcast(manifest, sizeof *manifest, MPI_BYTE, 0, comm);
    return true;
}

static json_t *pack_extents(const int extents[4])
{
    return json_pack("[iiii]", extents[0], extents[1], extents[2], extents[3]);
}

static json_t *pack_checksums(const struct manifest *manifest)
{
    json_t *checksums = json_object();
    for (int i = 0; i < SAVED_FILES; i++)
        if (manifest->file[i].listed &&
            json_object_set_new(checksums, manifest_file_names[i],
                                json_sprintf("%08" PRIx32, manifest->file[i].crc)) != 0) {
            json_decref(checksums);
            return NULL;
        }
    return checksums;
}

static json_t *pack(const struct manifest *manifest)
{
    json_t *root =
        json_pack("{ss si so si ss sf sf sb sf so so}", "format", FORMAT_NAME, "version", VERSION,
                  "dims", pack_extents(manifest->dims), "N", manifest->vectors, "precision",
                  precision_names[manifest->precision], "kappa", manifest->kappa, "mu",
                  manifest->mu, "symmetric", manifest->symmetric, "twist", manifest->twist, "block",
                  pack_extents(manifest->block), "crc32", pack_checksums(manifest));
    if (!manifest->file[SAVED_V].listed)
        json_object_del(root, "block");
    return root;
}

char *manifest_format(const struct manifest *manifest)
{
    json_t *root = pack(manifest);
    size_t length = json_dumpb(root, NULL, 0, JSON_INDENT(2));
    char *text = length > 0 ? calloc(length + 2, 1) : NULL;
    if (text && json_dumpb(root, text, length, JSON_INDENT(2)) == length) {
        text[length] = '\n';
    } else {
        free(text);
        text = NULL;
    }
    json_decref(root);
    return text;
}
