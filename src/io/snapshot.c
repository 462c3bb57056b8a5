/* A consistent view of a saved directory: see snapshot.h.
 *
 * Every save replaces the manifest. So if the manifest is the same file before and after the others
 * are opened, they belong to it, even where the file system has no locks. */
#include "src/io/snapshot.h"

#include "src/io/crc.h"
#include "src/io/incoming.h"
#include "src/io/message.h"

#include <errno.h>
#include <string.h>

/* Each failed try means that a save has succeeded meanwhile. */
enum { TRIES = 1000 };

/* What tells a file from its replacement. */
struct stamp {
    int64_t present, inode, seconds, nanoseconds;
};

static struct stamp stamp_of(const struct snapshot *snapshot, const char *name)
{
    struct stamp stamp = {0};
    struct stat status;
    if (directory_is_leader(snapshot->comm) && incoming_stat(snapshot->directory, name, &status))
        stamp = (struct stamp){true, (int64_t)status.st_ino, status.st_mtim.tv_sec,
                               status.st_mtim.tv_nsec};
    MPI_Bcast(&stamp, sizeof stamp, MPI_BYTE, 0, snapshot->comm);
    return stamp;
}

/* Rank 0 reads and parses for all. */
static bool read_manifest(const struct snapshot *snapshot, const struct saved_format *format,
                          void *manifest, struct error *error)
{
    struct source source = {0};
    if (directory_is_leader(snapshot->comm) &&
        incoming_open(&source, snapshot->directory, format->manifest_name, error)) {
        const struct text text = {source_view(&source, 0, source.size, error), source.size};
        if (text.start)
            document_parse(text, format->kind, manifest, error);
    }
    source_close(&source);
    MPI_Bcast(manifest, (int)format->kind->size, MPI_BYTE, 0, snapshot->comm);
    error_agree(error, snapshot->comm);
    return message_name_file(error,
                             directory_join(snapshot->directory, format->manifest_name).text);
}

struct path snapshot_path(const struct snapshot *snapshot, int file)
{
    return directory_join(snapshot->directory, snapshot->listing.file[file].name.text);
}

static void open_files(struct snapshot *snapshot, struct error *error)
{
    for (int i = 0; i < snapshot->listing.count; i++) {
        const struct listed_file *file = &snapshot->listing.file[i];
        snapshot->present[i] = stamp_of(snapshot, file->name.text).present;
        if (snapshot->present[i] && file->listed)
            incoming_open(&snapshot->source[i], snapshot->directory, file->name.text, error);
        if (!error_agree(error, snapshot->comm)) {
            message_name_file(error, snapshot_path(snapshot, i).text);
            return;
        }
    }
}

bool snapshot_take(struct snapshot *snapshot, const char *directory,
                   const struct saved_format *format, void *manifest, MPI_Comm comm,
                   struct error *error)
{
    for (int tries = 0; tries < TRIES; tries++) {
        *snapshot = (struct snapshot){.directory = directory, .comm = comm};
        memset(manifest, 0, format->kind->size);
        struct error fault = {0};
        const struct stamp before = stamp_of(snapshot, format->manifest_name);
        snapshot->has_manifest = before.present;
        if (!snapshot->has_manifest || read_manifest(snapshot, format, manifest, &fault)) {
            format->list(manifest, &snapshot->listing);
            open_files(snapshot, &fault);
        }
        const struct stamp after = stamp_of(snapshot, format->manifest_name);
        if (memcmp(&before, &after, sizeof before) == 0)
            return fault.status == STARMG_SUCCESS ||
                   error_set(error, fault.status, "%s", fault.message);
        snapshot_release(snapshot);
    }
    error_set(error, STARMG_ERROR_FILE, "is being saved into without a pause; try again later");
    return message_name_file(error, directory);
}

void snapshot_release(struct snapshot *snapshot)
{
    for (int i = 0; i < snapshot->listing.count; i++)
        source_close(&snapshot->source[i]);
}

bool snapshot_is_intact(struct snapshot *snapshot, int file, struct error *error)
{
    const struct listed_file *listed = &snapshot->listing.file[file];
    uint32_t crc;
    if (!listed->listed || !snapshot->present[file])
        return false;
    if (!crc_of_source(&snapshot->source[file], snapshot->comm, &crc, error))
        return message_name_file(error, snapshot_path(snapshot, file).text);
    return crc == listed->crc;
}

bool snapshot_verify(struct snapshot *snapshot, int file, const char *complaint,
                     struct error *error)
{
    if (snapshot_is_intact(snapshot, file, error))
        return true;
    if (error->status != STARMG_SUCCESS)
        return false;
    if (snapshot->present[file])
        error_set(error, STARMG_ERROR_FILE, "%s", complaint);
    else
        message_from_system(error, "open it", ENOENT);
    return message_name_file(error, snapshot_path(snapshot, file).text);
}
