/* Versioned JSON files: see document.h. */
#include "src/io/document.h"

#include "src/io/message.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define CHECKSUM "checksum"
#define CRC_FORMAT "%08" PRIx32

struct node document_member(struct node object, const char *key)
{
    object.json = json_object_get(object.json, key);
    return object;
}

struct node document_element(struct node array, size_t index)
{
    array.json = json_array_get(array.json, index);
    return array;
}

bool document_refuse(struct node object, const char *key, const char *wanted)
{
    return REFUSE(object.error, "\"%s\" is missing or is not %s; %s", key, wanted,
                  object.kind->fix);
}

static bool to_int(const json_t *json, int least, int most, int *value)
{
    json_int_t wide = json_integer_value(json);
    bool valid = json_is_integer(json) && wide >= least && wide <= most;
    *value = valid ? (int)wide : 0;
    return valid;
}

bool document_get_int(struct node object, const char *key, int least, int most, int *value)
{
    char wanted[64];
    snprintf(wanted, sizeof wanted, "an integer from %d to %d", least, most);
    return to_int(json_object_get(object.json, key), least, most, value) ||
           document_refuse(object, key, wanted);
}

bool document_get_real(struct node object, const char *key, double *value)
{
    const json_t *json = json_object_get(object.json, key);
    *value = json_number_value(json);
    return json_is_number(json) || document_refuse(object, key, "a number");
}

bool document_get_flag(struct node object, const char *key, int *value)
{
    const json_t *json = json_object_get(object.json, key);
    *value = json_is_true(json);
    return json_is_boolean(json) || document_refuse(object, key, "true or false");
}

bool document_get_choice(struct node object, const char *key, const char *const *names, int *index)
{
    const char *name = json_string_value(json_object_get(object.json, key));
    char wanted[256] = "";
    for (*index = 0; names[*index]; ++*index) {
        if (name && strcmp(name, names[*index]) == 0)
            return true;
        size_t used = strlen(wanted);
        const char *joint = used == 0 ? "" : names[*index + 1] ? ", " : " or ";
        snprintf(wanted + used, sizeof wanted - used, "%s\"%s\"", joint, names[*index]);
    }
    return document_refuse(object, key, wanted);
}

bool document_get_extents(struct node object, const char *key, int extents[4])
{
    const json_t *array = json_object_get(object.json, key);
    bool valid = json_array_size(array) == 4;
    for (size_t axis = 0; valid && axis < 4; axis++)
        valid = to_int(json_array_get(array, axis), 1, STARMG_MAX_EXTENT, &extents[axis]);
    return valid || document_refuse(object, key, "a list of four extents");
}

bool document_to_crc(const json_t *value, uint32_t *crc)
{
    struct text digits = {json_string_value(value), json_string_length(value)};
    return digits.start && text_to_hexadecimal(digits, crc);
}

static bool check_format(struct node root)
{
    const struct document_kind *kind = root.kind;
    const char *const formats[] = {kind->format, NULL};
    int index, version;
    return document_get_choice(root, "format", formats, &index) &&
           document_get_int(root, "version", 1, INT_MAX, &version) &&
           (version <= kind->version ||
            REFUSE(root.error,
                   "has format version %d, newer than the version %d that this StarMG reads; "
                   "upgrade StarMG",
                   version, kind->version));
}

static uint32_t crc_with_word(uint32_t crc, uint64_t word)
{
    unsigned char bytes[sizeof word];
    for (size_t k = 0; k < sizeof bytes; k++)
        bytes[k] = word >> 8 * k;
    return crc32_z(crc, bytes, sizeof bytes);
}

static uint32_t crc_with_text(uint32_t crc, const char *text)
{
    return crc32_z(crc, (const unsigned char *)text, strlen(text));
}

/* Of the values and their places, and so the same for any spacing, order of keys or spelling of
 * numbers. `path` stands for the keys and indices that lead to `json`. */
static uint32_t crc_of_content(json_t *json, uint32_t path) // NOLINT(misc-no-recursion)
{
    uint32_t sum = 0;
    const char *key;
    size_t index;
    json_t *child;
    if (json_is_object(json)) {
        json_object_foreach(json, key, child)
            sum += strcmp(key, CHECKSUM) == 0 ? 0 : crc_of_content(child, crc_with_text(path, key));
    } else if (json_is_array(json)) {
        json_array_foreach(json, index, child)
            sum += crc_of_content(child, crc_with_word(path, index));
    } else if (json_is_string(json)) {
        sum = crc_with_text(path, json_string_value(json));
    } else {
        const union {
            double value;
            uint64_t bits;
        } number = {json_number_value(json) + json_is_true(json)};
        sum = crc_with_word(path, number.bits);
    }
    return sum;
}

static bool check_checksum(struct node root, json_t *json)
{
    const json_t *stated = json_object_get(root.json, CHECKSUM);
    uint32_t crc;
    return !root.kind->checksummed || !stated ||
           (document_to_crc(stated, &crc) && crc == crc_of_content(json, 0)) ||
           REFUSE(root.error,
                  "does not match its own checksum, so it is damaged or edited; restore it, or to "
                  "use it as edited remove the \"" CHECKSUM "\" member");
}

bool document_parse(struct text text, const struct document_kind *kind, void *content,
                    struct error *error)
{
    memset(content, 0, kind->size);
    text = text_unmarked(text);
    json_error_t fault;
    json_t *json = json_loadb(text.start, text.length, JSON_REJECT_DUPLICATES, &fault);
    if (!json)
        return REFUSE(error, "is not valid JSON (line %d: %s); %s", fault.line, fault.text,
                      kind->fix);
    const struct node root = {json, kind, error};
    bool parsed = check_format(root) && check_checksum(root, json) && kind->parse(root, content);
    json_decref(json);
    return parsed;
}

json_t *document_extents(const int extents[4])
{
    return json_pack("[iiii]", extents[0], extents[1], extents[2], extents[3]);
}

json_t *document_crc(uint32_t crc)
{
    return json_sprintf(CRC_FORMAT, crc);
}

static char *text_of(const json_t *root)
{
    size_t length = json_dumpb(root, NULL, 0, JSON_INDENT(2));
    char *text = length > 0 ? calloc(length + 2, 1) : NULL;
    if (!text || json_dumpb(root, text, length, JSON_INDENT(2)) != length) {
        free(text);
        return NULL;
    }
    text[length] = '\n';
    return text;
}

char *document_format(const struct document_kind *kind, json_t *members)
{
    json_t *root = json_pack("{ss si}", "format", kind->format, "version", kind->version);
    const bool complete =
        json_object_update(root, members) == 0 &&
        (!kind->checksummed ||
         json_object_set_new(root, CHECKSUM, document_crc(crc_of_content(root, 0))) == 0);
    char *text = complete ? text_of(root) : NULL;
    json_decref(root);
    json_decref(members);
    return text;
}
