/* Limits on the host's memory: those of the process, and of control groups in stand-in files. */
#define _GNU_SOURCE /* for RTLD_NEXT */

#include "files_scratch.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static const size_t mebibyte = 1 << 20;
static const starmg_context_options defaults;

static void use_one_core(void)
{
    test_stop_workers();
    test_setenv("STARPU_NCUDA", "0");
    test_setenv("STARPU_NCPU", "1");
}

/* Makes and frees a field of so many MiB on each rank. */
static starmg_status try_field(int mebibytes)
{
    const starmg_field_spec spec = {.size = sizeof spec,
                                    .dims = {16, 16, 16, mebibytes * test_ranks()},
                                    .spins = 2,
                                    .colours = 8};
    starmg_field *field;
    const starmg_status status = starmg_field_create(test_context(), &spec, &field);
    starmg_field_destroy(field);
    return status ? status : starmg_context_trim(test_context());
}

static void open_context(void)
{
    ASSERT_OK(test_try_context(MPI_COMM_WORLD,
                               (starmg_context_options){.ranks = {1, 1, 1, test_ranks()}}));
}

/* ---- ulimit -v and ulimit -d ---- */

static const int resources[] = {RLIMIT_AS, RLIMIT_DATA};

/* Limits the last rank to what it uses and so much more. Returns the limit that it had. */
static struct rlimit leave_free(int resource, size_t mebibytes)
{
    char line[128] = "", *rest = line;
    FILE *statm = fopen("/proc/self/statm", "r");
    ck_assert(statm && fgets(line, sizeof line, statm));
    (void)fclose(statm);
    rlim_t pages = 0;
    for (int column = 0; column < (resource == RLIMIT_AS ? 1 : 6); column++)
        pages = strtoull(rest, &rest, 10);
    struct rlimit former;
    getrlimit(resource, &former);
    const rlim_t limit = pages * sysconf(_SC_PAGESIZE) + mebibytes * mebibyte;
    if (test_rank() == test_ranks() - 1)
        setrlimit(resource, &(struct rlimit){limit, former.rlim_max});
    return former;
}

