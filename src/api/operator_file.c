/* Coarse operators as directories of .npy files with a manifest: starmg_operator_save,
 * starmg_operator_check_save and starmg_operator_load. */
#include "src/api/field_file.h"
#include "src/api/objects.h"
#include "src/io/manifest.h"
#include "src/io/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
                                  .symmetric = info.symmetric,
                                  .fine_operator = coarse->parameters};
    manifest->coarsening = (struct manifest_coarsening){.is_known = coarse->origin.hops != 0,
                                                        .kind = coarse->origin.kind,
                                                        .mu_factor = coarse->mu_factor,
                                                        .truncated_axes = coarse->truncated_axes};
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

static void write_folder(const struct folder *folder, const starmg_field *const fields[SAVED_FILES],
                         struct manifest *manifest)
{
    unsigned wanted = 0;
    for (enum saved_file file = 0; file < SAVED_FILES; file++) {
        manifest->file[file].listed = fields[file] != NULL;
        wanted |= fields[file] ? 1U << file : 0;
    }
    struct manifest earlier;
    struct save save = file_plan_save(folder, &manifest_directory, &earlier, wanted);
    bool going = save_begin(&save);
    for (enum saved_file file = 0; going && file < SAVED_FILES; file++)
        going = !fields[file] || file_save_field(&save, fields[file], manifest_file_names[file],
                                                 &manifest->file[file].crc);
    char *text = going ? manifest_format(manifest) : NULL;
    save_finish(&save, text);
    free(text);
}

starmg_status starmg_operator_check_save(starmg_context *context, const char *directory)
{
    struct manifest earlier;
    return file_check_save(context, directory, &manifest_directory, &earlier,
                           (1U << SAVED_FILES) - 1);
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
static bool verify_checksums(struct snapshot *snapshot, struct error *error)
{
    for (enum saved_file file = 0; file < SAVED_FILES; file++) {
        const bool is_needed = file == SAVED_X || file == SAVED_Y;
        if (snapshot->listing.file[file].listed && (is_needed || snapshot->present[file]) &&
            !snapshot_verify(snapshot, (int)file,
                             "does not match its checksum in the manifest, so it is truncated, "
                             "damaged or edited; restore it, or to load edited "
                             "files " MANIFEST_BYPASS,
                             error))
            return false;
    }
    return true;
}

/* X holds the hops inside an aggregate, times kappa. Another kappa would rescale only Y. */
static bool check_kappa(const struct folder *folder, bool has_manifest, double saved, double given)
{
    const double typing_error = 1e-9;
    if (!has_manifest && given == 0)
        error_set(folder->error, STARMG_ERROR_FILE,
                  "has no " MANIFEST_NAME "; give kappa (--kappa) to load X.npy and Y.npy");
    if (has_manifest && given != 0 && !(fabs(given - saved) <= typing_error * fabs(saved)))
        error_set(folder->error, STARMG_ERROR_ARGUMENT,
                  "its " MANIFEST_NAME " has kappa = %.13g, not %.13g, and X depends on it; leave "
                  "out kappa (--kappa), or coarsen again with the new one",
                  saved, given);
    return message_name_file(folder->error, folder->path);
}

static starmg_field *read_part(const struct folder *folder, struct snapshot *snapshot,
                               enum saved_file file, starmg_precision precision)
{
    const starmg_field_kind kind =
        file == SAVED_X ? STARMG_FIELD_COARSE_SITE : STARMG_FIELD_COARSE_LINKS;
    if (snapshot->has_manifest)
        return file_load_field(folder, snapshot, (int)file, kind, precision);
    starmg_field *field = NULL;
    starmg_field_read(folder->context, snapshot_path(snapshot, (int)file).text, kind, precision,
                      &field);
    return field;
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

static void restore_origin(starmg_operator *coarse, const struct manifest *manifest)
{
    const struct manifest_coarsening *how = &manifest->coarsening;
    coarse->parameters = manifest->fine_operator;
    coarse->mu_factor = how->mu_factor;
    coarse->truncated_axes = how->truncated_axes;
    coarse->origin =
        (struct coarsening){.kind = how->kind,
                            .hops = ALL_AXES | (ALL_AXES & ~how->truncated_axes) << AXES,
                            .shift = 2 * manifest->kappa * manifest->mu * how->mu_factor};
}

static void read_operator(const struct folder *folder, struct snapshot *snapshot,
                          const starmg_operator_load_options *options,
                          const struct manifest *manifest, starmg_operator **coarse)
{
    starmg_field *x = read_part(folder, snapshot, SAVED_X, options->precision);
    starmg_field *y = x ? read_part(folder, snapshot, SAVED_Y, options->precision) : NULL;
    if (y) {
        const starmg_operator_options parts = {
            .size = sizeof parts,
            .type = STARMG_COARSE,
            .precision = options->precision,
            .kappa = snapshot->has_manifest ? manifest->kappa : options->kappa,
            .mu = manifest->mu,
            .x = x,
            .y = y,
            .symmetric = manifest->symmetric,
            .twist = manifest->twist,
        };
        if (check_shapes(folder, x, y, manifest) &&
            starmg_operator_create(folder->context, &parts, coarse) == STARMG_SUCCESS &&
            manifest->coarsening.is_known)
            restore_origin(*coarse, manifest);
        message_name_file(folder->error, folder->path);
    }
    starmg_field_destroy(y);
    starmg_field_destroy(x);
}

static void read_folder(const struct folder *folder, const starmg_operator_load_options *options,
                        starmg_operator **coarse)
{
    struct snapshot snapshot;
    struct manifest manifest;
    const int lock = directory_lock(folder->path, DIRECTORY_READ, folder->comm, folder->log);
    if (snapshot_take(&snapshot, folder->path, &manifest_directory, &manifest, folder->comm,
                      folder->error) &&
        check_kappa(folder, snapshot.has_manifest, manifest.kappa, options->kappa) &&
        verify_checksums(&snapshot, folder->error))
        read_operator(folder, &snapshot, options, &manifest, coarse);
    snapshot_release(&snapshot);
    directory_unlock(lock);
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
    require(folder.error, coarse, "coarse");
    struct_read(folder.error, &chosen, sizeof chosen, options);
    if (file_agree_on_path(context, directory, folder.error) &&
        call_agree_on(context, &chosen.kappa, sizeof chosen.kappa, "kappa") &&
        file_check_folder(&folder) && coarse)
        read_folder(&folder, &chosen, coarse);
    return call_leave(context);
}
