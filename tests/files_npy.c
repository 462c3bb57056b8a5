/* starmg_field_read and starmg_field_write. */
#include "files_writers.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const ref_coords dims = {{3, 2, 4, 5}};

static const struct layout {
    starmg_field_kind kind;
    int spins, rows, columns;
    int site[3]; /* the last is 1 if there are two axes */
    const char *site_name;
} layouts[] = {
    {STARMG_FIELD_SPINOR, 4, 12, 1, {4, 3, 1}, "4, 3"},
    {STARMG_FIELD_SPINOR, 1, 3, 1, {1, 3, 1}, "1, 3"},
    {STARMG_FIELD_SPINOR, 2, 14, 1, {2, 7, 1}, "2, 7"},
    {STARMG_FIELD_VECTORS, 4, 12, 5, {4, 3, 5}, "4, 3, 5"},
    {STARMG_FIELD_LINKS, 0, 12, 3, {4, 3, 3}, "4, 3, 3"},
    {STARMG_FIELD_CLOVER, 0, 12, 6, {2, 6, 6}, "2, 6, 6"},
    {STARMG_FIELD_COARSE_SITE, 2, 6, 6, {6, 6, 1}, "6, 6"},
    {STARMG_FIELD_COARSE_LINKS, 2, 32, 4, {8, 4, 4}, "8, 4, 4"},
};

static const struct layout *const spinor = &layouts[0];

/* Single precision holds them exactly, so every way of storing them gives the same bits. */
static ref_field sample(const struct layout *layout)
{
    scratch_begin();
    ref_field values = ref_random(dims, layout->rows, layout->columns, 5);
    double *parts = (double *)values.values;
    for (size_t i = 0; i < 2 * ref_length(values); i++)
        parts[i] = floor(parts[i] * 0x1p20) / 0x1p20;
    return values;
}

static struct blob data_of(ref_field values, struct reals reals)
{
    return blob_reals((const double *)values.values, 2 * ref_length(values), reals);
}

static ref_field in_fortran_order(ref_field values, const struct layout *layout)
{
    const int *site = layout->site;
    const int shape[7] = {dims.at[3], dims.at[2], dims.at[1], dims.at[0],
                          site[0],    site[1],    site[2]};
    ref_field reordered = ref_copy(values);
    for (size_t from = 0; from < ref_length(values); from++) {
        size_t rest = from, to = 0;
        for (int axis = 6; axis >= 0; axis--) {
            to = to * shape[axis] + rest % shape[axis];
            rest /= shape[axis];
        }
        reordered.values[to] = values.values[from];
    }
    return reordered;
}

static const char *dictionary(const struct layout *layout, struct reals reals, bool fortran)
{
    return test_format("{'descr': '%cc%d', 'fortran_order': %s, 'shape': (5, 4, 2, 3, %s), }",
                       reals.big_endian ? '>' : '<', 2 * reals.width, fortran ? "True" : "False",
                       layout->site_name);
}

static struct blob plain_file(ref_field values, const struct layout *layout)
{
    const struct reals reals = {8, false};
    return npy_file(1, dictionary(layout, reals, false), data_of(values, reals));
}

static starmg_field *read_field(const char *path, starmg_field_kind kind,
                                starmg_precision precision)
{
    starmg_field *field = NULL;
    ASSERT_OK(starmg_field_read(test_context(), path, kind, precision, &field));
    ck_assert_int_eq(spec_of(field).precision, precision);
    return field;
}

static starmg_status try_reading(struct blob file, starmg_field_kind kind)
{
    starmg_field *field = NULL;
    starmg_status status =
        starmg_field_read(test_context(), scratch_put("a.npy", file), kind, STARMG_DOUBLE, &field);
    ck_assert((field != NULL) == (status == STARMG_SUCCESS));
    return status;
}

static starmg_field *upload_as(ref_field values, const struct layout *layout,
                               starmg_precision precision)
{
    return upload(values, layout->kind, layout->spins, precision);
}

