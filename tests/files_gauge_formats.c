/* The headers, records and storages of each gauge format, as others write them and when wrong. */
#include "files_reading.h"

START_TEST(nersc_in_every_storage)
{
    ref_field links = su3_links();
    for (int choice = 0; choice < 8; choice++) {
        struct reals reals = {choice & 1 ? 4 : 8, choice & 2};
        assert_reads(nersc_file(links, choice & 4 ? 2 : 3, reals), NULL, links,
                     (struct outcome){"nersc", true, reals.width});
    }
}
END_TEST

START_TEST(nersc_headers_as_people_write_them)
{
    static const char *const edits[][2] = {
        {"BEGIN_HEADER", "\xef\xbb\xbf"
                         "BEGIN_HEADER"},
        {"BEGIN_HEADER\n", "\n begin_header \r\n\r\n"},
        {"END_HEADER\n", "End_Header \r\n"},
        {"DIMENSION_2 = 2\n", "\tdimension_2=\t2  \r\n"},
        {"DIMENSION_3 = 6\n", "DIMENSION_3 = 6\nDIMENSION_3 = 6\nDIMENSION_3 =\nnz = 5\nremark\n"},
        {"PLAQUETTE = ", "PLAQUETTE = 0.5\nPLAQUETTE = "},
        {"CHECKSUM = ", "Checksum   =   0X00"},
        {"4D_SU3_GAUGE", "4d_su3_gauge"},
        {"DATATYPE = 4D_SU3_GAUGE\n", ""},
        {"IEEE32BIG", "ieee32"},
        {"IEEE32BIG", ""},
        {"FLOATING_POINT", "REMARK"},
        {"\nFLOATING_POINT", "D+00\nFLOATING_POINT"},
    };
    ref_field links = su3_links();
    struct blob file = nersc_file(links, 2, (struct reals){4, true});
    for (int i = 0; i < COUNT(edits); i++)
        assert_reads(blob_replace(file, edits[i][0], edits[i][1]), NULL, links,
                     (struct outcome){"nersc", true, 4});
    assert_reads(blob_replace(file, "CHECKSUM", "REMARK"), NULL, links,
                 (struct outcome){"nersc", false, 4});

    file = blob_replace(file, "DIMENSION_4", "REMARK");
    assert_reads(file, dims.at, links, (struct outcome){"nersc", true, 4});
    ASSERT_FAILS(read_path(scratch_put("conf", file), NULL), STARMG_ERROR_ARGUMENT, "DIMENSION_4",
                 "--dims");
}
END_TEST

START_TEST(nersc_headers_that_are_wrong)
{
    static const char *const edits[][3] = {
        {"DIMENSION_1 = 4", "DIMENSION_1 = four", "DIMENSION_1 = four"},
        {"DIMENSION_1 = 4", "DIMENSION_1 = -4", "along x is -4"},
        {"DIMENSION_2 = 2", "DIMENSION_2 = 4294967298", "limits of 1 to 4096"},
        {"DIMENSION_3 = 6", "DIMENSION_3 = 99999999999999999999999", "limits of 1 to 4096"},
        {"DIMENSION_4 = 8", "DIMENSION_4 = 4096", "truncated"},
        {"DIMENSION_4 = 8", "DIMENSION_4 = 8\nDIMENSION_4 = 6", "both 8 and 6"},
        {"4\nDIMENSION_2 = 2\nDIMENSION_3 = 6\nDIMENSION_4 = 8",
         "4096\nDIMENSION_2 = 4096\nDIMENSION_3 = 4096\nDIMENSION_4 = 32", "beyond the limit"},
        {"SU3", "SU2", "DATATYPE = 4D_SU2"},
        {"IEEE64BIG", "TIDSP32", "FLOATING_POINT = TIDSP32"},
        {"IEEE64BIG", "IEEE64LITTLE", "checksum"},
        {"CHECKSUM = ", "CHECKSUM = xyz", "hexadecimal"},
        {"END_HEADER", "END", "END_HEADER"},
    };
    struct blob file = nersc_file(su3_links(), 3, big_doubles);
    for (int i = 0; i < COUNT(edits); i++)
        ASSERT_REFUSED(blob_replace(file, edits[i][0], edits[i][1]), edits[i][2]);
}
END_TEST

START_TEST(lime_records_in_any_order)
{
    ref_field links = su3_links();
    int width = _i ? 4 : 8;
    struct lime_records r = lime_records(links, width);
    struct blob unknown = lime_record("remark", blob_text("<lx>5</lx"));
    assert_reads(JOIN(r.checksum, unknown, r.ildg_links, r.scidac_file, r.ildg_format, unknown),
                 NULL, links, (struct outcome){"ildg", true, width});
    assert_reads(JOIN(r.scidac_links, r.scidac_file, blob_integer(0, 8, true)), NULL, links,
                 (struct outcome){"scidac", false, width});
    struct blob unpadded = JOIN(r.ildg_format, r.ildg_links, unknown);
    assert_reads(blob_bytes(unpadded.bytes, unpadded.size - 7), NULL, links,
                 (struct outcome){"ildg", false, width});
}
END_TEST

