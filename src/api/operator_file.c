/* Coarse operators as directories of .npy files with a manifest: starmg_operator_save and
 * starmg_operator_load. */
#include "src/api/call.h"
#include "src/api/field_file.h"
#include "src/io/crc.h"
#include "src/io/manifest.h"
#include "src/io/message.h"

#include <stdlib.h>
#include <string.h>

static struct path path_of(const struct folder *folder, enum saved_file file)
{
    return directory_join(folder->path, manifest_file_names[file]);
}

/* ---- Saving ---------------------------------------------------------------------------------- */

static bool describe_operator(const starmg_operator *coarse, struct manifest *manifest,
                              struct error *error)
{
    starmg_operator_info info = {.size = sizeof info};
    starmg_operator_describe(coarse, &info);
    *manifest = (struct manifest){.vectors = info.colours,
                                  .precision = info.precision,
                                  .kappa = info.kappa,
                                  .mu = info.mu,
                                  .twist = info.twist,
                                  .symmetric = info.symmetric};
    memcpy(manifest->dims, info.dims, sizeof info.dims);
    return info.type == STARMG_COARSE ||
           error_set(error, STARMG_ERROR_ARGUMENT,
                     "only a coarse operator can be saved; coarsen this one first");
}

static bool describe_transfer(const starmg_transfer *transfer, struct manifest *manifest,
                              struct error *error)
{
    starmg_transfer_info info = {.size = sizeof info};
    starmg_transfer_describe(transfer, &info);
    memcpy(manifest->block, info.block, sizeof info.block);
    return (info.vectors == manifest->vectors &&
            memcmp(info.coarse_dims, manifest->dims, sizeof manifest->dims) == 0) ||
           error_set(error, STARMG_ERROR_ARGUMENT,
                     "the transfer leads to a %s lattice with N = %d, but the operator is on %s "
                     "with N = %d; pass the transfer that made it",
                     message_extents(info.coarse_dims).text, info.vectors,
                     message_extents(manifest->dims).text, manifest->vectors);
}

/* Borrows every field to be saved. This is where Xinv is computed, and may prove singular. */
static bool gather_fields(const struct folder *folder, starmg_operator *coarse,
                          const starmg_operator_save_options *options,
                          const starmg_field *fields[SAVED_FILES])
{
    const int wanted[2] = {options->transfer != NULL, options->inverse != 0};
    if (!call_agree_on(folder->context, wanted, sizeof wanted, "the files to save"))
        return false;
    if (options->transfer &&
        (starmg_transfer_vectors(options->transfer, &fields[SAVED_V]) != STARMG_SUCCESS ||
         call_context_of_field(fields[SAVED_V]) != folder->context))
        return error_set(folder->error, STARMG_ERROR_ARGUMENT,
                         "the transfer belongs to another context than the operator");
    starmg_operator_field(coarse, STARMG_PART_X, &fields[SAVED_X]);
    starmg_operator_field(coarse, STARMG_PART_LINKS, &fields[SAVED_Y]);
    if (options->inverse) {
        starmg_operator_field(coarse, STARMG_PART_XINV, &fields[SAVED_XINV]);
        starmg_operator_field(coarse, STARMG_PART_YHAT, &fields[SAVED_YHAT]);
    }
    return call_agree(folder->context);
}

static bool stage_fields(const struct folder *folder, struct staging *staging,
                         const starmg_field *const fields[SAVED_FILES], struct manifest *manifest)
{
    for (enum saved_file file = 0; file < SAVED_FILES; file++) {
        manifest->file[file].listed = fields[file] != NULL;
        if (fields[file] && !file_stage_field(staging, fields[file], path_of(folder, file).text,
                                              &manifest->file[file].crc, folder->error))
            return false;
    }
    return true;
}

/* A name alone does not make a file ours: a V.npy may be the user's own null vectors. It is ours if
 * it still has the checksum that the earlier manifest gives it. */
static bool is_from_earlier_save(const struct folder *folder, const struct manifest *earlier,
                                 enum saved_file file)
{
    struct error ignored = {0};
    uint32_t crc;
    return earlier->file[file].listed &&
           crc_of_file(path_of(folder, file).text, folder->comm, &crc, &ignored) &&
           crc == earlier->file[file].crc;
}

static bool stage_stale_files(const struct folder *folder, struct staging *staging,
                              const struct manifest *manifest)
{
    struct manifest earlier;
    struct error ignored = {0};
    if (!document_read(directory_join(folder->path, MANIFEST_NAME).text, folder->comm,
                       &manifest_kind, &earlier, &ignored))
        return true;
    for (enum saved_file file = 0; file < SAVED_FILES; file++) {
        struct path path = path_of(folder, file);
        if (!manifest->file[file].listed && is_from_earlier_save(folder, &earlier, file) &&
            !staging_add_removal(staging, path.text, folder->error))
            return message_name_file(folder->error, path.text);
    }
    return true;
}

static void stage_manifest(const struct folder *folder, struct staging *staging,
                           const struct manifest *manifest)
{
    char *text = manifest_format(manifest);
    staging_add_text(staging, directory_join(folder->path, MANIFEST_NAME).text, text,
                     folder->error);
    free(text);
}

/* The manifest goes last, so that it never vouches for files that are not yet in place. */
static void write_folder(const struct folder *folder, const starmg_field *const fields[SAVED_FILES],
                         struct manifest *manifest)
{
    struct made_directories made;
    struct staging staging = {.comm = folder->comm};
    directory_make(folder->path, folder->comm, &made, folder->error);
    if (message_name_file(folder->error, folder->path) &&
        stage_fields(folder, &staging, fields, manifest) &&
        stage_stale_files(folder, &staging, manifest))
        stage_manifest(folder, &staging, manifest);
    if (!staging_finish(&staging, folder->error))
        directory_unmake(&made);
}

