/* Hierarchies as directories: starmg_solver_save and starmg_solver_load.
 *
 * A save writes and flushes a new generation of files, and then renames a manifest that names it
 * over the earlier one. That one step replaces the hierarchy; only after it do the earlier files
 * go.
 */
#include "src/api/field_file.h"
#include "src/api/solver.h"
#include "src/api/solver_manifest.h"
#include "src/io/message.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* ---- Saving ---------------------------------------------------------------------------------- */

/* What a killed save left behind may be taking up the room that this one needs. */
static void remove_leftovers(const struct folder *folder)
{
    struct hierarchy_manifest earlier;
    struct error ignored = {0};
    if (document_read(directory_join(folder->path, HIERARCHY_NAME).text, folder->comm,
                      &hierarchy_manifest_kind, &earlier, &ignored))
        generation_remove_others(folder->path, earlier.generation, folder->comm);
}

static bool write_part(const struct folder *folder, starmg_solver *solver, int level, int part,
                       struct hierarchy_manifest *manifest)
{
    const starmg_field *field;
    if (starmg_solver_field(solver, level, part, &field) != STARMG_SUCCESS)
        return false;
    struct hierarchy_file *file = &manifest->file[level][part];
    file->shape = file_shape_of(field);
    file->is_double = field->spec.precision == STARMG_DOUBLE;
    struct path path = generation_path(folder->path, manifest->generation, level, part);
    return file_create_field(field, path.text, &file->crc, folder->error);
}

static bool write_generation(const struct folder *folder, starmg_solver *solver,
                             struct hierarchy_manifest *manifest)
{
    for (int level = 0; level < manifest->options.levels - 1; level++)
        for (int part = 0; part < GENERATION_PARTS; part++)
            if (!write_part(folder, solver, level, part, manifest))
                return false;
    if (directory_is_leader(folder->comm))
        directory_flush(folder->path);
    return true;
}

static bool commit(const struct folder *folder, const struct hierarchy_manifest *manifest)
{
    struct staging staging = {.comm = folder->comm};
    char *text = hierarchy_manifest_format(manifest);
    staging_add_text(&staging, directory_join(folder->path, HIERARCHY_NAME).text, text,
                     folder->error);
    free(text);
    return staging_finish(&staging, folder->error);
}

static bool replace_hierarchy(const struct folder *folder, starmg_solver *solver,
                              struct hierarchy_manifest *manifest)
{
    const int lock = directory_lock(folder->path, DIRECTORY_WRITE, folder->comm);
    remove_leftovers(folder);
    manifest->generation = generation_unused(folder->path, folder->comm);
    const bool replaced = write_generation(folder, solver, manifest) && commit(folder, manifest);
    if (replaced)
        generation_remove_others(folder->path, manifest->generation, folder->comm);
    else
        generation_remove(folder->path, manifest->generation, folder->comm);
    directory_unlock(lock);
    return replaced;
}

static void write_folder(const struct folder *folder, starmg_solver *solver,
                         struct hierarchy_manifest *manifest)
{
    struct made_directories made;
    directory_make(folder->path, folder->comm, &made, folder->error);
    if (!message_name_file(folder->error, folder->path) ||
        !replace_hierarchy(folder, solver, manifest))
        directory_unmake(&made);
}

starmg_status starmg_solver_save(starmg_solver *solver, const char *directory)
{
    if (!solver)
        return STARMG_ERROR_ARGUMENT;
    struct folder folder = file_enter_folder(solver->object.context, directory);
    struct hierarchy_manifest manifest = {.options = solver->hierarchy.options};
    refuse_if(folder.error, manifest.options.method != STARMG_MULTIGRID,
              "BiCGStab and CG have no hierarchy to save; use multigrid");
    if (file_agree_on_path(folder.context, directory, folder.error)) {
        manifest.identity =
            identity_of(solver_type(solver), &solver->hierarchy.exact, solver->hierarchy.mu);
        if (call_agree(folder.context))
            write_folder(&folder, solver, &manifest);
    }
    return call_leave(folder.context);
}

/* ---- Comparing operators --------------------------------------------------------------------- */

static bool check_same_spinors(const struct identity *saved, const struct identity *given,
                               struct error *error)
{
    return (memcmp(saved->dims, given->dims, sizeof saved->dims) == 0 &&
            saved->spins == given->spins && saved->colours == given->colours) ||
           error_set(error, STARMG_ERROR_ARGUMENT,
                     "was saved for spins, colours = %d, %d on %s, but the operator has %d, %d on "
                     "%s; set the solver up again",
                     saved->spins, saved->colours, message_extents(saved->dims).text, given->spins,
                     given->colours, message_extents(given->dims).text);
}

struct differences {
    char text[ERROR_MESSAGE_BYTES / 2];
};

