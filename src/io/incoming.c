/* Atomic replacement of several files: see incoming.h.
 *
 * The removal of NAME is a subdirectory NAME.old among the incoming files. NAME is moved into that
 * and deleted there. So a process that comes late finds no such subdirectory, and cannot delete a
 * NAME that a later save has written. */
#include "src/io/incoming.h"

#include "src/io/message.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define REMOVAL_SUFFIX ".old"

/* Each failed try means that another save has succeeded meanwhile. */
enum { COMMIT_TRIES = 1000 };

static struct path incoming_path(const char *directory, const char *name)
{
    return directory_join(directory_join(directory, INCOMING_NAME).text, name);
}

static struct path removal_path(const char *subdirectory, const char *name)
{
    char entry[NAME_MAX + sizeof REMOVAL_SUFFIX];
    snprintf(entry, sizeof entry, "%s" REMOVAL_SUFFIX, name);
    return directory_join(subdirectory, entry);
}

/* Files only ever move from the incoming ones to the directory, so these two look in that order. */
bool incoming_stat(const char *directory, const char *name, struct stat *status)
{
    if (stat(removal_path(incoming_path(directory, "").text, name).text, status) == 0)
        return false;
    *status = (struct stat){0};
    return stat(incoming_path(directory, name).text, status) == 0 ||
           stat(directory_join(directory, name).text, status) == 0 || errno != ENOENT;
}

bool incoming_open(struct source *source, const char *directory, const char *name,
                   struct error *error)
{
    const struct path incoming = incoming_path(directory, name);
    if (access(incoming.text, F_OK) == 0) {
        if (source_open(source, incoming.text, &(struct error){0}))
            return true;
        source_close(source);
    }
    return source_open(source, directory_join(directory, name).text, error);
}

bool incoming_add_removal(const char *temporary, const char *name, struct error *error)
{
    return mkdir(removal_path(temporary, name).text, ACCESSPERMS) == 0 ||
           message_from_system(error, "write in it", errno);
}

bool incoming_commit(const char *directory, const char *temporary, struct error *error)
{
    directory_flush(temporary);
    for (int tries = 1; rename(temporary, directory_join(directory, INCOMING_NAME).text) != 0;
         tries++) {
        if ((errno != ENOTEMPTY && errno != EEXIST) || tries == COMMIT_TRIES)
            return message_from_system(error, "create " INCOMING_NAME " in it", errno);
        if (!incoming_complete(directory, error))
            return false;
    }
    directory_flush(directory);
    return true;
}

/* Whether a system call has succeeded, or failed because another process had done its work. */
static bool is_done(int outcome)
{
    return outcome == 0 || errno == ENOENT;
}

static bool complete_entry(const char *directory, const char *entry)
{
    const struct path from = incoming_path(directory, entry);
    const char *suffix = strrchr(entry, '.');
    if (!suffix || strcmp(suffix, REMOVAL_SUFFIX) != 0)
        return is_done(rename(from.text, directory_join(directory, entry).text));
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%.*s", (int)(suffix - entry), entry);
    const struct path doomed = directory_join(from.text, name);
    return is_done(rename(directory_join(directory, name).text, doomed.text)) &&
           is_done(unlink(doomed.text)) && (is_done(rmdir(from.text)) || errno == ENOTEMPTY);
}

bool incoming_complete(const char *directory, struct error *error)
{
    const struct path incoming = directory_join(directory, INCOMING_NAME);
    const int descriptor = open(incoming.text, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT || message_from_system(error, "open its " INCOMING_NAME, errno);
    DIR *listing = fdopendir(descriptor);
    if (!listing) {
        close(descriptor);
        return error_set(error, STARMG_ERROR_MEMORY, "out of memory to list a directory");
    }
    bool moved = true;
    for (const struct dirent *entry; moved && (entry = readdir(listing));)
        moved =
            entry->d_name[0] == '.' || complete_entry(directory, entry->d_name) ||
            REFUSE(
                error,
                "holds a whole save, which loads, but %s cannot be moved out of its " INCOMING_NAME
                ": %s; remove the obstacle and save again",
                entry->d_name, strerror(errno));
    closedir(listing);
    directory_flush(directory);
    rmdir(incoming.text);
    return moved;
}
