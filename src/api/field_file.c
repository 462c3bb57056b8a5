/* Fields as .npy files: starmg_field_read*, starmg_field_write*, and the steps of field_file.h. */
#include "src/api/field_file.h"

#include "src/api/objects.h"
#include "src/io/crc.h"
#include "src/io/message.h"
#include "src/io/npy_data.h"
#include "src/io/output.h"

#include <stdlib.h>

struct folder file_enter_folder(starmg_context *context, const char *path)
{
    return (struct folder){context, call_comm(context), call_enter(context), &context->runtime.log,
                           path};
}

bool file_check_folder(const struct folder *folder)
{
    directory_check(folder->path, folder->comm, folder->error);
    return message_name_file(folder->error, folder->path);
}

struct save file_plan_save(const struct folder *folder, const struct saved_format *format,
                           void *earlier_manifest, unsigned fixed_names)
{
    return (struct save){.directory = folder->path,
                         .comm = folder->comm,
                         .error = folder->error,
                         .log = folder->log,
                         .format = format,
                         .earlier_manifest = earlier_manifest,
                         .fixed_names = fixed_names};
}

starmg_status file_check_save(starmg_context *context, const char *directory,
                              const struct saved_format *format, void *earlier_manifest,
                              unsigned fixed_names)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    const struct folder folder = file_enter_folder(context, directory);
    struct save save = file_plan_save(&folder, format, earlier_manifest, fixed_names);
    if (file_agree_on_path(context, directory, folder.error))
        save_check(&save);
    return call_leave(context);
}

bool file_agree_on_path(starmg_context *context, const char *path, struct error *error)
{
    uint32_t digest = 0;
    if (path && *path)
        digest = crc_term(path, strlen(path), 0);
    else
        error_set(error, STARMG_ERROR_ARGUMENT, "the path is %s; name a file or directory",
                  path ? "empty" : "NULL");
    return call_agree_on(context, &digest, sizeof digest, "the path");
}

static bool agree_on_input(starmg_context *context, struct source *source, struct error *error)
{
    uint64_t fingerprint[2] = {0};
    struct text start;
    if (error->status == STARMG_SUCCESS && source_view_start(source, &start, error)) {
        fingerprint[0] = source->size;
        fingerprint[1] = crc_term(start.start, start.length, 0);
    }
    return call_agree_on(context, fingerprint, sizeof fingerprint, "the content of this file");
}

bool file_open_input(starmg_context *context, const char *path, struct source *source,
                     struct error *error)
{
    source_open(source, path, error);
    return agree_on_input(context, source, error);
}

static starmg_field_spec spec_of(const starmg_field *field)
{
    starmg_field_spec spec = {.size = sizeof spec};
    starmg_field_describe(field, &spec);
    return spec;
}

static starmg_precision precision_of(size_t real_bytes)
{
    return real_bytes == sizeof(double) ? STARMG_DOUBLE : STARMG_SINGLE;
}

void *file_allocate_sublattice(const starmg_field *field, size_t real_bytes,
                               struct sublattice *sublattice, struct error *error)
{
    starmg_field_spec spec = spec_of(field);
    memcpy(sublattice->dims, spec.dims, sizeof spec.dims);
    starmg_field_local_box(field, sublattice->origin, sublattice->extent);
    struct npy_shape shape = npy_shape_of_field(&spec);
    size_t site_bytes = 2 * real_bytes * npy_site_elements(&shape);
    size_t sites = sublattice_count(sublattice->extent);
    void *data = sites > 0 ? calloc(sites, site_bytes) : malloc(1);
    if (!data)
        error_set(error, STARMG_ERROR_MEMORY,
                  "out of host memory for %zu sites of %zu bytes; use more nodes", sites,
                  site_bytes);
    if (call_agree(call_context_of_field(field)))
        return data;
    free(data);
    return NULL;
}

static bool fill_field(starmg_field *field, struct source *source, const struct npy_header *header,
                       struct error *error)
{
    struct sublattice sublattice;
    size_t real_bytes = npy_real_bytes(header);
    void *data = file_allocate_sublattice(field, real_bytes, &sublattice, error);
    if (!data)
        return false;
    npy_read(source, header, &sublattice, real_bytes, data, error);
    bool filled = call_agree(call_context_of_field(field)) &&
                  starmg_field_import(field, data, precision_of(real_bytes)) == STARMG_SUCCESS;
    free(data);
    return filled;
}

typedef bool field_parser(struct source *, struct npy_header *, starmg_field_spec *,
                          struct error *);

/* NULL on all ranks after any failure, also one in opening the source. */
static starmg_field *read_field(starmg_context *context, struct source *source, field_parser *parse,
                                starmg_field_kind kind, starmg_precision precision)
{
    struct error *error = &context->runtime.error;
    starmg_field_spec spec = {.size = sizeof spec, .kind = kind, .precision = precision};
    starmg_field *field = NULL;
    struct npy_header header = {0};
    bool parsed = agree_on_input(context, source, error) && parse(source, &header, &spec, error);
    if (call_agree(context) && parsed &&
        starmg_field_create(context, &spec, &field) == STARMG_SUCCESS)
        fill_field(field, source, &header, error);
    if (call_agree(context))
        return field;
    starmg_field_destroy(field);
    return NULL;
}

