/* starmg_gauge_read on files of every format, whole and damaged, and on other codes' real files. */
#include "files_writers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Unequal extents, so that no two axes can be confused. Some grids leave ranks without sites. */
static const ref_coords dims = {{4, 2, 6, 8}};
static const struct reals big_doubles = {8, true};

static ref_field su3_links(void)
{
    scratch_begin();
    starmg_field *field =
        new_field(spec_like(ref_zero(dims, 12, 3), STARMG_FIELD_LINKS, 0, STARMG_DOUBLE));
    ASSERT_OK(starmg_field_randomise(field, 11));
    return download(field);
}

static struct blob join_all(const struct blob *parts, int count)
{
    struct blob whole = blob_text("");
    for (int i = 0; i < count; i++)
        whole = blob_join(whole, parts[i]);
    return whole;
}

#define JOIN(...) join_all((struct blob[]){__VA_ARGS__}, COUNT(((struct blob[]){__VA_ARGS__})))

struct outcome {
    const char *format;
    bool checksum;
    int width;
};

static void assert_reads(struct blob file, const int *given, ref_field links, struct outcome wanted)
{
    starmg_field *gauge = NULL;
    starmg_gauge_file_info info = {.size = sizeof info};
    ASSERT_OK(
        starmg_gauge_read(test_context(), scratch_put("nfs: a b", file), given, &gauge, &info));
    ck_assert_str_eq(info.format, wanted.format);
    ck_assert_int_eq(info.checksum_verified, wanted.checksum);
    ck_assert_str_eq(info.checksum, wanted.checksum ? "verified" : "none");
    ck_assert(!info.averages_differ);
    assert_within("links", download(gauge), links, wanted.width == 4 ? 1e-7 : 1e-15);
    starmg_field_destroy(gauge);
}

static starmg_status read_path(const char *path, const int *given)
{
    starmg_field *gauge = NULL;
    starmg_status status = starmg_gauge_read(test_context(), path, given, &gauge, NULL);
    ck_assert((gauge != NULL) == (status == STARMG_SUCCESS));
    return status;
}

#define ASSERT_REFUSED(file, ...)                                                                  \
    ASSERT_FAILS(read_path(scratch_put("conf", file), NULL), STARMG_ERROR_FILE,                    \
                 "/conf: ", __VA_ARGS__)

enum { NERSC, ILDG, SCIDAC, MILC, DDALPHAAMG, OPENQCD, NPY, FORMATS };

static const struct outcome usual[FORMATS] = {
    {"nersc", true, 8},       {"ildg", true, 8},     {"scidac", true, 4}, {"milc", true, 4},
    {"ddalphaamg", false, 8}, {"openqcd", false, 8}, {"npy", false, 8}};

static struct blob usual_file(int format, ref_field links)
{
    test_label("%s", usual[format].format);
    struct lime_records lime = lime_records(links, usual[format].width);
    switch (format) {
    case NERSC:
        return nersc_file(links, 3, big_doubles);
    case ILDG:
        return JOIN(lime.xlf_info, lime.ildg_format, lime.ildg_links, lime.checksum);
    case SCIDAC:
        return JOIN(lime.scidac_file, lime.scidac_record, lime.scidac_links, lime.checksum);
    case MILC:
        return milc_file(links, false);
    case DDALPHAAMG:
        return ddalphaamg_file(links);
    case OPENQCD:
        return openqcd_file(links);
    default:
        return npy_file(1, "{'descr': '>c16', 'fortran_order': False, 'shape': (8,6,2,4,4,3,3)}",
                        stored_links(links, 3, big_doubles));
    }
}

START_TEST(reads_on_every_grid)
{
    ref_field links = su3_links();
    struct blob file = usual_file(_i, links);
    for (int grid = 0; grid < test_grid_count(); grid++) {
        test_open_context(MPI_COMM_WORLD, test_grid(grid));
        assert_reads(file, grid % 2 ? dims.at : NULL, links, usual[_i]);
    }
}
END_TEST

