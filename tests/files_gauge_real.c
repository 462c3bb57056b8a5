/* Gauge files that other codes wrote. */
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A row of MANIFEST.tsv gives the file, format, extents, storage, plaquette and link trace. */
static void assert_real_file(char *row)
{
    char *column[6];
    for (int i = 0; i < COUNT(column); i++)
        column[i] = strsep(&row, "\t");
    ck_assert_ptr_nonnull(column[5]);
    int stated[4];
    for (int axis = 0; axis < 4; axis++)
        stated[axis] = (int)strtol(strsep(&column[2], "x"), NULL, 10);
    bool is_bare = strstr(column[0], "julia") != NULL;
    bool is_plain = strcmp(column[1], "ddalphaamg") == 0 || strcmp(column[1], "openqcd") == 0;

    starmg_field *gauge = NULL;
    starmg_gauge_file_info file = {.size = sizeof file};
    starmg_gauge_info measured = {.size = sizeof measured};
    ASSERT_OK(starmg_gauge_read(test_context(), test_data(test_format("gauge/%s", column[0])),
                                is_bare ? stated : NULL, &gauge, &file));
    ASSERT_OK(starmg_gauge_measure(gauge, &measured));
    starmg_field_spec spec = spec_of(gauge);
    ck_assert_mem_eq(spec.dims, stated, sizeof stated);
    ck_assert_str_eq(file.format, column[1]);
    ck_assert_int_eq(file.checksum_verified, !is_bare && !is_plain);
    ck_assert_double_eq_tol(measured.plaquette, strtod(column[4], NULL), 1e-12);
    ck_assert_double_eq_tol(measured.link_trace, strtod(column[5], NULL), 1e-12);
    starmg_field_destroy(gauge);
}

START_TEST(real_files_give_their_plaquettes)
{
    static char table[1 << 16];
    FILE *file = fopen(test_data("gauge/MANIFEST.tsv"), "r");
    ck_assert_ptr_nonnull(file);
    table[fread(table, 1, sizeof table - 1, file)] = '\0';
    fclose(file);
    char *rest = table;
    int rows = 0;
    strsep(&rest, "\n");
    for (; rest && *rest; rows++)
        assert_real_file(strsep(&rest, "\n"));
    ck_assert_int_gt(rows, 0);
}
END_TEST

START_TEST(real_variants_hold_the_links_of_their_originals)
{
    static const char *const names[][2] = {{"stale_plaquette.ildg", "tmlqcd_4x4x4x4.ildg"},
                                           {"two_rows.ildg", "tmlqcd_4x4x4x4.ildg"},
                                           {"bare_ieee64_little.nersc", "tmlqcd_4x4x4x4.ildg"},
                                           {"nine_colours.scidac", "quda_8x8x8x4.scidac"}};
    starmg_field *variant = NULL, *original = NULL;
    starmg_gauge_file_info info = {.size = sizeof info};
    const char *path = test_data(test_format("gauge-variants/%s", names[_i][0]));
    ASSERT_OK(starmg_gauge_read(test_context(), path, NULL, &variant, &info));
    path = test_data(test_format("gauge/%s", names[_i][1]));
    ASSERT_OK(starmg_gauge_read(test_context(), path, NULL, &original, NULL));
    assert_within("links", download(variant), download(original), 1e-14);
    ck_assert_int_eq(info.averages_differ, _i == 0);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST(real_files_give_their_plaquettes),
        TEST_ONE_RANK(real_variants_hold_the_links_of_their_originals, 4),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
