/* starmg_gauge_read and starmg_gauge_read_with: read a file in each format that its content
 * suggests, until one verifies.
 *
 * A file that fails as one format may pass as the next, and a failure of the call itself cannot be
 * taken back. So what is wrong with the file goes to a verdict of its own. */
#include "src/api/field_file.h"
#include "src/api/objects.h"
#include "src/io/gauge.h"
#include "src/io/message.h"

#include <math.h>
#include <stdlib.h>

#define OR_NO_VERIFY "copy it again, or read it as it is with no_verify (--no-verify)"

/* One reading of the file, as one format. */
struct attempt {
    starmg_context *context;
    struct error *error; /* the call's */
    struct source *source;
    bool no_verify;
    const struct gauge_format *format;
    struct gauge_header header;
    starmg_gauge_info measured;
    struct error wrong_checksum, wrong_average; /* these need not be fatal */
    struct error verdict;
};

static bool is_set(const struct error *error)
{
    return error->status != STARMG_SUCCESS;
}

static bool verdict_stands(struct attempt *attempt)
{
    return error_agree(&attempt->verdict, call_comm(attempt->context));
}

static bool fill_links(struct attempt *attempt, starmg_field *gauge)
{
    struct gauge_reader reader = {
        .source = attempt->source, .header = &attempt->header, .error = &attempt->verdict};
    reader.links =
        file_allocate_sublattice(gauge, sizeof(double), &reader.sublattice, attempt->error);
    if (!reader.links)
        return false;
    attempt->format->read(&reader);
    if (verdict_stands(attempt) &&
        !gauge_verify_checksum(attempt->format, &reader, call_comm(attempt->context),
                               &attempt->wrong_checksum) &&
        !attempt->no_verify)
        error_set(&attempt->verdict, STARMG_ERROR_FILE, "%s: the file is damaged; " OR_NO_VERIFY,
                  attempt->wrong_checksum.message);
    bool filled = verdict_stands(attempt) &&
                  starmg_field_import(gauge, reader.links, STARMG_DOUBLE) == STARMG_SUCCESS;
    free(reader.links);
    return filled;
}

/* Writers store stale or summed averages, so a checksum overrules them. But it holds for any
 * extents of the right volume, and only the plaquette can show that the caller's are wrong. Nor
 * does it cover a third row that is rebuilt, which is wrong if the links held a sign. */
static bool verify_averages(struct attempt *attempt, const starmg_field *gauge)
{
    const struct gauge_header *header = &attempt->header;
    attempt->measured.size = sizeof attempt->measured;
    if (starmg_gauge_measure(gauge, &attempt->measured) != STARMG_SUCCESS)
        return false;
    if (!gauge_verify_claims(header, &attempt->measured, &attempt->wrong_average) &&
        !attempt->no_verify && !(header->has_checksum && header->states_dims && header->rows != 2))
        error_set(&attempt->verdict, STARMG_ERROR_FILE, "%s: %s; " OR_NO_VERIFY,
                  attempt->wrong_average.message,
                  header->rows == 2 && header->states_dims
                      ? "the file is damaged, or its two rows are of links that hold a sign"
                  : header->states_dims ? "the links or the header are damaged"
                                        : "the extents (--dims) are wrong, or the file is damaged");
    return verdict_stands(attempt);
}

/* NULL unless the links pass every check that is fatal. */
static starmg_field *read_links(struct attempt *attempt)
{
    starmg_field_spec spec = {.size = sizeof spec, .kind = STARMG_FIELD_LINKS};
    memcpy(spec.dims, attempt->header.dims, sizeof spec.dims);
    starmg_field *gauge = NULL;
    if (verdict_stands(attempt) &&
        starmg_field_create(attempt->context, &spec, &gauge) == STARMG_SUCCESS &&
        fill_links(attempt, gauge) && verify_averages(attempt, gauge))
        return gauge;
    starmg_field_destroy(gauge);
    return NULL;
}

static bool is_free_field(double plaquette)
{
    return fabs(plaquette - 1) <= 1e-6;
}

static bool have_same_dims(const struct attempt *first, const struct attempt *second)
{
    return memcmp(first->header.dims, second->header.dims, sizeof first->header.dims) == 0;
}

/* Only the plaquette tells two candidates apart, and a free field has the same in both. That
 * matters when they differ on the extents. */
static bool check_decidable(const struct attempt *first, const struct attempt *second)
{
    if (is_set(&first->verdict) || is_set(&second->verdict) ||
        !is_free_field(first->header.plaquette.value) || have_same_dims(first, second))
        return true;
    return error_set(first->error, STARMG_ERROR_ARGUMENT,
                     "a free field reads equally well as %s, on %s, and as %s, on %s; give the "
                     "extents (--dims)",
                     first->format->title, message_extents(first->header.dims).text,
                     second->format->title, message_extents(second->header.dims).text);
}

static void report_verdicts(const struct attempt *attempts, int count, struct error *error)
{
    const struct error *first = &attempts[0].verdict, *last = &attempts[count - 1].verdict;
    if (strcmp(first->message, last->message) == 0)
        error_set(error, first->status, "%s", first->message);
    else
        error_set(error, first->status, "read as %s: %s. Read as %s: %s", attempts[0].format->title,
                  first->message, attempts[count - 1].format->title, last->message);
}

/* Of two readings that both miss the stated plaquette. Links that are put in the wrong places are
 * uncorrelated, so the right reading has by far the larger plaquette. NULL if neither has. */