START_TEST(refuses_other_extents)
{
    const char *path = scratch_put("conf", usual_file(_i, su3_links()));
    ASSERT_FAILS(read_path(path, XYZT(2, 4, 6, 8).at), STARMG_ERROR_ARGUMENT, path, "4x2x6x8",
                 "2x4x6x8");
}
END_TEST

START_TEST(refuses_a_file_of_the_wrong_length)
{
    struct blob file = usual_file(_i, su3_links());
    const size_t lengths[] = {20, file.size / 2, file.size - 9};
    for (int i = 0; i < COUNT(lengths); i++)
        ASSERT_REFUSED(blob_bytes(file.bytes, lengths[i]), "truncated");
    ASSERT_REFUSED(blob_join(file, stored_links(ref_random(dims, 12, 3, 1), 2, big_doubles)),
                   _i == ILDG || _i == SCIDAC ? "no LIME record" : "longer than its header");
}
END_TEST

/* A checksum finds a single low bit; without one, it takes a change that moves the plaquette. */
START_TEST(refuses_damaged_links)
{
    struct blob file = usual_file(_i, su3_links());
    size_t middle = file.size / 16 * 8;
    if (usual[_i].checksum)
        ASSERT_REFUSED(blob_flip_bit(file, middle), "checksum", "damaged");
    else
        ASSERT_REFUSED(
            blob_overwrite(file, middle, blob_reals((double[]){9}, 1, (struct reals){8, false})),
            "as DDalphaAMG", "as openQCD", "plaquette");
}
END_TEST

START_TEST(refuses_links_that_are_not_finite)
{
    ref_field links = su3_links();
    *ref_entry(links, ref_site(dims, XYZT(3, 1, 5, 7)), 4, 1) = NAN;
    const char *path = scratch_put("conf", milc_file(links, false));
    ASSERT_FAILS(read_path(path, NULL), STARMG_ERROR_DATA, path, "finite");
}
END_TEST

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

static struct blob with_value(struct blob file, const char *key, int decimals, double value)
{
    return blob_replace(file, key, test_format("%s = %.*f\nREMARK", key, decimals, value));
}

static struct blob without_checksum(struct blob nersc)
{
    return blob_replace(nersc, "CHECKSUM", "REMARK");
}

