/* starmg_operator_save and starmg_operator_load. */
#include "files_scratch.h"

#include <string.h>
#include <zlib.h>

static const ref_coords dims = {{2, 1, 3, 2}}, block = {{2, 1, 1, 2}};
enum { COLOURS = 3 };

static starmg_operator *sample(starmg_precision precision, uint64_t seed)
{
    struct model model = random_coarse_model(precision, dims, COLOURS, seed);
    make_symmetric(&model, 0.03);
    model.options.kappa = 1 / 7.3;
    model.options.mu = 0.1;
    return create_operator(&model);
}

/* Any transfer that leads to the sample's lattice will do. */
static starmg_operator_save_options everything(int vectors)
{
    struct model fine = random_model(STARMG_WILSON, STARMG_DOUBLE, XYZT(4, 1, 3, 4), 1);
    return (starmg_operator_save_options){
        .size = sizeof(starmg_operator_save_options),
        .transfer = random_transfer(create_operator(&fine), block, vectors),
        .inverse = 1,
    };
}

static starmg_status try_loading(const char *name, starmg_precision precision, double kappa,
                                 starmg_operator **op)
{
    starmg_operator_load_options options = {sizeof options, precision, kappa};
    starmg_status status = starmg_operator_load(test_context(), scratch_path(name), &options, op);
    ck_assert((*op != NULL) == (status == STARMG_SUCCESS));
    return status;
}

static starmg_operator *load(const char *name, starmg_precision precision, double kappa)
{
    starmg_operator *op = NULL;
    ASSERT_OK(try_loading(name, precision, kappa, &op));
    return op;
}

#define ASSERT_LOAD_FAILS(name, kappa, ...)                                                        \
    ASSERT_FAILS(try_loading(name, STARMG_DOUBLE, kappa, &(starmg_operator *){NULL}),              \
                 STARMG_ERROR_FILE, __VA_ARGS__)

static void save_sample(const char *name)
{
    ASSERT_OK(starmg_operator_save(sample(STARMG_DOUBLE, 1), scratch_path(name), NULL));
}

static ref_field read_back(const char *name, starmg_field_kind kind)
{
    starmg_field *field = NULL;
    ASSERT_OK(starmg_field_read(test_context(), scratch_path(name), kind, STARMG_DOUBLE, &field));
    return download(field);
}

START_TEST(an_operator_makes_the_round_trip)
{
    scratch_begin();
    starmg_operator *op = sample(_i, 1);
    starmg_operator_info before = operator_info(op);
    ref_coarse stored = stored_coarse(op);
    ASSERT_OK(starmg_operator_save(op, scratch_path("new parent/a:b/"), NULL));
    ck_assert_str_eq(scratch_list("new parent/a:b"), "X.npy Y.npy manifest.json ");

    test_open_context(MPI_COMM_WORLD, test_grid(0));
    op = load("new parent/a:b", _i, 0);
    starmg_operator_info after = operator_info(op);
    ck_assert(after.precision == before.precision && after.symmetric);
    ck_assert(after.kappa == before.kappa && after.mu == before.mu && after.twist == before.twist);
    if (_i < STARMG_HALF)
        assert_coarse_same_bits("loaded", stored_coarse(op), stored);
    else
        assert_coarse_close("loaded", stored_coarse(op), stored, STARMG_SINGLE);
}
END_TEST

START_TEST(vectors_and_inverses_are_saved_on_request)
{
    scratch_begin();
    starmg_operator *op = sample(STARMG_DOUBLE, 1);
    starmg_operator_save_options options = everything(COLOURS);
    ASSERT_OK(starmg_operator_save(op, scratch_path("c"), &options));
    ck_assert_str_eq(scratch_list("c"), "V.npy X.npy Xinv.npy Y.npy Yhat.npy manifest.json ");
    assert_same_bits("V", read_back("c/V.npy", STARMG_FIELD_VECTORS),
                     stored_vectors(options.transfer));
    assert_same_bits("Xinv", read_back("c/Xinv.npy", STARMG_FIELD_COARSE_SITE),
                     operator_part(op, STARMG_PART_XINV));
    assert_same_bits("Yhat", read_back("c/Yhat.npy", STARMG_FIELD_COARSE_LINKS),
                     operator_part(op, STARMG_PART_YHAT));
    ck_assert_ptr_nonnull(strstr(scratch_get("c/manifest.json").bytes, "\"block\""));

    scratch_remove("c/V.npy");
    load("c", STARMG_DOUBLE, 0);
    scratch_put("c/Xinv.npy", scratch_get("c/X.npy"));
    ASSERT_LOAD_FAILS("c", 0, "Xinv.npy: ", "checksum");
}
END_TEST

START_TEST(checksums_are_plain_crcs_on_every_grid)
{
    scratch_begin();
    save_sample("first");
    struct blob y = scratch_get("first/Y.npy");
    const char *entry = test_format("\"Y.npy\": \"%08lx\"", crc32_z(0, (Bytef *)y.bytes, y.size));
    ck_assert_ptr_nonnull(strstr(scratch_get("first/manifest.json").bytes, entry));
    for (int grid = 0; grid < test_grid_count(); grid++) {
        test_open_context(MPI_COMM_WORLD, test_grid(grid));
        save_sample("again");
        ck_assert(blob_equal(scratch_snapshot("again"), scratch_snapshot("first")));
    }
}
END_TEST

START_TEST(kappa_overrides_or_replaces_the_manifest)
{
    scratch_begin();
    save_sample("c");
    starmg_operator_info info = operator_info(load("c", STARMG_SINGLE, 0.25));
    ck_assert(info.kappa == 0.25 && info.symmetric && info.precision == STARMG_SINGLE);
    scratch_remove("c/manifest.json");
    ASSERT_LOAD_FAILS("c", 0, "no manifest.json", "--kappa");
    info = operator_info(load("c", STARMG_DOUBLE, 0.25));
    ck_assert(info.kappa == 0.25 && !info.symmetric && info.twist == 0);
}
END_TEST