/* The host takes its memory after the context was created, and after the library had used it. */
START_TEST(the_host_uses_up_a_limit)
{
    use_one_core();
    open_context();
    assert_context_works();
    const struct rlimit former = leave_free(resources[_i], 128);
    const starmg_status too_large = try_field(128), at_first = try_field(48);
    void *taken =
        mmap(NULL, 80 * mebibyte, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const starmg_status meanwhile = try_field(48);
    const int unmapped = munmap(taken, 80 * mebibyte);
    const starmg_status afterwards = try_field(48);
    leave_free(resources[_i], 2);
    const starmg_status with_nothing_left = try_field(2);
    setrlimit(resources[_i], &former);
    ck_assert_int_eq(unmapped, 0);
    ck_assert_int_eq(too_large, STARMG_ERROR_MEMORY);
    ck_assert_int_eq(at_first, STARMG_SUCCESS);
    ck_assert_int_eq(meanwhile, STARMG_ERROR_MEMORY);
    ck_assert_int_eq(afterwards, STARMG_SUCCESS);
    ASSERT_FAILS(with_nothing_left, STARMG_ERROR_MEMORY, "out of host memory");
    assert_context_works();
}
END_TEST

START_TEST(a_limit_leaves_no_room_for_the_workers)
{
    use_one_core();
    test_setenv("STARPU_NCPU", "200");
    const struct rlimit former = leave_free(resources[_i], 100);
    const starmg_status status = test_try_context(MPI_COMM_WORLD, defaults);
    setrlimit(resources[_i], &former);
    ASSERT_FAILS(status, STARMG_ERROR_MEMORY, _i ? "ulimit -d" : "ulimit -v", "STARPU_NCPU");
}
END_TEST

/* The field fits, but its eight faces are twice as large. */
START_TEST(faces_count_too)
{
    use_one_core();
    const starmg_field_spec spec = {.size = sizeof spec,
                                    .dims = {4, 4, 4, 4 * test_ranks()},
                                    .kind = STARMG_FIELD_VECTORS,
                                    .spins = 2,
                                    .colours = 8,
                                    .vectors = 512};
    open_context();
    starmg_field *field = new_field(spec);
    starmg_halo *halo;
    const struct rlimit former = leave_free(RLIMIT_AS, 40);
    const starmg_status status = starmg_halo_create(field, NULL, &halo);
    setrlimit(RLIMIT_AS, &former);
    ASSERT_FAILS(status, STARMG_ERROR_MEMORY, "the fields need");
    ASSERT_OK(starmg_halo_create(field, NULL, &halo));
}
END_TEST

/* ---- Control groups ---- */

static const char *own_groups, *mounts;

FILE *fopen(const char *filename, const char *modes)
{
    if (own_groups && strcmp(filename, "/proc/self/cgroup") == 0)
        return fmemopen((void *)own_groups, strlen(own_groups), "r");
    if (own_groups && strcmp(filename, "/proc/self/mountinfo") == 0)
        return fmemopen((void *)mounts, strlen(mounts), "r");
    return ((__typeof__(&fopen))dlsym(RTLD_NEXT, "fopen"))(filename, modes);
}

/* Half of the use is shared memory. Cached files fill the rest of the group. Zero is no limit. */
static void set_group(int version, const char *group, size_t limit, size_t used)
{
    const size_t half = used * mebibyte / 2;
    const char *bytes = test_format("%zu\n", limit * mebibyte);
    const char *none = version == 2 ? "max\n" : "9223372036854771712\n";
    scratch_put(test_format("%s/memory.%s", group, version == 2 ? "max" : "limit_in_bytes"),
                blob_text(limit ? bytes : none));
    scratch_put(
        test_format("%s/memory.stat", group),
        blob_text(version == 2
                      ? test_format("anon %zu\nfile %sshmem %zu\nanon_thp 0\n", half, bytes, half)
                      : test_format("rss 0\ntotal_cache %stotal_rss %zu\ntotal_shmem %zu\n", bytes,
                                    half, half)));
}

/* As under Slurm: a job, its step, and a task for each rank. A container sees only the job. */
static void join_groups(int version, bool in_container)
{
    scratch_begin();
    const char *top = scratch_mkdir("top");
    scratch_mkdir("top/job");
    scratch_mkdir("top/job/step");
    set_group(version, "top/job/step", 0, 0);
    for (int rank = 0; rank < test_ranks(); rank++)
        scratch_mkdir(test_format("top/job/step/task%d", rank));
    const char *path = test_format("/job/step/task%d", test_rank());
    own_groups = version == 2 ? test_format("0::%s\n", path)
                              : test_format("5:cpu:/\n4:memory:%s\n0::/elsewhere\n", path);
    mounts = test_format("20 1 0:5 / /proc rw - proc proc rw\n"
                         "21 1 0:6 / /nowhere rw - cgroup cgroup rw,cpu\n"
                         "22 1 0:7 %s %s%s rw shared:9 - %s\n",
                         in_container ? "/job" : "/", top, in_container ? "/job" : "",
                         version == 2 ? "cgroup2 cgroup2 rw" : "cgroup cgroup rw,memory");
}

/* Each rank has 40 MiB: of the job's limit that all share, or of its task's own. */
START_TEST(a_control_group_limits_the_fields)
{
    const int version = 1 + next_choice(&_i, 2);
    const bool in_container = next_choice(&_i, 2), limits_tasks = next_choice(&_i, 2);
    const size_t ranks = test_ranks();
    use_one_core();
    join_groups(version, in_container);
    set_group(version, "top/job", (limits_tasks ? 1000 : 100) * ranks, 60 * ranks);
    for (int rank = 0; rank < test_ranks(); rank++)
        set_group(version, test_format("top/job/step/task%d", rank), limits_tasks ? 100 : 0, 60);
    const starmg_status status = test_try_context(
        MPI_COMM_WORLD, (starmg_context_options){.ranks = {1, 1, 1, test_ranks()}});
    own_groups = NULL;
    ASSERT_OK(status);
    ASSERT_FAILS(try_field(42), STARMG_ERROR_MEMORY, "the fields need", "more memory");
    ASSERT_OK(try_field(24));

    set_group(version, "top/job", 0, (limits_tasks ? 990 : 90) * ranks);
    nanosleep(&(struct timespec){.tv_nsec = 120000000}, NULL);
    ASSERT_FAILS(try_field(24), STARMG_ERROR_MEMORY, "the fields need");
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_CASES(the_host_uses_up_a_limit, COUNT(resources)),
        TEST_CASES(a_limit_leaves_no_room_for_the_workers, COUNT(resources)), TEST(faces_count_too),
        TEST_SAMPLED(a_control_group_limits_the_fields, 8, 3)};
    return test_main(argc, argv, tests, COUNT(tests));
}
