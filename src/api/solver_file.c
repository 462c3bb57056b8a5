/* Hierarchies as directories: starmg_solver_save, starmg_solver_check_save and
 * starmg_solver_load. */
#include "src/api/field_file.h"
#include "src/api/solver.h"
#include "src/api/solver_manifest.h"
#include "src/io/message.h"
#include <stdlib.h>

/* ---- Saving ---------------------------------------------------------------------------------- */

/* A save takes names that no file has, so other people's files are never in its way. */
enum { NO_FIXED_NAMES = 0 };

static bool write_part(struct save *save, starmg_solver *solver, int level, int part,
                       struct hierarchy_manifest *manifest)
{
    const starmg_field *field;
    if (starmg_solver_field(solver, level, part, &field) != STARMG_SUCCESS)
        return false;
    struct hierarchy_file *file = &manifest->file[level][part];
    file->shape = file_shape_of(field);
    file->is_double = field->spec.precision == STARMG_DOUBLE;
    return file_save_field(save, field, generation_name(manifest->generation, level, part).text,
                           &file->crc);
}

static bool write_generation(struct save *save, starmg_solver *solver,
                             struct hierarchy_manifest *manifest)
{
    manifest->generation = generation_unused(save->directory, save->comm);
    for (int level = 0; level < manifest->options.levels - 1; level++)
        for (int part = 0; part < GENERATION_PARTS; part++)
            if (!write_part(save, solver, level, part, manifest))
                return false;
    return true;
}

static void write_folder(const struct folder *folder, starmg_solver *solver,
                         struct hierarchy_manifest *manifest)
{
    struct hierarchy_manifest earlier;
    struct save save = file_plan_save(folder, &hierarchy_directory, &earlier, NO_FIXED_NAMES);
    char *text = save_begin(&save) && write_generation(&save, solver, manifest)
                     ? hierarchy_manifest_format(manifest)
                     : NULL;
    save_finish(&save, text);
    free(text);
}

starmg_status starmg_solver_check_save(starmg_context *context, const char *directory)
{
    struct hierarchy_manifest earlier;
    return file_check_save(context, directory, &hierarchy_directory, &earlier, NO_FIXED_NAMES);
}

starmg_status starmg_solver_save(starmg_solver *solver, const char *directory)
{
    if (!solver)
        return STARMG_ERROR_ARGUMENT;
    struct folder folder = file_enter_folder(solver->object.context, directory);
    struct hierarchy_manifest manifest = {.parameters = solver->parameters,
                                          .options = solver->hierarchy.options};
    refuse_if(folder.error, manifest.options.method != STARMG_MULTIGRID,
              "BiCGStab and CG have no hierarchy to save; use multigrid");
    if (file_agree_on_path(folder.context, directory, folder.error) && solver_catch_up(solver)) {
        manifest.identity =
            identity_of(solver_type(solver), &solver->hierarchy.exact, solver->hierarchy.mu);
        if (call_agree(folder.context))
            write_folder(&folder, solver, &manifest);
    }
    return call_leave(folder.context);
}

/* ---- Loading --------------------------------------------------------------------------------- */

static bool check_operator(const struct folder *folder, const starmg_operator *op,
                           const struct hierarchy_manifest *manifest,
                           const starmg_solver_load_options *options)
{
    const struct identity given = identity_of(op->type, &op->dirac, op->mu);
    if (identity_check_spinors(&manifest->identity, &given, "set the solver up again",
                               folder->error) &&
        !options->allow_other_operator) {
        const struct differences list =
            identity_differences(&manifest->identity, &manifest->parameters, &given,
                                 &op->parameters, options->allow_other_mass);
        if (*list.text)
            error_set(folder->error, STARMG_ERROR_ARGUMENT,
                      "was saved for %s; set the solver up again, or use these vectors with "
                      "allow_other_operator (--allow-other-operator)",
                      list.text);
    }
    call_agree(folder->context);
    return message_name_file(folder->error, folder->path);
}

