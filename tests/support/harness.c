/* Each case is a Check suite of its own, run without forking, since MPI and CUDA do not survive a
 * fork. Rank 0 prints, except that a failing rank gives its own reason. */
#include "harness.h"

#include "compare.h"
#include "context.h"
#include "twins.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Open MPI loses memory as it starts, and unloads the code that would explain more as it ends. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define LEAK_CHECKER(action) __lsan_##action()
#else
#define LEAK_CHECKER(action)
#endif

enum { DEFAULT_TIMEOUT_SECONDS = 300, SECONDS_TO_AWAIT_OTHER_RANKS = 20, TEXT_BYTES = 1024 };

static char title[TEXT_BYTES];
static const char *skip_reason;
static int cases_run;

/* Apart from MPI_COMM_WORLD, where a rank that did not fail may be in one of the test's calls. */
static MPI_Comm verdicts;

int test_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int test_ranks(void)
{
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return ranks;
}

bool test_exchanges(void)
{
    const char *axes = getenv("STARMG_SELF_EXCHANGE");
    return test_ranks() > 1 || (axes && *axes);
}

int test_setting(const char *variable, int fallback)
{
    const char *value = getenv(variable);
    return value ? (int)strtol(value, NULL, 10) : fallback;
}

void test_label(const char *format, ...)
{
    char words[TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    size_t used = strlen(title);
    (void)snprintf(title + used, sizeof title - used, "%s", test_format(", %s", words));
}

const char *test_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    ck_assert_int_ge(length, 0);

    char *text = ref_allocate((size_t)length + 1);
    va_start(arguments, format);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void test_skip(const char *reason)
{
    skip_reason = reason;
    ck_abort_msg("skipped");
}

const char *test_data(const char *name)
{
    const char *root = getenv("STARMG_DATA");
    const char *path = test_format("%s/%s", root ? root : "", name);
    if (!root || access(path, R_OK) != 0)
        test_skip(test_format("no %s under STARMG_DATA", name));
    return path;
}

static void write_from_handler(const char *text)
{
    if (write(STDOUT_FILENO, text, strlen(text)) < 0)
        _exit(EXIT_FAILURE);
}

static void time_out(int signal_number)
{
    (void)signal_number;
    write_from_handler("not ok - timed out: ");
    write_from_handler(title);
    write_from_handler("\n");
    _exit(EXIT_FAILURE);
}

/* Check takes SIGALRM for as long as a suite runs, and would kill the whole process group. */
static void watch_the_clock(void)
{
    (void)signal(SIGALRM, time_out);
}

static bool passes_here(const TTest *body, int index)
{
    Suite *suite = suite_create(body->name);
    TCase *test_case = tcase_create(body->name);
    tcase_add_checked_fixture(test_case, watch_the_clock, NULL);
    tcase_add_loop_test(test_case, body, index, index + 1);
    suite_add_tcase(suite, test_case);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run(runner, body->name, body->name, CK_SILENT);

    TestResult **results = srunner_results(runner);
    bool passed = skip_reason || tr_rtype(results[0]) == CK_PASS;
    if (!passed)
        printf("# rank %d, %s:%d: %s\n", test_rank(), tr_lfile(results[0]), tr_lno(results[0]),
               tr_msg(results[0]));
    free(results);
    srunner_free(runner);
    return passed;
}

/* A rank that failed may have left the others inside a collective call, so it waits only so long.
 */
static bool passes_everywhere(bool here)
{
    bool everywhere = false;
    MPI_Request request;
    MPI_Iallreduce(&here, &everywhere, 1, MPI_C_BOOL, MPI_LAND, verdicts, &request);
    double deadline = MPI_Wtime() + SECONDS_TO_AWAIT_OTHER_RANKS;
    for (int done = here; !done; MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE)) {
        if (MPI_Wtime() > deadline) {
            printf("not ok %d - %s\n", cases_run, title);
            MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        }
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return everywhere;
}

static bool run_case(const struct test *test, int index)
{
    cases_run++;
    skip_reason = NULL;
    (void)snprintf(title, sizeof title, test->cases > 1 ? "%s[%d]" : "%s", test->body->name, index);
    alarm(test_setting("STARMG_TEST_TIMEOUT", DEFAULT_TIMEOUT_SECONDS));
    test_begin_case(cases_run);
    bool passed = passes_everywhere(passes_here(test->body, index));
    if (test_rank() == 0)
        printf("%s %d - %s%s%s\n", passed ? "ok" : "not ok", cases_run, title,
               skip_reason ? " # SKIP " : "", skip_reason ? skip_reason : "");
    test_end_case();
    ref_release(0);
    return passed;
}

static bool is_named(const char *name, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], name) == 0)
            return true;
    return false;
}

static bool is_sampled(const struct test *test, int index)
{
    const int ranks = test_ranks();
    return test_setting("STARMG_TEST_THOROUGH", ranks == 1) || test->stride == 0 ||
           index % test->stride == ranks % test->stride;
}

/* An argument names a test, or one case as its title does. Such a case runs even outside the
 * sample. */
static bool run_selected(const struct test *tests, int count, int argc, char **argv)
{
    bool passed = true, found = false;
    for (const struct test *test = tests; test < tests + count; test++) {
        const bool whole = argc == 1 || is_named(test->body->name, argc, argv);
        const bool fits_the_ranks = test->stride > 0 || !test_exchanges();
        for (int index = 0; index < test->cases; index++) {
            char name[TEXT_BYTES];
            (void)snprintf(name, sizeof name, "%s[%d]", test->body->name, index);
            const bool alone = is_named(name, argc, argv);
            found = found || whole || alone;
            if (fits_the_ranks && (alone || (whole && is_sampled(test, index))))
                passed = run_case(test, index) && passed;
        }
    }
    if (test_rank() == 0) {
        test_print_largest_errors();
        printf("1..%d%s\n", cases_run, found && !cases_run ? " # SKIP for one rank only" : "");
    }
    return passed && found;
}

int test_main(int argc, char **argv, const struct test *tests, int count)
{
    int thread_level;
    LEAK_CHECKER(disable);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &thread_level);
    LEAK_CHECKER(enable);
    MPI_Comm_dup(MPI_COMM_WORLD, &verdicts);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    watch_the_clock();
    alarm(test_setting("STARMG_TEST_TIMEOUT", DEFAULT_TIMEOUT_SECONDS));

    bool passed = true;
    if (!test_setting("STARMG_TEST_NEEDS_GPU", 0) || test_workers().cuda_workers > 0)
        passed = run_selected(tests, count, argc, argv);
    else if (test_rank() == 0)
        printf("1..0 # SKIP no CUDA worker\n");

    if (twin_gpus() && test_workers().cuda_workers > 0)
        passed = passed && test_workers().cuda_workers == twin_gpus();

    test_stop_workers();
    MPI_Comm_free(&verdicts);
    LEAK_CHECKER(do_leak_check);
    MPI_Finalize();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