starmg_field *file_load_field(const struct folder *folder, struct snapshot *snapshot, int file,
                              starmg_field_kind kind, starmg_precision precision)
{
    starmg_field *field =
        read_field(folder->context, &snapshot->source[file], npy_parse_field, kind, precision);
    message_name_file(folder->error, snapshot_path(snapshot, file).text);
    return field;
}

static starmg_status read_call(starmg_context *context, const char *path, field_parser *parse,
                               starmg_field_kind kind, starmg_precision precision,
                               starmg_field **field)
{
    if (field)
        *field = NULL;
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    require(error, field, "field");
    if ((unsigned)kind > STARMG_FIELD_COARSE_LINKS)
        error_set(error, STARMG_ERROR_ARGUMENT, "%d is not a starmg_field_kind", (int)kind);
    if (file_agree_on_path(context, path, error) && field) {
        struct source source;
        source_open(&source, path, error);
        *field = read_field(context, &source, parse, kind, precision);
        source_close(&source);
        message_name_file(error, path);
    }
    return call_leave(context);
}

starmg_status starmg_field_read(starmg_context *context, const char *path, starmg_field_kind kind,
                                starmg_precision precision, starmg_field **field)
{
    return read_call(context, path, npy_parse_field, kind, precision, field);
}

starmg_status starmg_field_read_spinors(starmg_context *context, const char *path,
                                        starmg_precision precision, starmg_field **field)
{
    return read_call(context, path, npy_parse_spinors, STARMG_FIELD_SPINOR, precision, field);
}

static size_t real_bytes_in_file(const starmg_field *field)
{
    return spec_of(field).precision == STARMG_DOUBLE ? sizeof(double) : sizeof(float);
}

struct npy_shape file_shape_of(const starmg_field *field)
{
    starmg_field_spec spec = spec_of(field);
    return npy_shape_of_field(&spec);
}

static bool write_field(const starmg_field *field, const char *path, const struct npy_shape *shape,
                        uint32_t *crc, struct error *error)
{
    starmg_context *context = call_context_of_field(field);
    size_t real_bytes = real_bytes_in_file(field);
    struct sublattice sublattice;
    uint32_t crc_terms = 0;
    void *data = file_allocate_sublattice(field, real_bytes, &sublattice, error);
    if (data && starmg_field_export(field, data, precision_of(real_bytes)) == STARMG_SUCCESS)
        npy_write(path, shape, &sublattice, real_bytes, data, &crc_terms, error);
    free(data);
    *crc = crc_join(crc_terms, call_comm(context));
    return call_agree(context);
}

bool file_save_field(struct save *save, const starmg_field *field, const char *name, uint32_t *crc)
{
    const struct npy_shape shape = file_shape_of(field);
    struct path path;
    if (save_add(save, name, npy_file_bytes(&shape, real_bytes_in_file(field)), &path))
        write_field(field, path.text, &shape, crc, save->error);
    return message_name_file(save->error, directory_join(save->directory, name).text);
}

static void replace_file(const starmg_field *field, const char *path, struct npy_shape shape,
                         struct error *error)
{
    MPI_Comm comm = call_comm(call_context_of_field(field));
    struct output output;
    uint32_t crc;
    if (output_plan(&output, path, comm, error)) {
        if (output_begin(&output, npy_file_bytes(&shape, real_bytes_in_file(field)), comm, error))
            write_field(field, output.temporary.text, &shape, &crc, error);
        output_finish(&output, comm, error);
    }
    message_name_file(error, path);
}

static starmg_status write_call(const starmg_field *field, const char *path, bool as_spinors)
{
    if (!field)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = call_context_of_field(field);
    struct error *error = call_enter(context);
    starmg_field_spec spec = spec_of(field);
    refuse_if(error, spec.sites, "a file holds both parities; copy the field into one that does");
    refuse_if(error, as_spinors && spec.kind > STARMG_FIELD_VECTORS,
              "the field holds no spinors; write it with starmg_field_write");
    if (file_agree_on_path(context, path, error))
        replace_file(field, path,
                     as_spinors ? npy_shape_of_spinors(&spec) : npy_shape_of_field(&spec), error);
    return call_leave(context);
}

starmg_status starmg_field_write(const starmg_field *field, const char *path)
{
    return write_call(field, path, false);
}

starmg_status starmg_field_write_spinors(const starmg_field *field, const char *path)
{
    return write_call(field, path, true);
}

starmg_status starmg_field_check_write(starmg_context *context, const char *path)
{
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    struct output output;
    if (file_agree_on_path(context, path, error)) {
        output_plan(&output, path, call_comm(context), error);
        message_name_file(error, path);
    }
    return call_leave(context);
}
