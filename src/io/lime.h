/* The LIME container of ILDG and SciDAC files: a sequence of typed records, some of them XML. */
#ifndef IO_LIME_H
#define IO_LIME_H

#include "src/io/source.h"

enum { LIME_TYPE_BYTES = 128 };

struct lime_record {
    char type[LIME_TYPE_BYTES + 1];
    uint64_t offset, length; /* of the payload, which lies within the file */
};

bool lime_recognise(struct text start);

/* Steps to the following record; a zeroed one stands before the first. False at the end of the file
 * as well as on an error. */
bool lime_next(struct source *source, struct lime_record *record, struct error *error);

/* Finds the trimmed text after <name>. Many writers' XML is not well formed, so nothing else of its
 * structure is relied on. */
bool lime_find_tag(struct text xml, const char *name, struct text *content);

#endif
