/* Comparisons of fields, and a record of how close they came to each precision's tolerance. */
#include "compare.h"

#include <check.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static struct {
    const char *name;
    double tolerance;
    double largest_error;
} precisions[PRECISIONS] = {
    [STARMG_DOUBLE] = {"double", 1e-13, 0},
    [STARMG_SINGLE] = {"single", 2e-6, 0},
    [STARMG_HALF] = {"half", 5e-4, 0},
    [STARMG_QUARTER] = {"quarter", 5e-2, 0},
};

const char *precision_name(starmg_precision precision)
{
    return precisions[precision].name;
}

double precision_tolerance(starmg_precision precision)
{
    return precisions[precision].tolerance;
}

double relative_error(ref_field actual, ref_field expected)
{
    ck_assert_mem_eq(&actual.dims, &expected.dims, sizeof actual.dims);
    ck_assert_int_eq(actual.rows, expected.rows);
    ck_assert_int_eq(actual.columns, expected.columns);
    size_t mark = ref_mark();
    double distance = ref_norm(ref_sum(actual, -1, expected));
    ref_release(mark);
    return distance / ref_norm(expected);
}

void assert_within(const char *what, ref_field actual, ref_field expected, double tolerance)
{
    double error = relative_error(actual, expected);
    ck_assert_msg(error <= tolerance, "%s: error %.3g, tolerance %.3g", what, error, tolerance);
}

void assert_close(const char *what, ref_field actual, ref_field expected,
                  starmg_precision precision)
{
    double *largest = &precisions[precision].largest_error;
    *largest = fmax(*largest, relative_error(actual, expected));
    assert_within(what, actual, expected, precision_tolerance(precision));
}

void assert_same_bits(const char *what, ref_field actual, ref_field expected)
{
    double error = relative_error(actual, expected);
    size_t bytes = ref_length(expected) * sizeof *expected.values;
    ck_assert_msg(isfinite(ref_norm(expected)), "%s: not finite", what);
    ck_assert_msg(memcmp(actual.values, expected.values, bytes) == 0,
                  "%s: the bits differ, with an error of %.3g", what, error);
}

void test_print_largest_errors(void)
{
    for (int i = 0; i < PRECISIONS; i++)
        if (precisions[i].largest_error > 0)
            printf("# largest error in %s: %.2g, tolerance %.0e\n", precisions[i].name,
                   precisions[i].largest_error, precisions[i].tolerance);
}