START_TEST(changed_and_missing_files_are_named)
{
    scratch_begin();
    save_sample("c");
    struct blob y = scratch_get("c/Y.npy");
    scratch_put("c/Y.npy", blob_flip_bit(y, y.size - 8));
    ASSERT_LOAD_FAILS("c", 0.25, "c/Y.npy: ", "checksum", "remove manifest.json and give kappa");
    scratch_put("c/Y.npy", blob_bytes(y.bytes, y.size / 2));
    ASSERT_LOAD_FAILS("c", 0, "c/Y.npy: ", "truncated");
    scratch_remove("c/Y.npy");
    ASSERT_LOAD_FAILS("c", 0, "c/Y.npy: ", "No such");
    ASSERT_LOAD_FAILS("absent", 0, "absent: ", "No such");
    ASSERT_LOAD_FAILS("c/X.npy", 0, "not a directory");

    scratch_remove("c/manifest.json");
    starmg_field *other = upload(ref_random(dims, 32, 4, 1), STARMG_FIELD_COARSE_LINKS, 2, 0);
    ASSERT_OK(starmg_field_write(other, scratch_path("c/Y.npy")));
    ASSERT_LOAD_FAILS("c", 0.25, "X.npy", "N = 3", "Y.npy", "N = 2");
}
END_TEST

START_TEST(faults_in_the_manifest_are_named)
{
    static const char *const edits[][3] = {
        {"\"version\": 1", "\"version\": 2", "version 2"},
        {"\"version\": 1", "\"version\": \"1\"", "\"version\""},
        {"starmg-coarse", "other", "\"format\""},
        {"\"kappa\"", "\"hopping\"", "\"kappa\""},
        {"\"mu\"", "\"kappa\"", "duplicate"},
        {"true", "\"yes\"", "\"symmetric\""},
        {"double", "long double", "\"precision\""},
        {"\"N\": 3", "\"N\": 4294967299", "\"N\""},
        {"\"N\": 3", "\"N\": 4", "N = 4"},
        {"[", "[1,", "\"dims\""},
        {"X.npy", "Z.npy", "checksum for X.npy"},
        {"{", "", "not valid JSON"},
    };
    scratch_begin();
    save_sample("c");
    struct blob manifest = scratch_get("c/manifest.json");
    for (int i = 0; i < COUNT(edits); i++) {
        scratch_put("c/manifest.json", blob_replace(manifest, edits[i][0], edits[i][1]));
        ASSERT_LOAD_FAILS("c", 0, "manifest.json", edits[i][2]);
    }
    scratch_put("c/manifest.json", blob_replace(manifest, "{\n", "\xef\xbb\xbf{\"note\": 1,\r\n"));
    load("c", STARMG_DOUBLE, 0);
}
END_TEST

START_TEST(a_save_removes_only_its_own_stale_files)
{
    scratch_begin();
    starmg_operator_save_options options = everything(COLOURS);
    ASSERT_OK(starmg_operator_save(sample(STARMG_DOUBLE, 2), scratch_path("c"), &options));
    scratch_put("c/notes", blob_text("mine"));
    scratch_put("c/V.npy", blob_text("mine too"));
    for (int round = 0; round < 2; round++) {
        save_sample("c");
        ck_assert_str_eq(scratch_list("c"), "V.npy X.npy Y.npy manifest.json notes ");
        ck_assert_str_eq(scratch_get("c/V.npy").bytes, "mine too");
    }
    load("c", STARMG_DOUBLE, 0);
}
END_TEST

START_TEST(a_refused_save_changes_nothing)
{
    scratch_begin();
    const char *path = scratch_path("new/c");
    starmg_operator *op = sample(STARMG_DOUBLE, 1);
    starmg_operator_save_options options = everything(COLOURS + 1);
    ASSERT_FAILS(starmg_operator_save(op, path, &options), STARMG_ERROR_ARGUMENT, "N = 4", "N = 3");

    struct model model = random_model(STARMG_WILSON, STARMG_DOUBLE, dims, 1);
    ASSERT_FAILS(starmg_operator_save(create_operator(&model), path, NULL), STARMG_ERROR_ARGUMENT,
                 "coarse");

    model = random_coarse_model(STARMG_DOUBLE, dims, COLOURS, 1);
    model.x = ref_scaled(0, model.x);
    options.transfer = NULL;
    ASSERT_FAILS(starmg_operator_save(create_operator(&model), path, &options), STARMG_ERROR_DATA,
                 "singular");
    ck_assert_str_eq(scratch_list(""), "");

    ASSERT_FAILS(starmg_operator_save(op, scratch_put("file", blob_text("")), NULL),
                 STARMG_ERROR_FILE, "not a directory");
    scratch_mkdir("Y.npy");
    ASSERT_FAILS(starmg_operator_save(op, scratch_path(""), NULL), STARMG_ERROR_FILE,
                 "Y.npy: is a directory");
    ck_assert_str_eq(scratch_list(""), "Y.npy file ");
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_CASES(an_operator_makes_the_round_trip, PRECISIONS),
        TEST(vectors_and_inverses_are_saved_on_request),
        TEST(checksums_are_plain_crcs_on_every_grid),
        TEST(kappa_overrides_or_replaces_the_manifest),
        TEST(changed_and_missing_files_are_named),
        TEST(faults_in_the_manifest_are_named),
        TEST(a_save_removes_only_its_own_stale_files),
        TEST(a_refused_save_changes_nothing),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
