/* Assertions on whole fields. Errors are relative, in the Frobenius norm; NaN fails every one. */
#ifndef TESTS_SUPPORT_COMPARE_H
#define TESTS_SUPPORT_COMPARE_H

#include "starmg.h"
#include "tests/reference/field.h"

enum { PRECISIONS = STARMG_QUARTER + 1 };

const char *precision_name(starmg_precision precision);

/* The error that the library promises not to exceed. */
double precision_tolerance(starmg_precision precision);

double relative_error(ref_field actual, ref_field expected);

void assert_within(const char *what, ref_field actual, ref_field expected, double tolerance);

/* Within the precision's tolerance. The largest errors are printed when the program ends. */
void assert_close(const char *what, ref_field actual, ref_field expected,
                  starmg_precision precision);

void assert_same_bits(const char *what, ref_field actual, ref_field expected);

/* For the harness. */
void test_print_largest_errors(void);

#endif