starmg_status starmg_operator_save(starmg_operator *coarse, const char *directory,
                                   const starmg_operator_save_options *options)
{
    if (!coarse)
        return STARMG_ERROR_ARGUMENT;
    struct folder folder = file_enter_folder(call_context_of_operator(coarse), directory);
    starmg_operator_save_options chosen = {0};
    struct manifest manifest;
    if (struct_read(folder.error, &chosen, sizeof chosen, options) &&
        describe_operator(coarse, &manifest, folder.error) && chosen.transfer)
        describe_transfer(chosen.transfer, &manifest, folder.error);

    const starmg_field *fields[SAVED_FILES] = {0};
    if (file_agree_on_path(folder.context, directory, folder.error) &&
        gather_fields(&folder, coarse, &chosen, fields))
        write_folder(&folder, fields, &manifest);
    return call_leave(folder.context);
}

/* ---- Loading --------------------------------------------------------------------------------- */

/* Files that loading does not need may have been deleted, to save space. */
static bool verify_checksums(const struct folder *folder, const struct manifest *manifest)
{
    for (enum saved_file file = 0; file < SAVED_FILES; file++) {
        if (!manifest->file[file].listed ||
            !directory_has(folder->path, manifest_file_names[file], folder->comm))
            continue;
        if (!file_verify_checksum(
                folder, path_of(folder, file).text, manifest->file[file].crc,
                "does not match its checksum in the manifest, so it is truncated, damaged or "
                "edited; restore it, or to load edited files " MANIFEST_BYPASS))
            return false;
    }
    return true;
}

/* Leaves the manifest zero if there is none and the caller has given kappa. */
static bool read_manifest(const struct folder *folder, bool kappa_given, struct manifest *manifest)
{
    *manifest = (struct manifest){0};
    if (!file_check_folder(folder))
        return false;
    if (!directory_has(folder->path, MANIFEST_NAME, folder->comm)) {
        if (!kappa_given)
            error_set(folder->error, STARMG_ERROR_FILE,
                      "has no " MANIFEST_NAME "; give kappa (--kappa) to load X.npy and Y.npy");
        return message_name_file(folder->error, folder->path);
    }
    struct path path = directory_join(folder->path, MANIFEST_NAME);
    document_read(path.text, folder->comm, &manifest_kind, manifest, folder->error);
    return message_name_file(folder->error, path.text) && verify_checksums(folder, manifest);
}

static bool check_shape(const struct folder *folder, const starmg_field *x, const char *other,
                        const int dims[4], int vectors)
{
    starmg_field_spec spec = {.size = sizeof spec};
    starmg_field_describe(x, &spec);
    if (spec.colours != vectors || memcmp(spec.dims, dims, sizeof spec.dims) != 0)
        error_set(folder->error, STARMG_ERROR_FILE,
                  "X.npy is for a %s lattice with N = %d, but %s for %s with N = %d; use files "
                  "that were saved together",
                  message_extents(spec.dims).text, spec.colours, other, message_extents(dims).text,
                  vectors);
    return folder->error->status == STARMG_SUCCESS;
}

static bool check_shapes(const struct folder *folder, const starmg_field *x, const starmg_field *y,
                         const struct manifest *manifest)
{
    starmg_field_spec links = {.size = sizeof links};
    starmg_field_describe(y, &links);
    return check_shape(folder, x, "Y.npy", links.dims, links.colours) &&
           (manifest->vectors == 0 ||
            check_shape(folder, x, MANIFEST_NAME, manifest->dims, manifest->vectors));
}

static void read_operator(const struct folder *folder, const starmg_operator_load_options *options,
                          const struct manifest *manifest, starmg_operator **coarse)
{
    starmg_field *x = NULL, *y = NULL;
    if (starmg_field_read(folder->context, path_of(folder, SAVED_X).text, STARMG_FIELD_COARSE_SITE,
                          options->precision, &x) == STARMG_SUCCESS &&
        starmg_field_read(folder->context, path_of(folder, SAVED_Y).text, STARMG_FIELD_COARSE_LINKS,
                          options->precision, &y) == STARMG_SUCCESS) {
        const starmg_operator_options parts = {
            .size = sizeof parts,
            .type = STARMG_COARSE,
            .precision = options->precision,
            .kappa = options->kappa != 0 ? options->kappa : manifest->kappa,
            .mu = manifest->mu,
            .x = x,
            .y = y,
            .symmetric = manifest->symmetric,
            .twist = manifest->twist,
        };
        if (check_shapes(folder, x, y, manifest))
            starmg_operator_create(folder->context, &parts, coarse);
        message_name_file(folder->error, folder->path);
    }
    starmg_field_destroy(y);
    starmg_field_destroy(x);
}

starmg_status starmg_operator_load(starmg_context *context, const char *directory,
                                   const starmg_operator_load_options *options,
                                   starmg_operator **coarse)
{
    if (coarse)
        *coarse = NULL;
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct folder folder = file_enter_folder(context, directory);
    starmg_operator_load_options chosen = {0};
    struct manifest manifest;
    require(folder.error, coarse, "coarse");
    struct_read(folder.error, &chosen, sizeof chosen, options);
    if (file_agree_on_path(context, directory, folder.error) &&
        call_agree_on(context, &chosen.kappa, sizeof chosen.kappa, "kappa") &&
        read_manifest(&folder, chosen.kappa != 0, &manifest))
        read_operator(&folder, &chosen, &manifest, coarse);
    return call_leave(context);
}
