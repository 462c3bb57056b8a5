/* Moves fields between the reference, where every rank holds the whole lattice, and the library's
 * current context. */
#ifndef TESTS_SUPPORT_FIELDS_H
#define TESTS_SUPPORT_FIELDS_H

#include "starmg.h"
#include "tests/reference/field.h"

/* The spec of a field with the shape of `like`. Links and clover terms ignore `spins`. */
starmg_field_spec spec_like(ref_field like, starmg_field_kind kind, int spins,
                            starmg_precision precision);
starmg_field_spec spec_of(const starmg_field *field);

/* A new field of zeros. */
starmg_field *new_field(starmg_field_spec spec);

/* A new field of values that an output must not keep. */
starmg_field *stale_field(starmg_field_spec spec);

/* A new field that holds `values`, rounded to its precision. */
starmg_field *upload(ref_field values, starmg_field_kind kind, int spins,
                     starmg_precision precision);

/* The same for a spinor, or a batch of them if `values` has several columns. */
starmg_field *upload_spinors(ref_field values, int spins, starmg_precision precision);

/* The sites of `values` that this rank imports into `field`. */
ref_field local_part(const starmg_field *field, ref_field values);

/* The stored values of the whole lattice, and zeros on a parity that the field lacks. */
ref_field download(const starmg_field *field);

#endif