START_TEST(every_storage_reads_the_same)
{
    const struct layout *layout = &layouts[_i];
    ref_field values = sample(layout), reordered = in_fortran_order(values, layout);
    for (int choice = 0; choice < 8; choice++) {
        struct reals reals = {choice & 1 ? 4 : 8, choice & 2};
        bool fortran = choice & 4;
        struct blob file = npy_file(1 + choice % 3, dictionary(layout, reals, fortran),
                                    data_of(fortran ? reordered : values, reals));
        starmg_field *field = read_field(scratch_put("a.npy", file), layout->kind, _i % 2);
        assert_same_bits("values", download(field), values);
        if (layout->spins)
            ck_assert_int_eq(spec_of(field).spins, layout->spins);
    }
}
END_TEST

/* Enough that one rank's sites exceed what the reader takes at a time. */
START_TEST(a_large_field_makes_the_round_trip)
{
    scratch_begin();
    ref_field values = ref_random(XYZT(6, 5, 4, 7), 12, 33, 2);
    ASSERT_OK(starmg_field_write(upload_spinors(values, 4, STARMG_DOUBLE), scratch_path("v")));
    assert_same_bits("values",
                     download(read_field(scratch_path("v"), STARMG_FIELD_VECTORS, STARMG_DOUBLE)),
                     values);
}
END_TEST

START_TEST(other_writers_headers_are_understood)
{
    ref_field values = sample(spinor);
    struct blob file =
        npy_file(1, "{\"shape\":(5L,4L,2L,3L,4L,3L,),\"fortran_order\":False,\"descr\":\"<c8\"}  ",
                 data_of(values, (struct reals){4, false}));
    starmg_field *field = read_field(scratch_put("a.npy", file), spinor->kind, STARMG_DOUBLE);
    assert_same_bits("values", download(field), values);
}
END_TEST

START_TEST(reals_and_integers_are_read_as_complex)
{
    static const char *const types[] = {"<f8", ">f4", "<i8", ">i4", "<i2",
                                        "|i1", ">u2", "|u1", "|b1"};
    const char *type = types[_i];
    const struct reals reals = {type[2] - '0', type[0] == '>'};
    const bool fortran = _i % 2;
    ref_field values = sample(spinor);
    for (size_t i = 0; i < ref_length(values); i++) {
        const double count = (double)(i % 251);
        values.values[i] = type[1] == 'f'   ? creal(values.values[i])
                           : type[1] == 'i' ? count - 128
                           : type[1] == 'u' ? count
                                            : count > 100;
    }
    ref_field stored = fortran ? in_fortran_order(values, spinor) : values;
    struct blob data = {ref_allocate(ref_length(values) * 8), ref_length(values) * reals.width};
    for (size_t i = 0; i < ref_length(values); i++) {
        const double value = creal(stored.values[i]);
        const struct blob number =
            type[1] == 'f' ? blob_reals(&value, 1, reals)
                           : blob_integer((int64_t)value, reals.width, reals.big_endian);
        memcpy(data.bytes + i * number.size, number.bytes, number.size);
    }
    const char *header =
        test_format("{'descr': '%s', 'fortran_order': %s, 'shape': (5, 4, 2, 3, 4, 3)}", type,
                    fortran ? "True" : "False");
    const char *path = scratch_put("a.npy", npy_file(1, header, data));
    assert_same_bits("values", download(read_field(path, spinor->kind, STARMG_DOUBLE)), values);
}
END_TEST