static struct attempt *smoother_reading(struct attempt *first, struct attempt *second)
{
    const double clear_lead = 0.1, a = first->measured.plaquette, b = second->measured.plaquette;
    if (fabs(a - b) > clear_lead)
        return a > b ? first : second;
    if (is_free_field(a) && is_free_field(b) && have_same_dims(first, second))
        return first;
    error_set(first->error, STARMG_ERROR_FILE,
              "its plaquette is %.10g as %s and %.10g as %s, and it states %.10g, so its format "
              "cannot be told; put the right plaquette in its header",
              a, first->format->title, b, second->format->title, first->header.plaquette.value);
    return NULL;
}

/* Returns the reading that counts, with its links in `gauge`; or NULL. */
static struct attempt *choose_reading(struct attempt *attempts, int count, starmg_field **gauge)
{
    const bool has_rival =
        count > 1 && verdict_stands(&attempts[0]) && verdict_stands(&attempts[1]);
    for (int i = 0; i < count && !is_set(attempts->error); i++) {
        *gauge = read_links(&attempts[i]);
        if (*gauge && !(has_rival && is_set(&attempts[i].wrong_average)))
            return &attempts[i];
        starmg_field_destroy(*gauge);
        *gauge = NULL;
    }
    struct attempt *chosen = NULL;
    if (has_rival && !is_set(&attempts[0].verdict) && !is_set(&attempts[1].verdict) &&
        !is_set(attempts->error))
        chosen = smoother_reading(&attempts[0], &attempts[1]);
    *gauge = chosen ? read_links(chosen) : NULL;
    return *gauge ? chosen : NULL;
}

static void describe_reading(const struct attempt *reading, const char *path,
                             starmg_gauge_file_info *info)
{
    const struct log *log = &reading->context->runtime.log;
    const bool mismatch = is_set(&reading->wrong_checksum);
    info->format = reading->header.name;
    info->checksum_verified = reading->header.has_checksum && !mismatch;
    info->checksum = mismatch ? "mismatch" : info->checksum_verified ? "verified" : "none";
    info->averages_differ = is_set(&reading->wrong_average);
    if (mismatch)
        log_line(log, STARMG_LOG_WARNING, "%s: %s; it is read unverified", path,
                 reading->wrong_checksum.message);
    if (info->averages_differ)
        log_line(log, STARMG_LOG_WARNING, "%s: %s; %s", path, reading->wrong_average.message,
                 info->checksum_verified ? "its checksum holds, so the links are taken as intact"
                                         : "it is read unverified");
}

static bool has_dims(const starmg_gauge_read_options *options)
{
    return options->dims[0] || options->dims[1] || options->dims[2] || options->dims[3];
}

static starmg_field *read_gauge(starmg_context *context, struct source *source, const char *path,
                                const starmg_gauge_read_options *options,
                                starmg_gauge_file_info *info)
{
    struct error *error = &context->runtime.error;
    const struct gauge_format *formats[GAUGE_MAX_CANDIDATES];
    struct attempt attempts[GAUGE_MAX_CANDIDATES];
    int count = gauge_candidates(source, formats, error);
    for (int i = 0; i < count; i++) {
        attempts[i] = (struct attempt){.context = context,
                                       .error = error,
                                       .source = source,
                                       .no_verify = options->no_verify,
                                       .format = formats[i]};
        formats[i]->parse(source, has_dims(options) ? options->dims : NULL, &attempts[i].header,
                          &attempts[i].verdict);
    }
    if (count > 1)
        check_decidable(&attempts[0], &attempts[1]);
    if (!call_agree(context) || count < 1)
        return NULL;

    starmg_field *gauge = NULL;
    const struct attempt *reading = choose_reading(attempts, count, &gauge);
    if (reading)
        describe_reading(reading, path, info);
    else
        report_verdicts(attempts, count, error);
    return gauge;
}

static void check_dims(const int dims[4], struct error *error)
{
    for (int axis = 0; axis < 4; axis++)
        if (dims[axis] < 1 || dims[axis] > STARMG_MAX_EXTENT)
            error_set(error, STARMG_ERROR_ARGUMENT, "the extents %s must each be from 1 to %d",
                      message_extents(dims).text, STARMG_MAX_EXTENT);
}

starmg_status starmg_gauge_read_with(starmg_context *context, const char *path,
                                     const starmg_gauge_read_options *options, starmg_field **gauge,
                                     starmg_gauge_file_info *info)
{
    if (gauge)
        *gauge = NULL;
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    starmg_gauge_read_options o;
    require(error, gauge, "gauge");
    if (struct_read(error, &o, sizeof o, options) && has_dims(&o))
        check_dims(o.dims, error);
    if (!file_agree_on_path(context, path, error) ||
        !CALL_AGREE_ON(context, "the extents or no_verify", o.dims[0], o.dims[1], o.dims[2],
                       o.dims[3], o.no_verify != 0) ||
        !gauge)
        return call_leave(context);

    starmg_gauge_file_info found = {.size = sizeof found};
    starmg_field *made = NULL;
    struct source source;
    if (file_open_input(context, path, &source, error))
        made = read_gauge(context, &source, path, &o, &found);
    source_close(&source);
    if (message_name_file(error, path) && info)
        struct_write(error, info, &found, sizeof found);
    if (call_agree(context))
        *gauge = made;
    else
        starmg_field_destroy(made);
    return call_leave(context);
}

starmg_status starmg_gauge_read(starmg_context *context, const char *path, const int dims[4],
                                starmg_field **gauge, starmg_gauge_file_info *info)
{
    starmg_gauge_read_options options = {.size = sizeof options};
    if (dims)
        memcpy(options.dims, dims, sizeof options.dims);
    return starmg_gauge_read_with(context, path, &options, gauge, info);
}
