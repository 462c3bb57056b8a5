/* starmg_operator_save and starmg_operator_load. */
#include "files_scratch.h"

#include <string.h>
#include <unistd.h>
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

START_TEST(a_loaded_operator_passes_the_galerkin_check)
{
    static const struct {
        starmg_operator_type type;
        starmg_coarsening coarsening;
        double mu_factor;
        const char *record;
    } cases[] = {
        {STARMG_CLOVER, STARMG_COARSEN_EVEN_ODD, 0, "\"coarsening\": \"even-odd\""},
        {STARMG_TWISTED_MASS, STARMG_COARSEN_PLAIN, 2.5, "\"mu_factor\": 2.5"},
        {STARMG_STAGGERED, STARMG_COARSEN_KD, 0, "\"coarsening\": \"kd\""},
        {STARMG_HISQ, STARMG_COARSEN_PLAIN, 0, "\"truncated_axes\": \"yt\""},
    };
    scratch_begin();
    struct model model = random_model(cases[_i].type, STARMG_DOUBLE, XYZT(4, 4, 4, 4), 1);
    starmg_operator *op = create_operator(&model);
    starmg_transfer *transfer = random_transfer(op, XYZT(4, 2, 4, 2), 2);
    starmg_coarsen_options how = coarsen_options(cases[_i].coarsening, STARMG_GRAPH_FUSED);
    how.mu_factor = cases[_i].mu_factor;
    how.allow_truncation = 1;
    ASSERT_OK(starmg_operator_save(coarsen(op, transfer, how), scratch_path("c"), NULL));
    ck_assert_ptr_nonnull(strstr(scratch_get("c/manifest.json").bytes, cases[_i].record));
    const char *fine = strstr(scratch_get("c/manifest.json").bytes, "\"fine_operator\"");
    ck_assert(fine && strstr(fine, "\"type\""));
    ck_assert_int_eq(strstr(fine, "\"csw\"") != NULL, has_clover(cases[_i].type));
    ck_assert_int_eq(strstr(fine, "\"mass\"") != NULL, is_staggered(cases[_i].type));
    starmg_operator *loaded = load("c", STARMG_DOUBLE, 0);
    assert_galerkin(op, transfer, loaded);
    ASSERT_OK(starmg_operator_save(loaded, scratch_path("again"), NULL));
    ck_assert(blob_equal(scratch_snapshot("again"), scratch_snapshot("c")));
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

START_TEST(kappa_must_be_the_manifests_or_replace_it)
{
    scratch_begin();
    save_sample("c");
    ASSERT_FAILS(try_loading("c", STARMG_DOUBLE, 0.137, &(starmg_operator *){NULL}),
                 STARMG_ERROR_ARGUMENT, "kappa = 0.1369863", "not 0.137");
    starmg_operator_info info = operator_info(load("c", STARMG_SINGLE, 0.1369863014));
    ck_assert(info.kappa == 1 / 7.3 && info.symmetric && info.precision == STARMG_SINGLE);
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
    ASSERT_LOAD_FAILS("c", 1 / 7.3, "c/Y.npy: ", "checksum", "remove manifest.json and give kappa");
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
        {"\"twist\"", "\"coarsening\": \"schur\", \"twist\"", "\"coarsening\""},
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

static void assert_save_refused(const char *file, const char *cause)
{
    const char *path = scratch_path("c");
    const struct blob before = scratch_snapshot("c");
    const starmg_operator_save_options options = everything(COLOURS);
    ASSERT_FAILS(starmg_operator_check_save(test_context(), path), STARMG_ERROR_FILE, file, cause);
    ASSERT_FAILS(starmg_operator_save(sample(STARMG_DOUBLE, 2), path, &options), STARMG_ERROR_FILE,
                 file, cause);
    ck_assert(blob_equal(scratch_snapshot("c"), before));
}

START_TEST(only_an_earlier_save_is_replaced)
{
    scratch_begin();
    ASSERT_OK(starmg_operator_check_save(test_context(), scratch_path("new/c")));
    ck_assert_str_eq(scratch_list(""), "");
    save_sample("c");
    const struct blob manifest = scratch_get("c/manifest.json"), x = scratch_get("c/X.npy");
    scratch_put("c/manifest.json", blob_text("{\"name\": \"my web app\"}"));
    assert_save_refused("c/manifest.json: ", "does not replace");
    scratch_put("c/manifest.json", blob_text("not JSON"));
    assert_save_refused("c/manifest.json: ", "does not replace");
    scratch_put("c/manifest.json", blob_replace(manifest, "\"version\": 1", "\"version\": 2"));
    assert_save_refused("c/manifest.json: ", "version 2");
    scratch_remove("c/manifest.json");
    assert_save_refused("c/X.npy: ", "not part of an earlier save");

    scratch_put("c/manifest.json", manifest);
    scratch_put("c/X.npy", blob_flip_bit(x, x.size - 1));
    assert_save_refused("c/X.npy: ", "has changed");
    scratch_remove("c/X.npy");
    scratch_put("c/V.npy", blob_text("mine"));
    assert_save_refused("c/V.npy: ", "not part of an earlier save");
    scratch_remove("c/V.npy");
    ASSERT_OK(starmg_operator_check_save(test_context(), scratch_path("c")));
    save_sample("c");
}
END_TEST

START_TEST(links_are_replaced_and_their_targets_kept)
{
    scratch_begin();
    const starmg_operator_save_options options = everything(COLOURS);
    ASSERT_OK(starmg_operator_save(sample(STARMG_DOUBLE, 2), scratch_path("original"), &options));
    const struct blob original = scratch_snapshot("original");
    scratch_copy("original", "copy", _i ? link : symlink);
    save_sample("copy");
    save_sample("fresh");
    ck_assert(blob_equal(scratch_snapshot("original"), original));
    ck_assert(blob_equal(scratch_snapshot("copy"), scratch_snapshot("fresh")));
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
                 "Y.npy: is not part of an earlier save");
    ck_assert_str_eq(scratch_list(""), "Y.npy file ");
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_CASES(an_operator_makes_the_round_trip, PRECISIONS),
        TEST(vectors_and_inverses_are_saved_on_request),
        TEST_CASES(a_loaded_operator_passes_the_galerkin_check, 4),
        TEST(checksums_are_plain_crcs_on_every_grid),
        TEST(kappa_must_be_the_manifests_or_replace_it),
        TEST(changed_and_missing_files_are_named),
        TEST(faults_in_the_manifest_are_named),
        TEST(a_save_removes_only_its_own_stale_files),
        TEST(only_an_earlier_save_is_replaced),
        TEST_CASES(links_are_replaced_and_their_targets_kept, 2),
        TEST(a_refused_save_changes_nothing),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
