/* Runs Check tests on every rank of MPI_COMM_WORLD, and prints one TAP line for each case.
 *
 *     int main(int argc, char **argv)
 *     {
 *         const struct test tests[] = {TEST(simple), TEST_CASES(tabulated, COUNT(table))};
 *         return test_main(argc, argv, tests, COUNT(tests));
 *     }
 *
 * Arguments name the tests or cases to run; by default all. A case fails if it fails on any rank.
 * When the other ranks are left waiting for that one, or a case outlasts STARMG_TEST_TIMEOUT
 * seconds, the job is aborted. After each case the harness destroys its context with all that it
 * owns, empties the reference's pool and restores the environment, so a test frees nothing. */
#ifndef TESTS_SUPPORT_HARNESS_H
#define TESTS_SUPPORT_HARNESS_H

#include <check.h>
#include <stdbool.h>
#include <stdnoreturn.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

struct test {
    const TTest *body;
    int cases; /* the body sees _i = 0 .. cases - 1 */
    int stride;
};

#define TEST(body) ((struct test){body, 1, 1})
#define TEST_CASES(body, cases) ((struct test){body, cases, 1})

/* On several ranks, or with self-exchange, only every stride-th case runs, from a start that
 * depends on the rank count, unless STARMG_TEST_THOROUGH=1. With 0, one rank samples too. */
#define TEST_SAMPLED(body, cases, stride) ((struct test){body, cases, stride})

/* Left out on several ranks and with self-exchange, where it would show nothing new. */
#define TEST_ONE_RANK(body, cases) ((struct test){body, cases, 0})

int test_main(int argc, char **argv, const struct test *tests, int count);

/* Adds words to the TAP line of the running case. */
void test_label(const char *format, ...) PRINTF_LIKE;

/* Ends the running case as skipped. Every rank must call it. */
noreturn void test_skip(const char *reason);

/* A string that lasts until the end of the case. */
const char *test_format(const char *format, ...) PRINTF_LIKE;

/* The path of a file or folder under $STARMG_DATA. Skips the case if it is absent. */
const char *test_data(const char *name);

/* Takes one choice among `count` from a case number that encodes several. */
static inline int next_choice(int *number, int count)
{
    int choice = *number % count;
    *number /= count;
    return choice;
}

/* The integer in an environment variable, or `fallback` if that is unset. */
int test_setting(const char *variable, int fallback);

/* In MPI_COMM_WORLD. */
int test_rank(void);
int test_ranks(void);

/* Whether faces are sent: to other ranks, or by self-exchange. */
bool test_exchanges(void);

#endif
