/* What the public functions on files share. All of it is collective, runs between call_enter and
 * call_leave, and records failures in that call's `error`. */
#ifndef API_FIELD_FILE_H
#define API_FIELD_FILE_H

#include "src/io/npy_header.h"
#include "src/io/save.h"
#include "src/io/sublattice.h"

/* A directory, in the course of one call. */
struct folder {
    starmg_context *context;
    MPI_Comm comm;
    struct error *error;
    const struct log *log;
    const char *path;
};

/* Takes the place of call_enter. */
struct folder file_enter_folder(starmg_context *context, const char *path);

/* Fails unless the directory exists. A failure names the path. */
bool file_check_folder(const struct folder *folder);

/* Local. A save into the directory, yet to be checked or begun. */
struct save file_plan_save(const struct folder *folder, const struct saved_format *format,
                           void *earlier_manifest, unsigned fixed_names);

/* A whole public call: whether such a save would be refused. */
starmg_status file_check_save(starmg_context *context, const char *directory,
                              const struct saved_format *format, void *earlier_manifest,
                              unsigned fixed_names);

/* Fails unless all ranks have passed their checks so far and give the same, non-empty path. */
bool file_agree_on_path(starmg_context *context, const char *path, struct error *error);

/* Opens an input, and fails unless all ranks see the same file, so that they take the same steps
 * through it. Close the source even then. */
bool file_open_input(starmg_context *context, const char *path, struct source *source,
                     struct error *error);

/* Host memory for this rank's sublattice of `field`, as reals of `real_bytes`, to be freed. NULL on
 * all ranks if any has none. */
void *file_allocate_sublattice(const starmg_field *field, size_t real_bytes,
                               struct sublattice *sublattice, struct error *error);

/* A new field from a file of a snapshot, which has been verified. A failure names the path. */
starmg_field *file_load_field(const struct folder *folder, struct snapshot *snapshot, int file,
                              starmg_field_kind kind, starmg_precision precision);

/* Local. The shape that file_save_field gives a field's file. */
struct npy_shape file_shape_of(const starmg_field *field);

/* Adds a .npy file to a save. A failure names the path. */
bool file_save_field(struct save *save, const starmg_field *field, const char *name, uint32_t *crc);

#endif
