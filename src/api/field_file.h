/* What the public functions on files share. All of it is collective, runs between call_enter and
 * call_leave, and records failures in that call's `error`. */
#ifndef API_FIELD_FILE_H
#define API_FIELD_FILE_H

#include "src/io/npy_header.h"
#include "src/io/portion.h"
#include "src/io/staging.h"

/* A directory, in the course of one call. */
struct folder {
    starmg_context *context;
    MPI_Comm comm;
    struct error *error;
    const char *path;
};

/* Takes the place of call_enter. */
struct folder file_enter_folder(starmg_context *context, const char *path);

/* Fails unless the directory exists. A failure names the path. */
bool file_check_folder(const struct folder *folder);

/* Fails with `complaint`, after the path, unless a file of the directory has this CRC-32. */
bool file_verify_checksum(const struct folder *folder, const char *path, uint32_t stated,
                          const char *complaint);

/* Fails unless all ranks have passed their checks so far and give the same, non-empty path. */
bool file_agree_on_path(starmg_context *context, const char *path, struct error *error);

/* Opens an input, and fails unless all ranks see the same file, so that they take the same steps
 * through it. Close the source even then. */
bool file_open_input(starmg_context *context, const char *path, struct source *source,
                     struct error *error);

/* Host memory for this rank's portion of `field`, as reals of `real_bytes`, to be freed. NULL on
 * all ranks if any has none. */
void *file_allocate_portion(const starmg_field *field, size_t real_bytes, struct portion *portion,
                            struct error *error);

/* Local. The shape that the next two give a field's file. */
struct npy_shape file_shape_of(const starmg_field *field);

/* Writes the .npy file that `staging` is to put at `path`. A failure names the path. */
bool file_stage_field(struct staging *staging, const starmg_field *field, const char *path,
                      uint32_t *crc, struct error *error);

/* The same straight into a new file, which a failure may leave incomplete. */
bool file_create_field(const starmg_field *field, const char *path, uint32_t *crc,
                       struct error *error);

#endif
