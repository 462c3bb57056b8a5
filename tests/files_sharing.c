/* Saves that are killed, and saves and loads that meet in one directory.
 *
 * This program stands in for a few system calls, so that it can stop a save or a load before each
 * of its steps and do there what another process might. */
#include "files_scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static bool has_locks = true;
static void (*interruption)(void);
static int steps_left;
static const char *immovable;    /* the end of a path that cannot be renamed */
static const char *last_renamed; /* without its directory */

static void step(void)
{
    void (*due)(void) = interruption;
    if (due && steps_left-- == 0) {
        interruption = NULL;
        due();
    }
}

static void interrupt_at(int steps, void (*what)(void))
{
    steps_left = steps;
    interruption = what;
}

static bool was_interrupted(void)
{
    const bool done = !interruption;
    interruption = NULL;
    return done;
}

static bool is_ours(const char *path)
{
    return strstr(path, "starmg-files-");
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int rename(const char *from, const char *to)
{
    if (is_ours(from)) {
        step();
        last_renamed = test_format("%s", strrchr(from, '/') + 1);
    }
    errno = EIO;
    return immovable && strstr(from, immovable) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int rmdir(const char *path)
{
    if (is_ours(path))
        step();
    return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

int flock(int descriptor, int operation)
{
    errno = ENOSYS;
    return has_locks ? (int)syscall(SYS_flock, descriptor, operation) : -1;
}

int MPI_File_open(MPI_Comm comm, const char *name, int mode, MPI_Info info, MPI_File *file)
{
    step();
    return PMPI_File_open(comm, name, mode, info, file);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* ---- Operators ---- */

enum { EARLIER, OURS, THEIRS, OPERATORS };

static starmg_operator *operators[OPERATORS];

static void save(int which, const char *name)
{
    const starmg_operator_save_options options = {sizeof options, .inverse = which == EARLIER};
    ASSERT_OK(starmg_operator_save(operators[which], scratch_path(name), &options));
}

static void make_operators(bool with_locks)
{
    scratch_begin();
    has_locks = with_locks;
    for (int i = 0; i < OPERATORS; i++) {
        struct model model = random_coarse_model(STARMG_DOUBLE, XYZT(2, 1, 1, 2), 2, 1 + i);
        model.options.kappa = (1 + i) / 32.0;
        operators[i] = create_operator(&model);
        save(i, test_format("%d", i));
    }
}

/* Loads the directory, which must give one of the operators whole, and says which. */
static int loaded_from(const char *name)
{
    starmg_operator *op = NULL;
    ASSERT_OK(starmg_operator_load(test_context(), scratch_path(name), NULL, &op));
    const int which = (int)(32 * operator_info(op).kappa) - 1;
    assert_coarse_same_bits("loaded", stored_coarse(op), stored_coarse(operators[which]));
    starmg_operator_destroy(op);
    return which;
}

static void assert_holds_only(const char *name, int which)
{
    ck_assert_str_eq(scratch_list(name), scratch_list(test_format("%d", which)));
    ck_assert(blob_equal(scratch_snapshot(name), scratch_snapshot(test_format("%d", which))));
}

static const char *target, *remains;

static void start_round(int round)
{
    target = test_format("target%d", round);
    remains = test_format("remains%d", round);
}

/* No process has this number. */
static const char *as_if_killed(const char *temporary)
{
    const char *own = test_format("-%ld-", (long)getpid());
    return blob_replace(blob_text(temporary), own, "-2147483647-").bytes;
}

/* Copies what the directory would hold if its writer were killed now. */
static void keep_remains(void)
{
    scratch_copy(target, remains, link);
    char *first = blob_text(scratch_list(remains)).bytes;
    first[strcspn(first, " ")] = '\0';
    if (*first == '.')
        ON_FIRST_RANK(rename(scratch_path(test_format("%s/%s", remains, first)),
                             scratch_path(test_format("%s/%s", remains, as_if_killed(first)))));
}

START_TEST(a_killed_save_leaves_one_operator_and_the_next_tidies_up)
{
    make_operators(_i);
    int seen[OPERATORS] = {0};
    for (int round = 0;; round++) {
        start_round(round);
        save(EARLIER, target);
        interrupt_at(round, keep_remains);
        save(OURS, target);
        if (!was_interrupted())
            break;
        const struct blob before = scratch_snapshot(remains);
        seen[loaded_from(remains)]++;
        ASSERT_OK(starmg_operator_check_save(test_context(), scratch_path(remains)));
        ck_assert(blob_equal(scratch_snapshot(remains), before));
        save(THEIRS, remains);
        assert_holds_only(remains, THEIRS);
    }
    ck_assert(seen[EARLIER] >= 4 && seen[OURS] >= 4);
}
END_TEST

START_TEST(a_move_that_fails_is_reported_and_leaves_the_new_operator)
{
    make_operators(true);
    immovable = "starmg-incoming/Y.npy";
    const starmg_status status = starmg_operator_save(operators[OURS], scratch_path("0"), NULL);
    immovable = NULL;
    ASSERT_FAILS(status, STARMG_ERROR_FILE, "whole save", "Y.npy");
    ck_assert_int_eq(loaded_from("0"), OURS);
    save(THEIRS, "0");
    assert_holds_only("0", THEIRS);
}
END_TEST

static void save_theirs(void)
{
    save(THEIRS, target);
}

START_TEST(without_locks_two_saves_leave_one_operator)
{
    make_operators(false);
    int seen[OPERATORS] = {0};
    for (int round = 0;; round++) {
        start_round(round);
        save(EARLIER, target);
        interrupt_at(round, save_theirs);
        save(OURS, target);
        if (!was_interrupted())
            break;
        const int last = loaded_from(target);
        assert_holds_only(target, last);
        seen[last]++;
    }
    ck_assert(seen[EARLIER] == 0 && seen[OURS] >= 4 && seen[THEIRS] >= 4);
}
END_TEST

START_TEST(without_locks_a_load_during_a_save_gets_one_operator)
{
    make_operators(false);
    int round = 0;
    for (bool interrupted = true; interrupted; round++) {
        start_round(round);
        save(EARLIER, target);
        interrupt_at(round, save_theirs);
        ck_assert_int_ne(loaded_from(target), OURS);
        interrupted = was_interrupted();
    }
    ck_assert_int_ge(round, 4);
}
END_TEST

static int held_lock, waits;

static void release_on_a_wait(void *user, starmg_log_level level, const char *line)
{
    (void)user;
    if (level == STARMG_LOG_WARNING && is_ours(line) && strstr(line, "waiting")) {
        waits++;
        close(held_lock);
    }
}

static void hold_lock(const char *name, int operation)
{
    held_lock = open(scratch_path(name), O_RDONLY);
    if (flock(held_lock, operation) != 0)
        test_skip("the file system has no locks");
}

START_TEST(a_wait_for_a_lock_is_logged)
{
    test_context();
    ASSERT_OK(test_try_context(MPI_COMM_WORLD, (starmg_context_options){.log = release_on_a_wait}));
    make_operators(true);
    ck_assert_int_eq(waits, 0);
    hold_lock("0", LOCK_SH);
    ck_assert_int_eq(loaded_from("0"), EARLIER);
    ck_assert_int_eq(waits, 0);
    save(OURS, "0");
    ck_assert_int_eq(waits, 1);
    hold_lock("0", LOCK_EX);
    ck_assert_int_eq(loaded_from("0"), OURS);
    ck_assert_int_eq(waits, 2);
}
END_TEST

/* ---- Hierarchies ---- */

START_TEST(a_killed_save_leaves_one_hierarchy_and_the_next_tidies_up)
{
    scratch_begin();
    has_locks = true;
    struct model model = random_model(STARMG_WILSON, STARMG_DOUBLE, XYZT(4, 2, 2, 4), 1);
    starmg_operator *op = create_operator(&model);
    starmg_solver *solver = create_solver(
        op, (starmg_solver_options){sizeof(starmg_solver_options), .block = {{2, 2, 2, 2}},
                                    .vectors = {2}, .setup_iterations = {2}});
    int round = 0;
    for (;; round++) {
        start_round(round);
        ASSERT_OK(starmg_solver_save(solver, scratch_path(target)));
        interrupt_at(round, keep_remains);
        ASSERT_OK(starmg_solver_save(solver, scratch_path(target)));
        if (!was_interrupted())
            break;
        starmg_solver *loaded = NULL;
        ASSERT_OK(starmg_solver_load(op, scratch_path(remains), NULL, &loaded));
        starmg_solver_destroy(loaded);
        ASSERT_OK(starmg_solver_save(solver, scratch_path(remains)));
        const int n = strstr(scratch_list(remains), "gen3") ? 3 : 2;
        ck_assert_str_eq(scratch_list(remains),
                         test_format("V0.gen%d.npy coordinates0.gen%d.npy hierarchy.json ", n, n));
    }
    ck_assert_int_ge(round, 8);
}
END_TEST

/* ---- Temporary names ---- */

static const char *write_a_field(void)
{
    starmg_field *field = upload_spinors(ref_random(XYZT(2, 1, 1, 2), 12, 1, 1), 4, STARMG_DOUBLE);
    ASSERT_OK(starmg_field_write(field, scratch_path("a.npy")));
    return last_renamed;
}

START_TEST(no_temporary_name_is_used_twice)
{
    scratch_begin();
    const char *first = write_a_field(), *second = write_a_field();
    ck_assert_ptr_eq(strstr(first, ".starmg-"), first);
    ck_assert_str_ne(first, second);
}
END_TEST

static const char *on_another_host(const char *temporary)
{
    const size_t digit = strlen(".starmg-");
    return blob_overwrite(blob_text(temporary), digit,
                          blob_text(temporary[digit] == '1' ? "2" : "1"))
        .bytes;
}

static bool survives_a_write(const char *name, int hours_old)
{
    const struct timespec when = {.tv_sec = time(NULL) - 3600L * hours_old};
    const char *path = scratch_put(name, blob_text("half a file"));
    ON_FIRST_RANK(utimensat(AT_FDCWD, path, (struct timespec[]){when, when}, 0));
    write_a_field();
    return access(path, F_OK) == 0;
}

START_TEST(only_abandoned_files_are_cleared)
{
    scratch_begin();
    const char *live = write_a_field(), *dead = as_if_killed(live);
    ck_assert(survives_a_write(live, 48));
    ck_assert(!survives_a_write(dead, 0));
    ck_assert(survives_a_write(on_another_host(dead), 12));
    ck_assert(!survives_a_write(on_another_host(dead), 48));
    ck_assert(survives_a_write(test_format("%s.kept", dead), 48));
    ck_assert(survives_a_write(".starmg-notes", 48));
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_ONE_RANK(a_killed_save_leaves_one_operator_and_the_next_tidies_up, 2),
        TEST_ONE_RANK(a_move_that_fails_is_reported_and_leaves_the_new_operator, 1),
        TEST_ONE_RANK(without_locks_two_saves_leave_one_operator, 1),
        TEST_ONE_RANK(without_locks_a_load_during_a_save_gets_one_operator, 1),
        TEST_ONE_RANK(a_wait_for_a_lock_is_logged, 1),
        TEST_ONE_RANK(a_killed_save_leaves_one_hierarchy_and_the_next_tidies_up, 1),
        TEST_ONE_RANK(no_temporary_name_is_used_twice, 1),
        TEST_ONE_RANK(only_abandoned_files_are_cleared, 1),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
