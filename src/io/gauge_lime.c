/* ILDG and SciDAC files: one LIME record of big-endian links in natural order, described by other
 * records that may come in any order or not at all. */
#include "src/io/gauge_parts.h"
#include "src/io/lime.h"
#include "src/io/message.h"

#include <inttypes.h>
#include <zlib.h>

/* What the records have said so far, beyond what goes straight into the header. */
struct survey {
    struct gauge_header *header;
    struct error *error;
    uint64_t link_bytes;
    bool has_dims;
    int64_t dims[4];
    size_t ildg_width, scidac_width; /* of a real; zero if not stated */
};

static bool refuse_tag(struct survey *survey, const char *name, struct text content,
                       const char *wanted)
{
    return REFUSE(survey->error, "states <%s> as '%.*s', which must be %s", name,
                  TEXT_EXCERPT(content), wanted);
}

/* A tag that may be absent or empty, and otherwise has a usable value. */
static bool check_tag(struct survey *survey, struct text xml, const char *name, const char *wanted)
{
    struct text content;
    return !lime_find_tag(xml, name, &content) || content.length == 0 || text_is(content, wanted) ||
           refuse_tag(survey, name, content, wanted);
}

static bool note_dims(struct survey *survey, const int64_t dims[4])
{
    if (survey->has_dims && memcmp(survey->dims, dims, sizeof survey->dims) != 0)
        return REFUSE(survey->error, "its records disagree on the extents; correct the wrong one");
    memcpy(survey->dims, dims, sizeof survey->dims);
    survey->has_dims = true;
    return true;
}

static bool note_ildg_dims(struct survey *survey, struct text xml)
{
    static const char *const names[4] = {"lx", "ly", "lz", "lt"};
    int64_t dims[4];
    for (int axis = 0; axis < 4; axis++) {
        struct text content;
        if (!lime_find_tag(xml, names[axis], &content))
            return true;
        if (!text_to_integer(content, &dims[axis]))
            return refuse_tag(survey, names[axis], content, "a whole number");
    }
    return note_dims(survey, dims);
}

static bool note_ildg_format(struct survey *survey, struct text xml)
{
    struct text content;
    if (lime_find_tag(xml, "precision", &content)) {
        if (!text_is(content, "32") && !text_is(content, "64"))
            return refuse_tag(survey, "precision", content, "32 or 64");
        survey->ildg_width = text_is(content, "32") ? sizeof(float) : sizeof(double);
    }
    if (lime_find_tag(xml, "rows", &content)) {
        if (!text_is(content, "2") && !text_is(content, "3"))
            return refuse_tag(survey, "rows", content, "2 or 3");
        survey->header->rows = text_is(content, "2") ? 2 : 3;
    }
    return check_tag(survey, xml, "field", "su3gauge") && note_ildg_dims(survey, xml);
}

static bool note_scidac_file(struct survey *survey, struct text xml)
{
    struct text content;
    if (lime_find_tag(xml, "volfmt", &content) && !text_is(content, "0"))
        return REFUSE(survey->error, "is one part of a partitioned SciDAC field; join the parts "
                                     "into a single file");
    if (!lime_find_tag(xml, "dims", &content))
        return true;
    struct text rest = content;
    int64_t dims[4];
    int count = 0;
    while (count < 4 && text_take_integer(&rest, &dims[count]))
        count++;
    if (count < 4 || rest.length > 0)
        return refuse_tag(survey, "dims", content, "four whole numbers");
    return note_dims(survey, dims);
}

static bool note_scidac_record(struct survey *survey, struct text xml)
{
    struct text content;
    if (lime_find_tag(xml, "precision", &content) && content.length > 0) {
        if (!text_is(content, "F") && !text_is(content, "D"))
            return refuse_tag(survey, "precision", content, "F or D");
        survey->scidac_width = text_is(content, "F") ? sizeof(float) : sizeof(double);
    }
    /* QUDA 1.0 counts the elements of a link as its colours. */
    return (lime_find_tag(xml, "colors", &content) && text_is(content, "9")) ||
           check_tag(survey, xml, "colors", "3");
}

static bool note_checksum(struct survey *survey, struct text xml)
{
    static const char *const names[2] = {"suma", "sumb"};
    for (int i = 0; i < 2; i++) {
        struct text content = {"", 0};
        lime_find_tag(xml, names[i], &content);
        if (!text_to_hexadecimal(content, &survey->header->checksum[i]))
            error_set(&survey->header->checksum_fault, STARMG_ERROR_FILE,
                      "states <%s> as '%.*s', which is not a 32-bit hexadecimal checksum", names[i],
                      TEXT_EXCERPT(content));
    }
    survey->header->has_checksum = true;
    return true;
}

