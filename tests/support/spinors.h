/* Spinors of every kind, and checks of their sums, for the vector, block and halo suites. */
#ifndef TESTS_SUPPORT_SPINORS_H
#define TESTS_SUPPORT_SPINORS_H

#include "starmg.h"
#include "tests/reference/sums.h"

/* Wilson, staggered, coarse and five-dimensional spinors, on both parities or on one. */
enum { SPINOR_KINDS = 6 };
starmg_field_spec spinor_kind(int kind, starmg_precision precision);

starmg_field *random_field(starmg_field_spec spec, uint64_t seed);
starmg_scalars *new_scalars(void);

/* Within two roundings of each term. */
void assert_total(const char *what, starmg_complex_d actual, ref_total expected);

/* Runs `compute` on one rank with default settings, and then on all ranks with the setting of that
 * number, a scheduler or a tiling, and asserts that the bits are the same. */
enum { BIT_SETTINGS = 8 };
void assert_same_bits_under(int setting, ref_field (*compute)(void));

#endif
