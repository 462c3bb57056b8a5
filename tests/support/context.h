/* The library context of the running case, its environment, and assertions on calls. */
#ifndef TESTS_SUPPORT_CONTEXT_H
#define TESTS_SUPPORT_CONTEXT_H

#include "starmg.h"
#include "tests/reference/field.h"

#include <stdbool.h>

/* The current context. The first call in a case opens one on all ranks; successive cases take turns
 * through the process grids, so that every axis gets divided. */
starmg_context *test_context(void);
MPI_Comm test_comm(void);

/* Destroys the current context, with all that it owns, and opens another. A grid of zeros is left
 * to the library. */
starmg_context *test_open_context(MPI_Comm comm, ref_coords grid);

/* The same with any options, and on workers of its own if those have been stopped. It may fail. */
starmg_status test_try_context(MPI_Comm comm, starmg_context_options options);

/* Leaves the current context open, for the caller to destroy. */
void test_disown_context(void);

starmg_statistics test_statistics(void);

/* Over all stages and kinds of worker. */
uint64_t count_tasks(const starmg_statistics *statistics);

/* Fails the test if there is no such stage. */
int stage_index(const starmg_statistics *work, const char *name);

/* As XxYxZxT. */
const char *test_extents(ref_coords extents);

/* The ways to lay all ranks out along four axes. The index wraps around. */
int test_grid_count(void);
ref_coords test_grid(int index);

/* Sets a variable until the end of the case. The next context that is opened sees the library's
 * variables; StarPU's take a test_stop_workers as well. */
void test_setenv(const char *variable, const char *value);

/* An idle context keeps StarPU running from case to case, which saves its start-up time.
 * test_workers describes that context; test_stop_workers destroys it and the current one. */
starmg_context_info test_workers(void);
void test_stop_workers(void);

/* For the harness. */
void test_begin_case(int number);
void test_end_case(void);

/* A call on the current context succeeds. */
#define ASSERT_OK(call) test_assert_ok(call, #call, __FILE__, __LINE__)

/* A call on the current context returns `status`, with one line that is the same on every rank and
 * contains each of the strings that follow, up to a NULL. */
#define ASSERT_FAILS(call, status, ...)                                                            \
    test_assert_fails(call, status, (const char *const[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)

void test_assert_ok(starmg_status status, const char *call, const char *file, int line);
void test_assert_fails(starmg_status status, starmg_status expected, const char *const *words,
                       const char *file, int line);

#endif