/* tmLQCD's record is free text. */
static bool note_xlf_info(struct survey *survey, struct text info)
{
    if (text_take_until(&info, "plaquette", NULL) &&
        (text_take(&info, "=") || text_take(&info, ">")))
        gauge_take_claim(&info, &survey->header->plaquette);
    return true;
}

static const struct {
    const char *type;
    bool (*note)(struct survey *survey, struct text content);
} descriptions[] = {
    {"ildg-format", note_ildg_format},
    {"scidac-private-file-xml", note_scidac_file},
    {"scidac-private-record-xml", note_scidac_record},
    {"scidac-checksum", note_checksum},
    {"xlf-info", note_xlf_info},
};

static bool note_links(struct survey *survey, const struct lime_record *record, const char *name)
{
    if (survey->header->name)
        return REFUSE(survey->error, "holds more than one field; put the links in a file of their "
                                     "own");
    survey->header->name = name;
    survey->header->offset = record->offset;
    survey->link_bytes = record->length;
    return true;
}

static bool note_record(struct survey *survey, struct source *source,
                        const struct lime_record *record)
{
    if (strcmp(record->type, "ildg-binary-data") == 0)
        return note_links(survey, record, "ildg");
    if (strcmp(record->type, "scidac-binary-data") == 0)
        return note_links(survey, record, "scidac");
    for (size_t i = 0; i < sizeof descriptions / sizeof *descriptions; i++) {
        if (strcmp(record->type, descriptions[i].type) != 0)
            continue;
        const char *bytes = source_view(source, record->offset, record->length, survey->error);
        return bytes && descriptions[i].note(survey, (struct text){bytes, record->length});
    }
    return true;
}

/* Where no record states the precision, the length of the links tells it. */
static bool settle_width(const struct survey *survey)
{
    struct gauge_header *header = survey->header;
    uint64_t reals = sublattice_count(header->dims) * 4 * 6 * (uint64_t)header->rows;
    size_t width = survey->ildg_width ? survey->ildg_width : survey->scidac_width;
    if (width == 0)
        width = survey->link_bytes == reals * sizeof(float) ? sizeof(float) : sizeof(double);
    header->encoding.width = width;
    return survey->link_bytes == reals * width ||
           REFUSE(survey->error,
                  "has %" PRIu64 " bytes of data, but %zu-bit links on a %s lattice take %" PRIu64
                  "; check the extents, and that it is a gauge field",
                  survey->link_bytes, 8 * width, message_extents(header->dims).text, reals * width);
}

/* With neither extents nor precision stated, extents of twice or half the volume fit the length
 * too. */
static bool check_guessed_width(struct source *source, const struct gauge_header *header,
                                struct error *error)
{
    const char *bytes = source_view(source, header->offset, gauge_link_bytes(header), error);
    if (!bytes)
        return false;
    return gauge_looks_like_link(header, bytes) ||
           error_set(error, STARMG_ERROR_ARGUMENT,
                     "does not hold %zu-bit links, as a %s lattice would need; check the extents "
                     "(--dims)",
                     8 * header->encoding.width, message_extents(header->dims).text);
}

static bool parse(struct source *source, const int *dims, struct gauge_header *header,
                  struct error *error)
{
    *header = (struct gauge_header){.encoding.order = BYTES_BIG, .rows = 3};
    struct survey survey = {.header = header, .error = error};
    struct lime_record record = {0};
    while (lime_next(source, &record, error))
        if (!note_record(&survey, source, &record))
            return false;
    if (error->status != STARMG_SUCCESS)
        return false;
    if (!header->name)
        return REFUSE(error, "has no ildg-binary-data or scidac-binary-data record; check that it "
                             "is a whole gauge file");
    bool described = survey.has_dims || survey.ildg_width || survey.scidac_width;
    return gauge_settle_dims(survey.has_dims ? survey.dims : NULL, dims, header, error) &&
           settle_width(&survey) && (described || check_guessed_width(source, header, error));
}

static void add_site_crc(struct gauge_reader *reader, uint64_t position, const char *bytes)
{
    uLong crc = crc32_z(0, (const Bytef *)bytes, 4 * gauge_link_bytes(reader->header));
    gauge_add_rotated(reader->checksum, (uint32_t)crc, position);
}

static bool read_links(struct gauge_reader *reader)
{
    return gauge_read_natural(reader, GAUGE_X_FIRST, add_site_crc);
}

const struct gauge_format gauge_lime = {
    .title = "LIME",
    .recognise = lime_recognise,
    .parse = parse,
    .read = read_links,
};
