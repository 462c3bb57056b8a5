/* A saved directory as it was at one moment: its manifest, and the files that this lists, held
 * open. A save replaces files and never writes into them, so it cannot change what is read here. */
#ifndef IO_SNAPSHOT_H
#define IO_SNAPSHOT_H

#include "src/io/directory.h"
#include "src/io/document.h"
#include "src/io/source.h"

enum { LISTING_MAX_FILES = 2 * STARMG_MAX_LEVELS };

struct file_name {
    char text[48];
};

/* The data files that a directory may have. */
struct listing {
    int count;
    struct listed_file {
        struct file_name name;
        bool listed; /* by the manifest, with this checksum */
        uint32_t crc;
    } file[LISTING_MAX_FILES];
};

/* A kind of saved directory. */
struct saved_format {
    const char *manifest_name;
    const struct document_kind *kind;
    /* `manifest` is all zeros if the directory has none. */
    void (*list)(const void *manifest, struct listing *listing);
};

struct snapshot {
    const char *directory;
    MPI_Comm comm;
    bool has_manifest;
    struct listing listing;
    bool present[LISTING_MAX_FILES];
    struct source source[LISTING_MAX_FILES]; /* open if the file is listed and present */
};

/* Collective. Fills in `manifest`, the struct of the format's kind. A failure names its file.
 * Release the snapshot even then. */
bool snapshot_take(struct snapshot *snapshot, const char *directory,
                   const struct saved_format *format, void *manifest, MPI_Comm comm,
                   struct error *error);
void snapshot_release(struct snapshot *snapshot);

struct path snapshot_path(const struct snapshot *snapshot, int file);

/* Collective. Whether a file is listed, present, and has its checksum. It records an error, which
 * names the file, only if that cannot be read. */
bool snapshot_is_intact(struct snapshot *snapshot, int file, struct error *error);

/* Collective. Refuses a listed file that is missing, or with `complaint` one that has changed. */
bool snapshot_verify(struct snapshot *snapshot, int file, const char *complaint,
                     struct error *error);

#endif