START_TEST(nersc_averages_count_to_the_digits_given)
{
    ref_field links = su3_links();
    struct blob file = without_checksum(nersc_file(links, 3, big_doubles));
    const struct outcome unchecked = {"nersc", false, 8};
    const char *key = _i ? "LINK_TRACE" : "PLAQUETTE", *name = _i ? "link trace" : "plaquette";
    double value = _i ? link_trace(links) : ref_plaquette(links);
    assert_reads(with_value(file, key, 10, value + 9e-7), NULL, links, unchecked);
    assert_reads(with_value(file, key, 4, value), NULL, links, unchecked);
    ASSERT_REFUSED(with_value(file, key, 10, value + 11e-7), name);
    ASSERT_REFUSED(with_value(file, key, 4, value + 2e-4), name);
    ck_assert_double_gt(fabs(value), 6e-4);
    ASSERT_REFUSED(with_value(file, key, 0, value), name);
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

static struct blob stale_xlf_info(ref_field links)
{
    return lime_records(ref_scaled(1.1, links), 8).xlf_info;
}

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

static char warnings[4096];

static void keep_warning(void *user, starmg_log_level level, const char *line)
{
    (void)user;
    const size_t used = strlen(warnings);
    if (level == STARMG_LOG_WARNING)
        snprintf(warnings + used, sizeof warnings - used, "%s\n", line);
}

static ref_field su3_links_with_a_log(void)
{
    test_context();
    ASSERT_OK(test_try_context(MPI_COMM_WORLD, (starmg_context_options){.log = keep_warning}));
    return su3_links();
}

static starmg_gauge_file_info assert_warns(struct blob file, bool no_verify, ref_field links,
                                           const char *warning)
{
    const starmg_gauge_read_options options = {.size = sizeof options, .no_verify = no_verify};
    starmg_gauge_file_info info = {.size = sizeof info};
    starmg_field *gauge = NULL;
    *warnings = '\0';
    ASSERT_OK(
        starmg_gauge_read_with(test_context(), scratch_put("conf", file), &options, &gauge, &info));
    assert_within("links", download(gauge), links, 1e-7);
    ck_assert_msg(strstr(warnings, "/conf: ") && strstr(warnings, warning), "logged: %s", warnings);
    return info;
}

START_TEST(a_checksum_overrules_a_stale_average)
{
    ref_field links = su3_links_with_a_log();
    const struct lime_records r = lime_records(links, 8);
    const struct blob nersc = usual_file(NERSC, links);
    const struct blob files[] = {
        JOIN(stale_xlf_info(links), r.ildg_format, r.ildg_links, r.checksum),
        with_value(nersc, "PLAQUETTE", 10, 0.5),
        blob_replace(nersc, "PLAQUETTE = ", "PLAQUETTE = nan"),
        with_value(nersc, "LINK_TRACE", 10, 0.5)};
    for (int i = 0; i < COUNT(files); i++) {
        const starmg_gauge_file_info info =
            assert_warns(files[i], false, links, i < 3 ? "plaquette" : "link trace");
        ck_assert(info.checksum_verified && info.averages_differ);
    }
    ASSERT_REFUSED(without_checksum(files[2]), "not a number");
    ASSERT_REFUSED(with_value(nersc_file(links, 2, big_doubles), "PLAQUETTE", 10, 0.5), "two rows");

    /* The checksum says nothing about extents that the caller gives. */
    const char *path = scratch_put("conf", JOIN(r.xlf_info, r.ildg_links, r.checksum));
    ASSERT_OK(read_path(path, dims.at));
    ASSERT_FAILS(read_path(path, XYZT(2, 4, 6, 8).at), STARMG_ERROR_FILE, "plaquette", "--dims");
}
END_TEST

START_TEST(a_wrong_checksum_is_read_only_on_request)
{
    ref_field links = su3_links_with_a_log();
    const struct blob nersc = usual_file(NERSC, links);
    const struct blob files[] = {blob_flip_bit(usual_file(MILC, links), 93),
                                 blob_replace(nersc, "CHECKSUM", "CHECKSUM = 1\nREMARK"),
                                 blob_replace(nersc, "CHECKSUM", "CHECKSUM = none\nREMARK"),
                                 blob_replace(usual_file(ILDG, links), "<suma>", "<sumz>")};
    for (int i = 0; i < COUNT(files); i++) {
        ASSERT_REFUSED(files[i], "--no-verify");
        const starmg_gauge_file_info info = assert_warns(files[i], true, links, "unverified");
        ck_assert_str_eq(info.checksum, "mismatch");
        ck_assert(!info.checksum_verified && !info.averages_differ);
    }
}
END_TEST

static struct blob with_plain_plaquette(struct blob file, double value)
{
    return blob_overwrite(file, 16, blob_reals(&value, 1, (struct reals){8, false}));
}

START_TEST(no_verify_still_tells_ddalphaamg_from_openqcd)
{
    ref_field rough = su3_links_with_a_log();
    const int format = DDALPHAAMG + _i;
    const starmg_generate_options generate = {sizeof generate, {4, 2, 6, 8}, .sweeps = 1};
    starmg_field *gauge = NULL;
    ASSERT_OK(starmg_gauge_generate(test_context(), &generate, &gauge));
    ref_field links = download(gauge);

    struct blob file = with_plain_plaquette(usual_file(format, links), 0);
    ASSERT_REFUSED(file, "plaquette", "--no-verify");
    const starmg_gauge_file_info info = assert_warns(file, true, links, "plaquette");
    ck_assert_str_eq(info.format, usual[format].format);
    ck_assert_str_eq(info.checksum, "none");
    ck_assert(info.averages_differ);

    const starmg_gauge_read_options options = {.size = sizeof options, .no_verify = 1};
    starmg_gauge_file_info intact = {.size = sizeof intact};
    ASSERT_OK(starmg_gauge_read_with(test_context(), scratch_put("conf", usual_file(format, rough)),
                                     &options, &gauge, &intact));
    ck_assert_str_eq(intact.format, usual[format].format);
    const char *path = scratch_put("conf", with_plain_plaquette(usual_file(format, rough), 1));
    ASSERT_FAILS(starmg_gauge_read_with(test_context(), path, &options, &gauge, NULL),
                 STARMG_ERROR_FILE, "cannot be told");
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

START_TEST(names_what_is_not_a_gauge_file)
{
    scratch_begin();
    ASSERT_REFUSED(blob_text(""), "empty");
    ASSERT_REFUSED(blob_text("\x1f\x8b\x08"), "gunzip");
    ASSERT_REFUSED(blob_text("\3757zXZ"), "unxz");
    ASSERT_REFUSED(blob_text("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");
    ASSERT_REFUSED(blob_text("some notes on the ensemble\n"), "not a NERSC");
    ASSERT_FAILS(read_path(scratch_path("absent"), NULL), STARMG_ERROR_FILE, "absent", "No such");
    ASSERT_FAILS(read_path(scratch_mkdir("folder"), NULL), STARMG_ERROR_FILE, "is a directory");
    ON_FIRST_RANK(mkfifo(scratch_path("fifo"), S_IRWXU));
    ASSERT_FAILS(read_path(scratch_path("fifo"), NULL), STARMG_ERROR_FILE, "is a pipe");
    ASSERT_FAILS(read_path(NULL, NULL), STARMG_ERROR_ARGUMENT, "path");
}
END_TEST

START_TEST(ranks_must_agree)
{
    if (test_ranks() == 1)
        test_skip("needs several ranks");
    const char *path = scratch_put("conf", milc_file(su3_links(), false));
    bool odd_one = test_rank() == 1;
    ASSERT_FAILS(read_path(odd_one ? "other" : path, NULL), STARMG_ERROR_ARGUMENT, "path");
    ASSERT_FAILS(read_path(path, odd_one ? dims.at : NULL), STARMG_ERROR_ARGUMENT, "extents");
    ASSERT_OK(read_path(path, NULL));
}
END_TEST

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

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_CASES(reads_on_every_grid, FORMATS),
        TEST_CASES(refuses_other_extents, FORMATS),
        TEST_CASES(refuses_a_file_of_the_wrong_length, FORMATS),
        TEST_CASES(refuses_damaged_links, NPY),
        TEST(refuses_links_that_are_not_finite),
        TEST(nersc_in_every_storage),
        TEST_ONE_RANK(nersc_headers_as_people_write_them, 1),
        TEST(nersc_headers_that_are_wrong),
        TEST_ONE_RANK(nersc_averages_count_to_the_digits_given, 2),
        TEST_ONE_RANK(lime_records_in_any_order, 2),
        TEST_CASES(lime_without_extents, 2),
        TEST(lime_records_that_are_wrong),
        TEST_CASES(milc_in_either_byte_order, 2),
        TEST(ddalphaamg_with_odd_extents),
        TEST(a_free_field_needs_its_extents),
        TEST(other_writers_forms_are_read),
        TEST(a_checksum_overrules_a_stale_average),
        TEST(a_wrong_checksum_is_read_only_on_request),
        TEST_CASES(no_verify_still_tells_ddalphaamg_from_openqcd, 2),
        TEST_ONE_RANK(real_variants_hold_the_links_of_their_originals, 4),
        TEST(names_what_is_not_a_gauge_file),
        TEST(ranks_must_agree),
        TEST(real_files_give_their_plaquettes),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