static bool check_has_manifest(const struct folder *folder, const struct snapshot *snapshot)
{
    return snapshot->has_manifest ||
           REFUSE(folder->error,
                  "%s: has no " HIERARCHY_NAME "; name a directory that a solver was saved in. "
                  "Saved eigenvectors are for CG (--solver cg)",
                  folder->path);
}

static bool verify_shape(const struct folder *folder, const char *path, const starmg_field *field,
                         const struct npy_shape *stated)
{
    const struct npy_shape shape = file_shape_of(field);
    if (memcmp(shape.extent, stated->extent, sizeof shape.extent) != 0)
        error_set(folder->error, STARMG_ERROR_FILE,
                  "has shape %s, but " HIERARCHY_NAME " states %s; " HIERARCHY_FIX,
                  npy_name_shape(&shape).text, npy_name_shape(stated).text);
    return message_name_file(folder->error, path);
}

static bool read_part(const struct folder *folder, struct snapshot *snapshot,
                      const struct hierarchy_manifest *manifest, int level, int part,
                      starmg_field **field)
{
    const struct hierarchy_file *file = &manifest->file[level][part];
    const int index = level * GENERATION_PARTS + part;
    if (!snapshot_verify(snapshot, index,
                         "does not match its checksum in " HIERARCHY_NAME
                         ", so it is truncated or damaged; " HIERARCHY_FIX,
                         folder->error))
        return false;
    *field = file_load_field(folder, snapshot, index, STARMG_FIELD_VECTORS,
                             file->is_double ? STARMG_DOUBLE : STARMG_SINGLE);
    return *field &&
           verify_shape(folder, snapshot_path(snapshot, index).text, *field, &file->shape);
}

static bool read_generation(const struct folder *folder, struct snapshot *snapshot,
                            const struct hierarchy_manifest *manifest, struct saved_level *saved)
{
    for (int level = 0; level < manifest->options.levels - 1; level++)
        if (!read_part(folder, snapshot, manifest, level, STARMG_LEVEL_VECTORS,
                       &saved[level].vectors) ||
            !read_part(folder, snapshot, manifest, level, STARMG_LEVEL_COORDINATES,
                       &saved[level].coordinates))
            return false;
    return true;
}

static void read_folder(const struct folder *folder, const starmg_operator *op,
                        const starmg_solver_load_options *options, starmg_solver **solver)
{
    struct snapshot snapshot;
    struct hierarchy_manifest manifest;
    struct saved_level saved[STARMG_MAX_LEVELS] = {0};
    const int lock = directory_lock(folder->path, DIRECTORY_READ, folder->comm, folder->log);
    const bool complete = snapshot_take(&snapshot, folder->path, &hierarchy_directory, &manifest,
                                        folder->comm, folder->error) &&
                          check_has_manifest(folder, &snapshot) &&
                          check_operator(folder, op, &manifest, options) &&
                          read_generation(folder, &snapshot, &manifest, saved);
    snapshot_release(&snapshot);
    directory_unlock(lock);
    if (complete) {
        solver_restore(op, &manifest.options, saved, solver);
        message_name_file(folder->error, folder->path);
    }
    for (int level = 0; level < STARMG_MAX_LEVELS; level++) {
        starmg_field_destroy(saved[level].vectors);
        starmg_field_destroy(saved[level].coordinates);
    }
}

starmg_status starmg_solver_load(const starmg_operator *op, const char *directory,
                                 const starmg_solver_load_options *options, starmg_solver **solver)
{
    if (solver)
        *solver = NULL;
    if (!op)
        return STARMG_ERROR_ARGUMENT;
    struct folder folder = file_enter_folder(call_context_of_operator(op), directory);
    starmg_solver_load_options chosen;
    require(folder.error, solver, "solver");
    struct_read(folder.error, &chosen, sizeof chosen, options);
    solver_check_precision(folder.error, &op->dirac);
    if (file_agree_on_path(folder.context, directory, folder.error) &&
        CALL_AGREE_ON(folder.context, "allow_other_operator or allow_other_mass",
                      chosen.allow_other_operator != 0, chosen.allow_other_mass != 0) &&
        file_check_folder(&folder))
        read_folder(&folder, op, &chosen, solver);
    return call_leave(folder.context);
}