START_TEST(lime_without_extents)
{
    ref_field links = su3_links();
    int width = _i ? 4 : 8;
    struct blob file = lime_records(links, width).ildg_links;
    assert_reads(file, dims.at, links, (struct outcome){"ildg", false, width});
    const char *path = scratch_put("conf", file);
    ASSERT_FAILS(read_path(path, NULL), STARMG_ERROR_ARGUMENT, "extents", "--dims");
    ASSERT_FAILS(read_path(path, XYZT(4, 2, 6, 6).at), STARMG_ERROR_FILE, "4x2x6x6", "extents");
    ASSERT_FAILS(read_path(path, XYZT(4, 2, 6, _i ? 4 : 16).at), STARMG_ERROR_ARGUMENT, "extents");
    ASSERT_FAILS(read_path(path, XYZT(4, 0, 6, 8).at), STARMG_ERROR_ARGUMENT, "4x0x6x8");
}
END_TEST

START_TEST(lime_records_that_are_wrong)
{
    static const char *const edits[][3] = {
        {"<lx>4", "<lx>6", "disagree on the extents"},
        {"<ly>2", "<ly>?", "<ly>"},
        {"<precision>64", "<precision>32", "32-bit links"},
        {"<precision>64", "<precision>16", "32 or 64"},
        {"su3gauge", "su2gauge", "su2gauge"},
        {"<ildgFormat>", "<rows>1<abc>", "2 or 3"},
        {"<colors>3", "<colors>4", "<colors>"},
        {"<volfmt>0", "<volfmt>1", "partitioned"},
        {"<suma>", "<sumz>", "<suma>"},
        {"<sumb> 0x", "<sumb> 0z", "<sumb>"},
        {"ildg-binary-data", "ildg-remark-data", "no ildg-binary-data"},
    };
    ref_field links = su3_links();
    struct lime_records r = lime_records(links, 8);
    struct blob file =
        JOIN(r.scidac_file, r.scidac_record, r.ildg_format, r.ildg_links, r.checksum);
    for (int i = 0; i < COUNT(edits); i++)
        ASSERT_REFUSED(blob_replace(file, edits[i][0], edits[i][1]), edits[i][2]);
    ASSERT_REFUSED(JOIN(file, r.scidac_links), "more than one field");
    ASSERT_REFUSED(JOIN(stale_xlf_info(links), r.ildg_format, r.ildg_links), "plaquette");
    ASSERT_REFUSED(blob_overwrite(file, 8, blob_integer(UINT64_MAX, 8, true)), "truncated");
    struct blob huge = {ref_allocate(2 << 20), 2 << 20};
    ASSERT_REFUSED(JOIN(lime_record("ildg-format", huge), file), "beyond the limit");
}
END_TEST

START_TEST(milc_in_either_byte_order)
{
    ref_field links = su3_links();
    struct blob file = milc_file(links, _i);
    assert_reads(file, NULL, links, usual[MILC]);
    ASSERT_REFUSED(blob_flip_bit(file, 93), "checksum");
    ASSERT_REFUSED(blob_flip_bit(file, 85), "natural order");
    ASSERT_REFUSED(blob_overwrite(file, 8, blob_integer(-2, 4, _i)), "along y is -2");
}
END_TEST

START_TEST(ddalphaamg_with_odd_extents)
{
    scratch_begin();
    ref_field links = ref_random(XYZT(3, 1, 2, 5), 12, 3, 3);
    assert_reads(ddalphaamg_file(links), NULL, links, usual[DDALPHAAMG]);
}
END_TEST

START_TEST(a_free_field_needs_its_extents)
{
    scratch_begin();
    ref_field links = ref_zero(dims, 12, 3);
    for (int axis = 0; axis < 4; axis++)
        ref_add_layer(links, axis, 1, ref_identity(dims, 3));
    ASSERT_FAILS(read_path(scratch_put("conf", openqcd_file(links)), NULL), STARMG_ERROR_ARGUMENT,
                 "6x2x4x8", "4x2x6x8", "--dims");
    assert_reads(openqcd_file(links), dims.at, links, usual[OPENQCD]);
}
END_TEST

START_TEST(other_writers_forms_are_read)
{
    ref_field links = su3_links();
    for (int width = 4; width <= 8; width += 4)
        assert_reads(two_row_ildg_file(links, width), NULL, links,
                     (struct outcome){"ildg", true, width});
    assert_reads(blob_replace(usual_file(SCIDAC, links), "<colors>3", "<colors>9"), NULL, links,
                 usual[SCIDAC]);
    for (int choice = 0; choice < 4; choice++) {
        const bool big = choice & 1;
        struct blob file = nersc_file(links, choice & 2 ? 2 : 3, (struct reals){8, big});
        file = blob_replace(file, big ? "IEEE64BIG" : "IEEE64LITTLE", "IEEE64");
        assert_reads(file, NULL, links, usual[NERSC]);
        assert_reads(without_checksum(file), NULL, links, (struct outcome){"nersc", false, 8});
    }
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST(nersc_in_every_storage),
        TEST_ONE_RANK(nersc_headers_as_people_write_them, 1),
        TEST(nersc_headers_that_are_wrong),
        TEST_ONE_RANK(lime_records_in_any_order, 2),
        TEST_CASES(lime_without_extents, 2),
        TEST(lime_records_that_are_wrong),
        TEST_CASES(milc_in_either_byte_order, 2),
        TEST(ddalphaamg_with_odd_extents),
        TEST(a_free_field_needs_its_extents),
        TEST(other_writers_forms_are_read),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
