/* How a gauge file's checksum and averages are weighed, and what no_verify lets pass. */
#include "files_reading.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static struct blob with_value(struct blob file, const char *key, int decimals, double value)
{
    return blob_replace(file, key, test_format("%s = %.*f\nREMARK", key, decimals, value));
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

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_ONE_RANK(nersc_averages_count_to_the_digits_given, 2),
        TEST(a_checksum_overrules_a_stale_average),
        TEST(a_wrong_checksum_is_read_only_on_request),
        TEST_CASES(no_verify_still_tells_ddalphaamg_from_openqcd, 2),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
