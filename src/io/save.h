/* Saving data files and their manifest into a directory. Whatever happens, and whoever else saves
 * or loads, the directory holds the earlier save or the new one, whole.
 *
 * A save replaces or removes only what an earlier one wrote: a manifest of a format and version
 * that can be read, and files that still have the checksums in it.
 *
 * All functions are collective, and a failure names its file. */
#ifndef IO_SAVE_H
#define IO_SAVE_H

#include "src/io/snapshot.h"

/* The caller sets the members up to `fixed_names`, and leaves the others zero. */
struct save {
    const char *directory;
    MPI_Comm comm;
    struct error *error;
    const struct log *log;
    const struct saved_format *format;
    void *earlier_manifest; /* room for the struct of the format's kind */
    unsigned fixed_names;   /* bit i: file i of the format's listing is to be written */

    struct made_directories made;
    int lock;
    struct path temporary;
    struct listing stale; /* the earlier files are `listed` here until they are written anew */
};

/* Refuses what save_begin would refuse, and changes nothing. */
bool save_check(struct save *save);

/* Creates the directory and its parents as needed. Call save_finish even if this fails. */
bool save_begin(struct save *save);

/* Creates the file that will become `name`, with room for `bytes`, and tells all ranks its path.
 * Naming the file in a failure is left to the caller. */
bool save_add(struct save *save, const char *name, uint64_t bytes, struct path *path);

/* Adds the manifest, and puts the save in force. After an error on any rank it removes every trace
 * of the save instead. `manifest_text` is NULL if memory ran out. */
bool save_finish(struct save *save, const char *manifest_text);

#endif
