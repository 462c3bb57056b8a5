/* What only a long run shows: a heap that grows, and messages that arrive before their receives. */
#define _GNU_SOURCE /* for RTLD_NEXT */

#include "injection/calls.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <starpu_mpi.h>
#include <stdatomic.h>
#include <time.h>

/* ---- The heap ---- */

/* The bytes in use, over all of malloc's arenas. */
static double heap_bytes(void)
{
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 heap = mallinfo2();
    if (heap.uordblks > 0)
        return (double)(heap.uordblks + heap.hblkhd);
#endif
    test_skip("malloc does not tell its use");
}

enum { LONG_RUN = 1000 };

/* A short run is allowed what comes and goes in any run: StarPU's records of the tags in use and of
 * the latest readers. Idle buffers would vary by more, so it leaves them out. A long run counts
 * everything, and averages out what comes and goes by comparing the means of its two halves. */
static const double fluctuation = 256e3;

struct heap_record {
    int rounds;
    double first, sum_of_half[2];
};

static double trimmed_heap(void)
{
    ASSERT_OK(starmg_context_trim(test_context()));
    return heap_bytes();
}

/* Call before each round. Negative rounds warm up. */
static void record_heap(struct heap_record *record, int round)
{
    if (record->rounds < LONG_RUN && round == 0)
        record->first = trimmed_heap();
    if (record->rounds >= LONG_RUN && round >= 0 && round < record->rounds / 2 * 2)
        record->sum_of_half[round >= record->rounds / 2] += heap_bytes();
}

static void assert_flat(const struct heap_record *record)
{
    const int rounds = record->rounds, half = rounds / 2;
    const double gained = rounds < LONG_RUN
                              ? trimmed_heap() - record->first
                              : 2 * (record->sum_of_half[1] - record->sum_of_half[0]) / half;
    test_label("%.1f bytes in each of %d", gained / rounds, rounds);
    ck_assert_double_lt(gained, rounds < LONG_RUN ? fluctuation : 100.0 * rounds);
}

/* The usual counts are large enough for a few dozen bytes a task or message to show. */
static int rounds_for(int usual)
{
    return test_setting("STARMG_TEST_ROUNDS", usual);
}

/* With one tile a rank, so that the records are as few on any machine. */
static struct level small_level(void)
{
    test_setenv("STARMG_TILE", "4x4x4x4");
    const struct model model = random_model(STARMG_CLOVER, STARMG_DOUBLE, XYZT(4, 4, 4, 4), 1);
    return create_level(&model);
}

static starmg_field *random_spinor(uint64_t seed)
{
    return upload_spinors(ref_random(XYZT(4, 4, 4, 4), 12, 1, seed), 4, STARMG_DOUBLE);
}

/* A passing assertion leaves a record with Check, so the loops below only collect the status. */
START_TEST(solves_keep_the_heap_flat)
{
    const struct level level = small_level();
    starmg_solver *solver =
        create_solver(level.op, small_multigrid(XYZT(2, 2, 2, 2), XYZT(0, 0, 0, 0), 4));
    starmg_field *b = random_spinor(1), *x = random_spinor(2);
    const int rounds = rounds_for(test_ranks() == 1 ? 150 : 12);
    starmg_status status = STARMG_SUCCESS;
    struct heap_record heap = {.rounds = rounds};
    for (int k = -3; k < rounds && !status; k++) {
        record_heap(&heap, k);
        status = starmg_solver_solve(solver, NULL, b, x, NULL);
    }
    ASSERT_OK(status);
    assert_flat(&heap);
}
END_TEST

static void destroy_what_was_made(struct made *made)
{
    starmg_field_destroy(made->field);
    starmg_operator_destroy(made->op);
    starmg_transfer_destroy(made->transfer);
    starmg_solver_destroy(made->solver);
    starmg_halo_destroy(made->halo);
    *made = (struct made){0};
}

/* Every kind of call, with whatever it creates destroyed again. Only with STARMG_TEST_ROUNDS. */
START_TEST(calls_keep_the_heap_flat)
{
    const int rounds = rounds_for(0);
    test_label("%s", calls[_i].name);
    struct scene scene = scene_create(calls[_i].has_solver);
    scene.target = scratch_path("target");
    starmg_status status = STARMG_SUCCESS;
    struct heap_record heap = {.rounds = rounds};
    for (int k = -20; k < rounds && !status; k++) {
        record_heap(&heap, k);
        status = calls[_i].make(&scene);
        destroy_what_was_made(&scene.made);
    }
    ASSERT_OK(status);
    assert_flat(&heap);
}
END_TEST

/* The harness keeps StarPU running meanwhile. */
START_TEST(contexts_keep_the_heap_flat)
{
    const starmg_generate_options field = {.size = sizeof field, .dims = {2, 2, 2, 4}, .sweeps = 4};
    const int rounds = rounds_for(30);
    starmg_status status = STARMG_SUCCESS;
    struct heap_record heap = {.rounds = rounds};
    for (int k = -3; k < rounds && !status; k++) {
        record_heap(&heap, k);
        starmg_context *context;
        status = starmg_context_create(MPI_COMM_WORLD, NULL, &context);
        status |= starmg_gauge_generate(context, &field, &(starmg_field *){NULL});
        starmg_context_destroy(context);
    }
    ASSERT_OK(status);
    assert_flat(&heap);
}
END_TEST

/* ---- A region's queue ---- */

static void nap(long microseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000 * microseconds}, NULL);
}

