/* The JSON files that describe a saved directory: an object with a format's name and version. */
#ifndef IO_DOCUMENT_H
#define IO_DOCUMENT_H

#include "runtime/error.h"
#include "src/io/text.h"

#include <jansson.h>

struct node;

struct document_kind {
    const char *format;
    int version;     /* the one written, and the latest that is read */
    const char *fix; /* what to do about a damaged file */
    /* Whether the file has a "checksum" of its other values. Whoever edits those removes it. */
    bool checksummed;
    /* Fills in the struct that such a file describes, which starts as `size` zero bytes. */
    bool (*parse)(struct node root, void *content);
    size_t size;
};

/* ---- Reading ---- */

/* A value in a document. `json` is NULL for one that is missing. */
struct node {
    const json_t *json;
    const struct document_kind *kind;
    struct error *error;
};

bool document_parse(struct text text, const struct document_kind *kind, void *content,
                    struct error *error);

struct node document_member(struct node object, const char *key);
struct node document_element(struct node array, size_t index);

/* Records that the member `key` is not what is `wanted`. Returns false. */
bool document_refuse(struct node object, const char *key, const char *wanted);

/* Each of these gets a member, or refuses it. `names` end with NULL. */
bool document_get_int(struct node object, const char *key, int least, int most, int *value);
bool document_get_real(struct node object, const char *key, double *value);
bool document_get_flag(struct node object, const char *key, int *value);
bool document_get_choice(struct node object, const char *key, const char *const *names, int *index);
bool document_get_extents(struct node object, const char *key, int extents[4]);

bool document_to_crc(const json_t *value, uint32_t *crc);

/* ---- Writing. NULL stands for a lack of memory, in arguments too. ---- */

json_t *document_extents(const int extents[4]);
json_t *document_crc(uint32_t crc);

/* The text of the file, to be freed. It releases `members`. */
char *document_format(const struct document_kind *kind, json_t *members);

#endif