START_TEST(wrong_types_and_shapes_are_named)
{
    static const struct {
        const char *type, *shape;
        starmg_field_kind kind;
        starmg_status status;
        const char *cause;
    } cases[] = {
#define UNUSABLE STARMG_ERROR_FILE
#define MISFIT STARMG_ERROR_ARGUMENT
        {"'<f2'", "(1, 1, 1, 1, 4, 3)", STARMG_FIELD_SPINOR, UNUSABLE, "'<f2'; save it as complex"},
        {"'<U4'", "(1, 1, 1, 1, 4, 3)", STARMG_FIELD_SPINOR, UNUSABLE, "'<U4'"},
        {"'<c32'", "(1, 1, 1, 1, 4, 3)", STARMG_FIELD_SPINOR, UNUSABLE, "'<c32'"},
        {"[('a', '<f8')]", "(1, 1, 1, 1, 4, 3)", STARMG_FIELD_SPINOR, UNUSABLE, "structured"},
        {"'<c8'", "(1, 1, 1, 1, 4, 3", STARMG_FIELD_SPINOR, UNUSABLE, "damaged .npy header"},
        {"'<c8'", "()", STARMG_FIELD_SPINOR, MISFIT, "shape (), but a spinor needs (T, Z, Y, X,"},
        {"'<c8'", "(12,)", STARMG_FIELD_SPINOR, MISFIT, "shape (12,)"},
        {"'<c8'", "(1, 1, 1, 1, 3, 4)", STARMG_FIELD_SPINOR, MISFIT, "(1, 1, 1, 1, 3, 4)"},
        {"'<c8'", "(1, 1, 1, 1, 4, 3)", STARMG_FIELD_VECTORS, MISFIT, "colours, vectors)"},
        {"'<c8'", "(1, 1, 1, 1, 4, 3, 0)", STARMG_FIELD_VECTORS, MISFIT, "4, 3, 0)"},
        {"'<c8'", "(4, 2, 2, 2, 2, 3, 3)", STARMG_FIELD_LINKS, MISFIT, "(T, Z, Y, X, 4, 3, 3)"},
        {"'<c8'", "(1, 1, 1, 1, 12, 12)", STARMG_FIELD_CLOVER, MISFIT, "(T, Z, Y, X, 2, 6, 6)"},
        {"'<c8'", "(1, 1, 1, 1, 3, 3)", STARMG_FIELD_COARSE_SITE, MISFIT, "2N, 2N)"},
        {"'<c8'", "(1, 1, 1, 1, 4, 2, 2)", STARMG_FIELD_COARSE_LINKS, MISFIT, "8, 2N, 2N)"},
        {"'<c8'", "(1, 1, 1, 1, 4, 3, 513)", STARMG_FIELD_VECTORS, UNUSABLE, "limit of 512"},
        {"'<c8'", "(0, 1, 1, 1, 4, 3)", STARMG_FIELD_SPINOR, UNUSABLE, "along t is 0"},
        {"'<c8'", "(1, 1, 1, 4097, 4, 3)", STARMG_FIELD_SPINOR, UNUSABLE, "along x is 4097"},
        /* 2^67 bytes, which is zero to 64-bit arithmetic. */
        {"'<c16'", "(1024, 1024, 1024, 1024, 8, 1024, 1024)", STARMG_FIELD_COARSE_LINKS, UNUSABLE,
         "truncated"},
    };
    scratch_begin();
    for (int i = 0; i < COUNT(cases); i++) {
        const char *header = test_format("{'descr': %s, 'fortran_order': False, 'shape': %s}",
                                         cases[i].type, cases[i].shape);
        ASSERT_FAILS(try_reading(npy_file(1, header, blob_text("")), cases[i].kind),
                     cases[i].status, "/a.npy: ", cases[i].cause);
    }
}
END_TEST