__attribute__((format(printf, 2, 3))) static void note(struct differences *list, const char *format,
                                                       ...)
{
    size_t used = strlen(list->text);
    if (used > 0)
        used += (size_t)snprintf(list->text + used, sizeof list->text - used, " and ");
    va_list values;
    va_start(values, format);
    vsnprintf(list->text + used, sizeof list->text - used, format, values);
    va_end(values);
}

static void compare_parameter(struct differences *list, const char *name, double saved,
                              double given)
{
    if (fabs(saved - given) > MARK_TOLERANCE * fabs(saved))
        note(list, "%s = %.13g (not %.13g)", name, saved, given);
}

static bool marks_agree(starmg_complex_d a, starmg_complex_d b)
{
    return hypot(a.re - b.re, a.im - b.im) <= MARK_TOLERANCE;
}

static bool check_same_operator(const struct identity *saved, const struct identity *given,
                                struct error *error)
{
    struct differences list = {""};
    if (saved->type != given->type)
        note(&list, "the operator %s (not %s)", hierarchy_type_names[saved->type],
             hierarchy_type_names[given->type]);
    compare_parameter(&list, "kappa", saved->kappa, given->kappa);
    compare_parameter(&list, "mu", saved->mu, given->mu);
    compare_parameter(&list, "mass", saved->mass, given->mass);
    if (!marks_agree(saved->links_mark, given->links_mark))
        note(&list, "other links or boundary conditions");
    /* The site term follows the type, kappa and the links, so it is news only where they agree. */
    if (!*list.text && !marks_agree(saved->site_mark, given->site_mark))
        note(&list, saved->type == STARMG_COARSE ? "another X" : "another csw or clover term");
    return !*list.text ||
           error_set(error, STARMG_ERROR_ARGUMENT,
                     "was saved for %s; set the solver up again, or use these vectors with "
                     "allow_other_operator (--allow-other-operator)",
                     list.text);
}

static bool check_operator(const struct folder *folder, const starmg_operator *op,
                           const struct identity *saved, bool allow_other)
{
    const struct identity given = identity_of(op->type, &op->dirac, op->mu);
    if (check_same_spinors(saved, &given, folder->error) && !allow_other)
        check_same_operator(saved, &given, folder->error);
    call_agree(folder->context);
    return message_name_file(folder->error, folder->path);
}

/* ---- Loading --------------------------------------------------------------------------------- */

static bool read_manifest(const struct folder *folder, struct hierarchy_manifest *manifest)
{
    if (!directory_has(folder->path, HIERARCHY_NAME, folder->comm))
        return REFUSE(folder->error,
                      "%s: has no " HIERARCHY_NAME "; name a directory that a solver was saved in",
                      folder->path);
    struct path path = directory_join(folder->path, HIERARCHY_NAME);
    document_read(path.text, folder->comm, &hierarchy_manifest_kind, manifest, folder->error);
    return message_name_file(folder->error, path.text);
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

static bool read_part(const struct folder *folder, const struct hierarchy_manifest *manifest,
                      int level, int part, starmg_field **field)
{
    const struct hierarchy_file *file = &manifest->file[level][part];
    struct path path = generation_path(folder->path, manifest->generation, level, part);
    return file_verify_checksum(folder, path.text, file->crc,
                                "does not match its checksum in " HIERARCHY_NAME
                                ", so it is truncated or damaged; " HIERARCHY_FIX) &&
           starmg_field_read(folder->context, path.text, STARMG_FIELD_VECTORS,
                             file->is_double ? STARMG_DOUBLE : STARMG_SINGLE,
                             field) == STARMG_SUCCESS &&
           verify_shape(folder, path.text, *field, &file->shape);
}

static bool read_generation(const struct folder *folder, const struct hierarchy_manifest *manifest,
                            struct saved_level *saved)
{
    for (int level = 0; level < manifest->options.levels - 1; level++)
        if (!read_part(folder, manifest, level, STARMG_LEVEL_VECTORS, &saved[level].vectors) ||
            !read_part(folder, manifest, level, STARMG_LEVEL_COORDINATES,
                       &saved[level].coordinates))
            return false;
    return true;
}

static void read_folder(const struct folder *folder, const starmg_operator *op, bool allow_other,
                        starmg_solver **solver)
{
    struct hierarchy_manifest manifest;
    struct saved_level saved[STARMG_MAX_LEVELS] = {0};
    const int lock = directory_lock(folder->path, DIRECTORY_READ, folder->comm);
    const bool complete = read_manifest(folder, &manifest) &&
                          check_operator(folder, op, &manifest.identity, allow_other) &&
                          read_generation(folder, &manifest, saved);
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
    const bool allow_other = chosen.allow_other_operator;
    if (file_agree_on_path(folder.context, directory, folder.error) &&
        CALL_AGREE_ON(folder.context, "allow_other_operator", allow_other) &&
        file_check_folder(&folder))
        read_folder(&folder, op, allow_other, solver);
    return call_leave(folder.context);
}
