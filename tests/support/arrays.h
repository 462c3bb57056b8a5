/* A host's arrays, laid out by the tests' own reading of starmg/array.h. */
#ifndef TESTS_SUPPORT_ARRAYS_H
#define TESTS_SUPPORT_ARRAYS_H

#include "starmg.h"
#include "tests/reference/field.h"

#include <stdbool.h>

/* What a description leaves to the program. */
struct storage {
    starmg_array array; /* without pointers, index and stride */
    bool in_parts;
    bool shuffled; /* by an index callback, with unused positions among the others */
    int padding;   /* bytes after each site */
};

/* `values` has the whole lattice, with the site array of the host: eight links if it has so many.
 * Bytes outside the sites hold a pattern, which an export must keep. */
starmg_status import_from(struct storage storage, ref_field values, starmg_field *field);

/* Fails the case unless this rank's sites of `expected` come out, within the tolerance. */
void assert_exports(struct storage storage, const starmg_field *field, ref_field expected,
                    double tolerance);

#endif
