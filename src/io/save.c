/* Saving into a directory: see save.h. */
#include "src/io/save.h"

#include "src/io/incoming.h"
#include "src/io/message.h"
#include "src/io/output.h"
#include "src/io/temporary.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define LEFT_ALONE "a save does not replace it, so move it away or name another directory"

/* ---- What may be replaced -------------------------------------------------------------------- */

/* Zero unless the directory has a regular file of this name. A link is replaced as a link, so the
 * permissions of its target do not count. */
static mode_t mode_of(const struct save *save, const char *name)
{
    struct stat status;
    const bool is_regular =
        lstat(directory_join(save->directory, name).text, &status) == 0 && S_ISREG(status.st_mode);
    return is_regular ? status.st_mode : 0;
}

static bool check_not_protected(const struct save *save, const char *name)
{
    const struct path path = directory_join(save->directory, name);
    if (directory_is_leader(save->comm) && mode_of(save, name) && access(path.text, W_OK) != 0 &&
        errno != ENOENT)
        message_from_system(save->error, "replace it", errno);
    error_agree(save->error, save->comm);
    return message_name_file(save->error, path.text);
}

/* A name alone does not make a file ours: a V.npy may be the user's own null vectors. */
static bool survey_file(struct save *save, struct snapshot *earlier, int i)
{
    const struct listed_file *file = &earlier->listing.file[i];
    const bool is_ours = snapshot_is_intact(earlier, i, save->error);
    save->stale.file[i].listed = is_ours;
    if (is_ours)
        return check_not_protected(save, file->name.text);
    if (save->error->status != STARMG_SUCCESS)
        return false;
    if (earlier->present[i] && save->fixed_names >> i & 1)
        error_set(save->error, STARMG_ERROR_FILE, "%s; " LEFT_ALONE,
                  file->listed ? "has changed since it was saved"
                               : "is not part of an earlier save");
    return message_name_file(save->error, snapshot_path(earlier, i).text);
}

/* Refuses a directory in which the save would replace what is not ours, and lists what is. */
static bool survey(struct save *save)
{
    /* A manifest whose options were edited is still ours. */
    struct document_kind kind = *save->format->kind;
    kind.checksummed = false;
    kind.fix = LEFT_ALONE;
    struct saved_format format = *save->format;
    format.kind = &kind;

    struct snapshot earlier;
    bool may_replace = snapshot_take(&earlier, save->directory, &format, save->earlier_manifest,
                                     save->comm, save->error) &&
                       check_not_protected(save, format.manifest_name);
    save->stale = earlier.listing;
    for (int i = 0; may_replace && i < earlier.listing.count; i++)
        may_replace = survey_file(save, &earlier, i);
    snapshot_release(&earlier);
    return may_replace;
}

bool save_check(struct save *save)
{
    directory_check_makeable(save->directory, save->comm, save->error);
    if (!message_name_file(save->error, save->directory))
        return false;
    const int lock = directory_lock(save->directory, DIRECTORY_READ, save->comm, save->log);
    const bool may_replace = survey(save);
    directory_unlock(lock);
    return may_replace;
}

/* ---- Writing --------------------------------------------------------------------------------- */

/* What a killed save left behind may be taking up the room that this one needs. */
static bool prepare_directory(struct save *save)
{
    temporary_clear_abandoned(save->directory);
    return incoming_complete(save->directory, save->error) &&
           temporary_name(save->directory, &save->temporary, save->error) &&
           (mkdir(save->temporary.text, ACCESSPERMS) == 0 ||
            message_from_system(save->error, "write in it", errno));
}

bool save_begin(struct save *save)
{
    save->lock = -1;
    if (directory_check_makeable(save->directory, save->comm, save->error))
        directory_make(save->directory, save->comm, &save->made, save->error);
    if (!message_name_file(save->error, save->directory))
        return false;
    save->lock = directory_lock(save->directory, DIRECTORY_WRITE, save->comm, save->log);
    if (!survey(save))
        return false;
    if (directory_is_leader(save->comm))
        prepare_directory(save);
    MPI_Bcast(save->temporary.text, sizeof save->temporary.text, MPI_CHAR, 0, save->comm);
    error_agree(save->error, save->comm);
    return message_name_file(save->error, save->directory);
}

bool save_add(struct save *save, const char *name, uint64_t bytes, struct path *path)
{
    for (int i = 0; i < save->stale.count; i++)
        if (strcmp(save->stale.file[i].name.text, name) == 0)
            save->stale.file[i].listed = false;
    *path = directory_join(save->temporary.text, name);
    if (directory_is_leader(save->comm))
        output_create(path->text, bytes, mode_of(save, name) & ACCESSPERMS, save->error);
    return error_agree(save->error, save->comm);
}

static void write_text(const char *path, const char *text, struct error *error)
{
    struct handle handle;
    if (handle_open(&handle, path, HANDLE_WRITE, error) &&
        handle_write(&handle, 0, text, (int)strlen(text), error))
        handle_flush(&handle, error);
    handle_close(&handle);
}

static bool add_manifest(struct save *save, const char *text)
{
    const char *name = save->format->manifest_name;
    struct path path;
    if (!text)
        error_set(save->error, STARMG_ERROR_MEMORY, "out of memory for its text");
    if (error_agree(save->error, save->comm) && text && save_add(save, name, strlen(text), &path) &&
        directory_is_leader(save->comm))
        write_text(path.text, text, save->error);
    error_agree(save->error, save->comm);
    return message_name_file(save->error, directory_join(save->directory, name).text);
}

static bool commit(const struct save *save)
{
    for (int i = 0; i < save->stale.count; i++)
        if (save->stale.file[i].listed &&
            !incoming_add_removal(save->temporary.text, save->stale.file[i].name.text, save->error))
            return false;
    return incoming_commit(save->directory, save->temporary.text, save->error) &&
           incoming_complete(save->directory, save->error);
}

bool save_finish(struct save *save, const char *manifest_text)
{
    const bool written = error_agree(save->error, save->comm) && add_manifest(save, manifest_text);
    if (written && directory_is_leader(save->comm) && !commit(save))
        message_name_file(save->error, save->directory);
    const bool saved = error_agree(save->error, save->comm);
    if (!saved && directory_is_leader(save->comm)) {
        temporary_remove(save->temporary.text);
        directory_unmake(&save->made);
    }
    directory_unlock(save->lock);
    return saved;
}