/* Keeps the workers paused for as long as tasks keep coming, and notes how many that were. */
static void *hold_the_workers(void *queued)
{
    int *count = queued;
    for (*count = -1; *count < 1 || *count != starpu_task_nsubmitted(); nap(200000))
        *count = starpu_task_nsubmitted();
    starpu_resume();
    return NULL;
}

START_TEST(a_region_bounds_its_queue)
{
    enum { CALLS_IN_REGION = 20000 };
    test_stop_workers();
    test_setenv("STARPU_NCPU", "1");
    test_setenv("STARPU_NCUDA", "0");
    const starmg_field_spec spec = {
        .size = sizeof spec, .dims = {2, 2, 2, 2}, .spins = 1, .colours = 3};
    starmg_field *x = new_field(spec), *z = new_field(spec);
    ASSERT_OK(starmg_context_begin(test_context()));
    starpu_pause();
    int queued;
    pthread_t holder;
    ck_assert_int_eq(pthread_create(&holder, NULL, hold_the_workers, &queued), 0);
    starmg_status status = STARMG_SUCCESS;
    for (int k = 0; k < CALLS_IN_REGION; k++)
        status |= starmg_vector_submit(test_context(), STARMG_AXPBY,
                                       STARMG_OPERANDS(.x = x, .y = x, .z = z, .a.re = 2), NULL);
    pthread_join(holder, NULL);
    ASSERT_OK(status);
    ASSERT_OK(starmg_context_end(test_context()));
    test_label("%d tasks", queued);
    ck_assert_int_lt(queued, CALLS_IN_REGION / 2);
}
END_TEST

/* ---- Late receives ---- */

static bool posts_late;
static atomic_int early_messages, late_receives;

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* Waits for one more message to arrive; not for ever, since they may overtake each other. */
int starpu_mpi_irecv_detached(starpu_data_handle_t data_handle, int source,
                              starpu_mpi_tag_t data_tag, MPI_Comm comm, void (*callback)(void *),
                              void *arg)
{
    for (int naps = 0; posts_late && early_messages == late_receives && naps < 500; naps++)
        nap(500);
    late_receives += early_messages > late_receives;
    return REAL(starpu_mpi_irecv_detached)(data_handle, source, data_tag, comm, callback, arg);
}

/* StarPU-MPI calls this for each message that it has to keep. The library never does. */
void starpu_variable_data_register(starpu_data_handle_t *handle, int home_node, uintptr_t ptr,
                                   size_t size)
{
    early_messages++;
    REAL(starpu_variable_data_register)(handle, home_node, ptr, size);
}

struct outcome {
    ref_field links, applied;
    double norm2;
};

/* Receives margins, faces of both kinds, and sums. */
static struct outcome communicate(const struct level *level, starmg_halo *halo, starmg_field *in)
{
    const starmg_generate_options options = {
        .size = sizeof options, .dims = {4, 4, 4, 4}, .sweeps = 1};
    starmg_field *gauge, *out = new_field(spec_of(in));
    struct outcome outcome;
    ASSERT_OK(starmg_gauge_generate(test_context(), &options, &gauge));
    ASSERT_OK(starmg_operator_apply(level->op, 0, in, out));
    ASSERT_OK(starmg_field_norm2(out, &outcome.norm2));
    ASSERT_OK(starmg_halo_pack(halo, out));
    ASSERT_OK(starmg_halo_exchange(halo));
    outcome.links = download(gauge);
    outcome.applied = download(out);
    return outcome;
}

/* The second round reuses buffers that a GPU has by then, and a CUDA-aware MPI receives there.
 * StarPU-MPI takes in messages only while it awaits one, so a receive stays open throughout. */
START_TEST(receives_are_posted_late)
{
    if (test_ranks() == 1)
        test_skip("needs two ranks");
    const struct level level = small_level();
    starmg_field *in = random_spinor(1);
    starmg_halo *halo;
    ASSERT_OK(starmg_halo_create(in, NULL, &halo));
    const struct outcome expected = communicate(&level, halo, in);

    ASSERT_OK(starmg_context_begin(test_context()));
    int tokens[2] = {0};
    starpu_data_handle_t awaited, sent;
    starpu_variable_data_register(&awaited, STARPU_MAIN_RAM, (uintptr_t)&tokens[0], sizeof(int));
    starpu_variable_data_register(&sent, STARPU_MAIN_RAM, (uintptr_t)&tokens[1], sizeof(int));
    const int next = (test_rank() + 1) % test_ranks();
    const int previous = (test_rank() + test_ranks() - 1) % test_ranks();
    starpu_mpi_irecv_detached(awaited, previous, 0, MPI_COMM_WORLD, NULL, NULL);
    early_messages = late_receives = 0;
    posts_late = test_rank() == 1;
    const struct outcome found = communicate(&level, halo, in);
    posts_late = false;
    starpu_mpi_send(sent, next, 0, MPI_COMM_WORLD);
    starpu_data_unregister(sent);
    starpu_data_unregister(awaited);
    ASSERT_OK(starmg_context_end(test_context()));

    ck_assert(test_rank() != 1 || late_receives > 0);
    assert_close("links", found.links, expected.links, STARMG_DOUBLE);
    assert_close("M x", found.applied, expected.applied, STARMG_DOUBLE);
    ck_assert_double_eq_tol(found.norm2, expected.norm2, 1e-13 * expected.norm2);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {TEST(solves_keep_the_heap_flat),
                                 TEST_CASES(calls_keep_the_heap_flat, rounds_for(0) ? CALLS : 0),
                                 TEST(contexts_keep_the_heap_flat),
                                 TEST_ONE_RANK(a_region_bounds_its_queue, 1),
                                 TEST(receives_are_posted_late)};
    return test_main(argc, argv, tests, COUNT(tests));
}