START_TEST(damaged_files_are_named)
{
    ref_field values = sample(spinor);
    struct blob file = plain_file(values, spinor);
    starmg_field_kind kind = spinor->kind;
    ASSERT_FAILS(try_reading(blob_text("PK\x03\x04"), kind), STARMG_ERROR_FILE, ".npz");
    ASSERT_FAILS(try_reading(blob_text("1 2 3\n"), kind), STARMG_ERROR_FILE, "not a .npy file");
    ASSERT_FAILS(try_reading(npy_file(4, "{}", file), kind), STARMG_ERROR_FILE, "version 4");
    ASSERT_FAILS(try_reading(npy_file(1, "{}", file), kind), STARMG_ERROR_FILE, "damaged");
    ASSERT_FAILS(try_reading(blob_bytes(file.bytes, file.size - 1), kind), STARMG_ERROR_FILE,
                 "truncated");
    struct blob long_header = npy_file(2, test_format("%*s", 1 << 20, "{}"), file);
    ASSERT_FAILS(try_reading(long_header, kind), STARMG_ERROR_FILE, "beyond the limit");
    values.values[ref_length(values) - 1] = INFINITY;
    ASSERT_FAILS(try_reading(plain_file(values, spinor), kind), STARMG_ERROR_DATA,
                 "/a.npy: ", "finite");
    ASSERT_FAILS(try_reading(file, 99), STARMG_ERROR_ARGUMENT, "kind");
}
END_TEST

/* For these shapes numpy.save pads its header with spaces to 128 bytes. */
START_TEST(output_is_numpys_on_every_grid)
{
    const struct layout *layout = &layouts[_i];
    starmg_precision precision = _i % 2 ? STARMG_SINGLE : STARMG_DOUBLE;
    struct reals reals = {precision == STARMG_SINGLE ? 4 : 8,
                          __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__};
    ref_field values = sample(layout);
    struct blob expected = npy_file(1, test_format("%-117s", dictionary(layout, reals, false)),
                                    data_of(values, reals));
    for (int grid = 0; grid < test_grid_count(); grid++) {
        test_open_context(MPI_COMM_WORLD, test_grid(grid));
        ASSERT_OK(starmg_field_write(upload_as(values, layout, precision), scratch_path("a.npy")));
        ck_assert(blob_equal(scratch_get("a.npy"), expected));
        ck_assert_str_eq(scratch_list(""), "a.npy ");
    }
}
END_TEST

START_TEST(fixed_point_is_written_as_complex64)
{
    starmg_field *field = upload_as(sample(spinor), spinor, STARMG_HALF + _i);
    ASSERT_OK(starmg_field_write(field, scratch_path("a.npy")));
    ck_assert_ptr_nonnull(strstr(scratch_get("a.npy").bytes + 10, "c8'"));
    starmg_field *read = read_field(scratch_path("a.npy"), spinor->kind, STARMG_DOUBLE);
    assert_within("values", download(read), download(field), 1e-7);
}
END_TEST

START_TEST(any_name_works)
{
    ref_field values = sample(spinor);
    starmg_field *field = upload_as(values, spinor, STARMG_DOUBLE);
    const char *names[] = {"ufs:a b%s.npy", test_format("%0255d", 1)};
    for (int i = 0; i < COUNT(names); i++) {
        const char *path = scratch_path(names[i]);
        ASSERT_OK(starmg_field_write(field, path));
        assert_same_bits("values", download(read_field(path, spinor->kind, STARMG_DOUBLE)), values);
    }
    ASSERT_FAILS(starmg_field_write(field, scratch_path(test_format("%05000d", 1))),
                 STARMG_ERROR_FILE, "too long");
}
END_TEST

START_TEST(replacing_keeps_links_and_permissions)
{
    starmg_field *field = upload_as(sample(spinor), spinor, STARMG_DOUBLE);
    const char *target = scratch_put("target", blob_text("old"));
    ON_FIRST_RANK(chmod(target, 0640));
    ON_FIRST_RANK(symlink("target", scratch_path("link")));
    ASSERT_OK(starmg_field_write(field, scratch_path("link")));
    read_field(target, spinor->kind, STARMG_DOUBLE);
    struct stat status;
    ck_assert(lstat(scratch_path("link"), &status) == 0 && S_ISLNK(status.st_mode));
    ck_assert(stat(target, &status) == 0 && (status.st_mode & 0777) == 0640);
}
END_TEST

