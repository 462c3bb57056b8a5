/* Contexts and environment variables that last for one case. */
#include "context.h"

#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHANGES = 64, MESSAGE_BYTES = 2048 };

static starmg_context *idle;
static starmg_context *current;
static MPI_Comm current_comm;
static int case_number;
static bool workers_are_customised;

static struct {
    const char *variable;
    const char *former_value;
} changes[MAX_CHANGES];
static int change_count;

static void start_workers(void)
{
    if (idle || starmg_context_create(MPI_COMM_WORLD, NULL, &idle) == STARMG_SUCCESS)
        return;
    printf("Bail out! %s\n", idle ? starmg_context_message(idle) : "no context");
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void close_current(void)
{
    starmg_context_destroy(current);
    current = NULL;
}

starmg_context_info test_workers(void)
{
    starmg_context_info info = {.size = sizeof info};
    if (!current)
        start_workers();
    starmg_context_describe(idle ? idle : current, &info);
    return info;
}

void test_stop_workers(void)
{
    close_current();
    starmg_context_destroy(idle);
    idle = NULL;
}

starmg_status test_try_context(MPI_Comm comm, starmg_context_options options)
{
    close_current();
    current_comm = comm;
    options.size = sizeof options;
    workers_are_customised |= !idle;
    return starmg_context_create(comm, &options, &current);
}

starmg_context *test_open_context(MPI_Comm comm, ref_coords grid)
{
    starmg_context_options options = {0};
    memcpy(options.ranks, grid.at, sizeof options.ranks);
    close_current();
    start_workers();
    ASSERT_OK(test_try_context(comm, options));
    return current;
}

void test_disown_context(void)
{
    current = NULL;
}

starmg_statistics test_statistics(void)
{
    starmg_statistics statistics = {.size = sizeof statistics};
    ASSERT_OK(starmg_context_statistics(test_context(), &statistics));
    return statistics;
}

uint64_t count_tasks(const starmg_statistics *statistics)
{
    uint64_t tasks = 0;
    for (int k = 0; k < statistics->stages; k++)
        tasks += statistics->stage[k].cpu_tasks + statistics->stage[k].cuda_tasks;
    return tasks;
}

int stage_index(const starmg_statistics *work, const char *name)
{
    for (int i = 0; i < work->stages; i++)
        if (strcmp(work->stage[i].name, name) == 0)
            return i;
    ck_abort_msg("there is no stage named %s", name);
}

starmg_context *test_context(void)
{
    if (current)
        return current;
    ref_coords grid = test_grid(case_number);
    if (test_ranks() > 1)
        test_label("grid %s", test_extents(grid));
    return test_open_context(MPI_COMM_WORLD, grid);
}

MPI_Comm test_comm(void)
{
    test_context();
    return current_comm;
}

/* Returns the number of grids, and stores the one numbered `wanted`. */
static int enumerate_grids(int wanted, ref_coords *found)
{
    int ranks = test_ranks();
    ref_coords bounds = XYZT(ranks + 1, ranks + 1, ranks + 1, ranks + 1);
    int count = 0;
    for (size_t i = 0; i < ref_volume(bounds); i++) {
        ref_coords grid = ref_position(bounds, i);
        if (ref_volume(grid) == (size_t)ranks && count++ == wanted)
            *found = grid;
    }
    return count;
}

const char *test_extents(ref_coords extents)
{
    return test_format("%dx%dx%dx%d", extents.at[0], extents.at[1], extents.at[2], extents.at[3]);
}

int test_grid_count(void)
{
    ref_coords unused;
    return enumerate_grids(0, &unused);
}

ref_coords test_grid(int index)
{
    ref_coords grid = {{0}};
    int count = enumerate_grids(index, &grid);
    if (count > 0)
        enumerate_grids(index % count, &grid);
    return grid;
}

void test_setenv(const char *variable, const char *value)
{
    ck_assert_int_lt(change_count, MAX_CHANGES);
    const char *former = getenv(variable);
    changes[change_count].variable = variable;
    changes[change_count].former_value = former ? test_format("%s", former) : NULL;
    change_count++;
    workers_are_customised |= strstr(variable, "STARPU_") == variable;
    ck_assert_int_eq(setenv(variable, value, 1), 0);
}

static void restore_environment(void)
{
    while (change_count > 0) {
        change_count--;
        if (changes[change_count].former_value)
            setenv(changes[change_count].variable, changes[change_count].former_value, 1);
        else
            unsetenv(changes[change_count].variable);
    }
}

void test_begin_case(int number)
{
    case_number = number;
    workers_are_customised = false;
    start_workers();
}

void test_end_case(void)
{
    close_current();
    if (workers_are_customised)
        test_stop_workers();
    restore_environment();
}

static const char *message(void)
{
    return current ? starmg_context_message(current) : "no context";
}

void test_assert_ok(starmg_status status, const char *call, const char *file, int line)
{
    ck_assert_msg(status == STARMG_SUCCESS, "%s:%d: %s gave status %d: %s", file, line, call,
                  (int)status, message());
}

void test_assert_fails(starmg_status status, starmg_status expected, const char *const *words,
                       const char *file, int line)
{
    char first_rank[MESSAGE_BYTES];
    (void)snprintf(first_rank, sizeof first_rank, "%s", message());
    MPI_Bcast(first_rank, sizeof first_rank, MPI_CHAR, 0, current_comm);

    const char *outcome =
        test_format("%s:%d: status %d, \"%.500s\"", file, line, status, message());
    ck_assert_msg(status == expected, "%s: expected status %d", outcome, (int)expected);
    ck_assert_msg(strcmp(message(), first_rank) == 0, "%s: rank 0 has \"%s\"", outcome, first_rank);
    ck_assert_msg(*message() && !strchr(message(), '\n'), "%s: not one line", outcome);
    for (; *words; words++)
        ck_assert_msg(strstr(message(), *words), "%s: lacks \"%s\"", outcome, *words);
}
