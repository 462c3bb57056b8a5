/* Writers of every gauge format, for the readers to be tested against. They share no code with
 * them. */
#ifndef TESTS_FILES_WRITERS_H
#define TESTS_FILES_WRITERS_H

#include "files_scratch.h"

double link_trace(ref_field links);

/* In natural order, the first `rows` rows of each link. */
struct blob stored_links(ref_field links, int rows, struct reals reals);

/* The header has a line "KEY = VALUE\n" for every key that the reader knows. */
struct blob nersc_file(ref_field links, int rows, struct reals reals);
struct blob milc_file(ref_field links, bool big_endian);
struct blob ddalphaamg_file(ref_field links);
struct blob openqcd_file(ref_field links);

struct blob lime_record(const char *type, struct blob payload);

/* The records of a LIME file, to be joined in any order. */
struct lime_records {
    struct blob ildg_format, ildg_links;
    struct blob scidac_file, scidac_record, scidac_links;
    struct blob checksum, xlf_info;
};

struct lime_records lime_records(ref_field links, int width);

/* An ILDG 1.2 file with a checksum, which stores two rows of each link. */
struct blob two_row_ildg_file(ref_field links, int width);

#endif