START_TEST(only_regular_files_are_replaced)
{
    starmg_field *field = upload_as(sample(spinor), spinor, STARMG_DOUBLE);
    ON_FIRST_RANK(mkfifo(scratch_path("fifo"), S_IRWXU));
    ASSERT_FAILS(starmg_field_write(field, scratch_path("fifo")), STARMG_ERROR_FILE,
                 "fifo: ", "not a regular file");
    ASSERT_FAILS(starmg_field_write(field, scratch_mkdir("folder")), STARMG_ERROR_FILE,
                 "is a directory");
    ASSERT_FAILS(starmg_field_write(field, scratch_path("absent/a.npy")), STARMG_ERROR_FILE,
                 "absent/a.npy: ", "No such");
    ASSERT_FAILS(starmg_field_write(field, ""), STARMG_ERROR_ARGUMENT, "empty");
    ck_assert_str_eq(scratch_list(""), "fifo folder ");
}
END_TEST

static void assert_write_refused(const starmg_field *field, const char *name, starmg_status status,
                                 const char *cause)
{
    ASSERT_FAILS(starmg_field_check_write(test_context(), scratch_path(name)), status, name, cause);
    ASSERT_FAILS(starmg_field_write(field, scratch_path(name)), status, name, cause);
    ASSERT_FAILS(starmg_field_write_spinors(field, scratch_path(name)), status, name, cause);
}

START_TEST(numpy_never_passes_for_another_format)
{
    starmg_field *field = upload_as(sample(spinor), spinor, STARMG_DOUBLE);
    scratch_put("conf.1000", milc_file(ref_random(dims, 12, 3, 1), false));
    scratch_put("old.ildg", blob_text("old"));
    ON_FIRST_RANK(symlink("old.ildg", scratch_path("link.npy")));
    const struct blob before = scratch_snapshot("");
    const char *names[] = {"prop.lime", "U.NERSC", "x.npy.gz", "x.npz", "link.npy"};
    for (int i = 0; i < COUNT(names); i++)
        assert_write_refused(field, names[i], STARMG_ERROR_ARGUMENT, "end the name in .npy");
    assert_write_refused(field, "conf.1000", STARMG_ERROR_FILE, "another format");
    assert_write_refused(field, "absent/a.npy", STARMG_ERROR_FILE, "No such");
    ASSERT_OK(starmg_field_check_write(test_context(), scratch_path("prop.1000")));
    ck_assert(blob_equal(scratch_snapshot(""), before));

    scratch_mkdir("set.lime");
    ASSERT_OK(starmg_field_write(field, scratch_path("set.lime/prop")));
    ASSERT_OK(starmg_field_write(field, scratch_path("U.nersc.npy")));
}
END_TEST

START_TEST(lack_of_room_leaves_the_earlier_file)
{
    starmg_field *field = upload_as(sample(spinor), spinor, STARMG_DOUBLE);
    const char *path = scratch_put("a.npy", blob_text("old"));
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 14, usual.rlim_max}), 0);
    starmg_status status = starmg_field_write(field, path);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &usual), 0);
    ASSERT_FAILS(status, STARMG_ERROR_FILE, path, "too large");
    ck_assert_str_eq(scratch_get("a.npy").bytes, "old");
    ck_assert_str_eq(scratch_list(""), "a.npy ");
    ASSERT_OK(starmg_field_write(field, path));
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_CASES(every_storage_reads_the_same, COUNT(layouts)),
        TEST(a_large_field_makes_the_round_trip),
        TEST_ONE_RANK(other_writers_headers_are_understood, 1),
        TEST_SAMPLED(reals_and_integers_are_read_as_complex, 9, 3),
        TEST(wrong_types_and_shapes_are_named),
        TEST(damaged_files_are_named),
        TEST_SAMPLED(output_is_numpys_on_every_grid, COUNT(layouts), 3),
        TEST_CASES(fixed_point_is_written_as_complex64, 2),
        TEST(any_name_works),
        TEST(replacing_keeps_links_and_permissions),
        TEST(only_regular_files_are_replaced),
        TEST(numpy_never_passes_for_another_format),
        TEST(lack_of_room_leaves_the_earlier_file),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
