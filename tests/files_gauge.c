/* What starmg_gauge_read does whatever the format: whole files, damaged ones and bad arguments. */
#include "files_reading.h"

#include <math.h>
#include <sys/stat.h>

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

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_CASES(reads_on_every_grid, FORMATS),
        TEST_CASES(refuses_other_extents, FORMATS),
        TEST_CASES(refuses_a_file_of_the_wrong_length, FORMATS),
        TEST_CASES(refuses_damaged_links, NPY),
        TEST(refuses_links_that_are_not_finite),
        TEST(names_what_is_not_a_gauge_file),
        TEST(ranks_must_agree),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
