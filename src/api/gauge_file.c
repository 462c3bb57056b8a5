/* starmg_gauge_read: reads a file in each format that its content suggests, until one verifies.
 *
 * A file that fails as one format may pass as the next, and a failure of the call itself cannot be
 * taken back. So what is wrong with the file goes to a verdict of its own. */
#include "src/api/call.h"
#include "src/api/field_file.h"
#include "src/io/gauge.h"
#include "src/io/message.h"

#include <math.h>
#include <stdlib.h>

struct attempt {
    starmg_context *context;
    struct error *error; /* the call's */
    struct source *source;
    const struct gauge_format *format;
    struct gauge_header header;
    struct error verdict;
};

static bool verdict_stands(struct attempt *attempt)
{
    return error_agree(&attempt->verdict, call_comm(attempt->context));
}

static bool fill_links(struct attempt *attempt, starmg_field *gauge)
{
    struct gauge_reader reader = {
        .source = attempt->source, .header = &attempt->header, .error = &attempt->verdict};
    reader.links = file_allocate_portion(gauge, sizeof(double), &reader.portion, attempt->error);
    if (!reader.links)
        return false;
    attempt->format->read(&reader);
    if (verdict_stands(attempt))
        gauge_verify_checksum(attempt->format, &reader, call_comm(attempt->context),
                              &attempt->verdict);
    bool filled = verdict_stands(attempt) &&
                  starmg_field_import(gauge, reader.links, STARMG_DOUBLE) == STARMG_SUCCESS;
    free(reader.links);
    return filled;
}

static bool verify_averages(struct attempt *attempt, const starmg_field *gauge)
{
    starmg_gauge_info measured = {.size = sizeof measured};
    if (starmg_gauge_measure(gauge, &measured) != STARMG_SUCCESS)
        return false;
    gauge_verify_claims(&attempt->header, &measured, &attempt->verdict);
    return verdict_stands(attempt);
}

/* NULL unless the links pass every check. */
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

/* Only the plaquette tells two candidates apart, and a free field has the same in both. That
 * matters when they differ on the extents. */
static bool check_decidable(const struct attempt *first, const struct attempt *second)
{
    if (first->verdict.status != STARMG_SUCCESS || second->verdict.status != STARMG_SUCCESS ||
        fabs(first->header.plaquette.value - 1) > 1e-6 ||
        memcmp(first->header.dims, second->header.dims, sizeof first->header.dims) == 0)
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

static starmg_field *read_gauge(starmg_context *context, struct source *source, const int *dims,
                                starmg_gauge_file_info *info, struct error *error)
{
    const struct gauge_format *formats[GAUGE_MAX_CANDIDATES];
    struct attempt attempts[GAUGE_MAX_CANDIDATES];
    int count = gauge_candidates(source, formats, error);
    for (int i = 0; i < count; i++) {
        attempts[i] = (struct attempt){
            .context = context, .error = error, .source = source, .format = formats[i]};
        formats[i]->parse(source, dims, &attempts[i].header, &attempts[i].verdict);
    }
    if (count > 1)
        check_decidable(&attempts[0], &attempts[1]);
    if (!call_agree(context) || count < 1)
        return NULL;

    for (int i = 0; i < count && error->status == STARMG_SUCCESS; i++) {
        starmg_field *gauge = read_links(&attempts[i]);
        if (gauge) {
            info->format = attempts[i].header.name;
            info->checksum_verified = attempts[i].header.has_checksum;
            return gauge;
        }
    }
    report_verdicts(attempts, count, error);
    return NULL;
}

static bool agree_on_dims(starmg_context *context, const int *dims, struct error *error)
{
    int given[4] = {0};
    for (int axis = 0; dims && axis < 4; axis++) {
        given[axis] = dims[axis];
        if (dims[axis] < 1 || dims[axis] > STARMG_MAX_EXTENT)
            error_set(error, STARMG_ERROR_ARGUMENT, "the extents %s must each be from 1 to %d",
                      message_extents(dims).text, STARMG_MAX_EXTENT);
    }
    return call_agree_on(context, given, sizeof given, "the extents");
}

starmg_status starmg_gauge_read(starmg_context *context, const char *path, const int dims[4],
                                starmg_field **gauge, starmg_gauge_file_info *info)
{
    if (gauge)
        *gauge = NULL;
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    require(error, gauge, "gauge");
    if (!file_agree_on_path(context, path, error) || !agree_on_dims(context, dims, error) || !gauge)
        return call_leave(context);

    starmg_gauge_file_info found = {.size = sizeof found};
    starmg_field *made = NULL;
    struct source source;
    if (file_open_input(context, path, &source, error))
        made = read_gauge(context, &source, dims, &found, error);
    source_close(&source);
    if (message_name_file(error, path) && info)
        struct_write(error, info, &found, sizeof found);
    if (call_agree(context))
        *gauge = made;
    else
        starmg_field_destroy(made);
    return call_leave(context);
}
