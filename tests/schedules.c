/* What changes with the scheduler and the number of ranks, and what must not. */
#include "support/suite.h"

static const char *const policies[] = {"eager", "prio",  "random", "ws",           "lws",
                                       "dmda",  "dmdar", "dmdas",  "modular-heft", "heteroprio"};

static struct solution coarsen_and_solve(void)
{
    const struct model model = usual_model(STARMG_CLOVER, STARMG_DOUBLE);
    const struct level level = create_level(&model);
    assert_coarsens(&level, random_transfer(level.op, usual_block(STARMG_CLOVER), 4),
                    coarsen_options(STARMG_COARSEN_EVEN_ODD, STARMG_GRAPH_STAGED));
    return assert_solves(create_solver(level.op, usual_solver(STARMG_CLOVER, STARMG_MULTIGRID)),
                         &level, 0, 1);
}

START_TEST(every_policy)
{
    test_label("%s", policies[_i]);
    const struct solution expected = coarsen_and_solve();
    test_stop_workers();
    test_setenv("STARPU_SCHED", policies[_i]);
    const struct solution found = coarsen_and_solve();
    ck_assert_str_eq(test_workers().scheduler, policies[_i]);
    assert_same_solution(&found, &expected);
}
END_TEST

/* Half of the builds are under a policy that spreads tasks, whatever they cost. */
START_TEST(a_hundred_hybrid_builds)
{
    if (workers_are_alike())
        test_skip("needs CPU and CUDA workers");
    test_stop_workers();
    test_setenv("STARPU_SCHED", _i ? "eager" : "dmdas");
    starmg_field *gauge;
    ASSERT_OK(starmg_gauge_read(test_context(), test_data("gauge/ddamg_8x8x8x8_b6.0.dd"), NULL,
                                &gauge, NULL));
    const starmg_operator_options clover = {.size = sizeof clover,
                                            .type = STARMG_CLOVER,
                                            .precision = STARMG_SINGLE,
                                            .gauge = gauge,
                                            .kappa = 1 / 7.5,
                                            .csw = 1.769};
    starmg_operator *op;
    ASSERT_OK(starmg_operator_create(test_context(), &clover, &op));
    starmg_transfer *transfer = random_transfer(op, XYZT(4, 4, 4, 4), 24);
    ASSERT_OK(starmg_context_reset_statistics(test_context()));
    for (int build = 0; build < 100; build++) {
        starmg_operator *coarse = coarsen(op, transfer, coarsen_options(build / 2 % 2, build % 2));
        assert_galerkin(op, transfer, coarse);
        starmg_operator_destroy(coarse);
    }
    const starmg_statistics statistics = test_statistics();
    uint64_t on_cpus = 0;
    for (int k = 0; k < statistics.stages; k++)
        on_cpus += statistics.stage[k].cpu_tasks;
    test_label("%d of %d tasks on CPUs", (int)on_cpus, (int)count_tasks(&statistics));
    ck_assert(on_cpus < count_tasks(&statistics) && (on_cpus > 0 || _i == 0));
}
END_TEST

static uint64_t tasks_of_stage(const char *name)
{
    const starmg_statistics statistics = test_statistics();
    const int k = stage_index(&statistics, name);
    return statistics.stage[k].cpu_tasks + statistics.stage[k].cuda_tasks;
}

START_TEST(history_models_keep_the_stages_of_a_solve_apart)
{
    const bool has_gpu = test_workers().cuda_workers > 0;
    struct solution solutions[2];
    for (int history = 0; history < 2; history++) {
        test_stop_workers();
        test_setenv("STARPU_NCPU", has_gpu ? "0" : "1");
        test_setenv("STARMG_SELF_EXCHANGE", "");
        test_setenv("STARMG_HISTORY_MODELS", history ? "1" : "0");
        if (test_workers().cuda_workers > 1)
            test_skip("needs one worker");
        solutions[history] = coarsen_and_solve();
        ck_assert_int_eq(tasks_of_stage("chain") == 0, history);
    }
    assert_same_solution(&solutions[0], &solutions[1]);
}
END_TEST

/* The hops of a level that is one tile would be one task, however many they are. */
START_TEST(cores_share_a_level_of_one_usual_aggregate)
{
    test_stop_workers();
    test_setenv("STARPU_NCUDA", "0");
    test_setenv("STARPU_NCPU", "2");
    test_setenv("STARMG_SELF_EXCHANGE", "");
    const struct model model = random_model(STARMG_WILSON, STARMG_DOUBLE, XYZT(8, 8, 8, 8), 1);
    starmg_operator *op = create_operator(&model);
    starmg_field *in = random_spinor_field(op, 1, 2), *out = new_field(spec_of(in));
    starmg_solver_options options = small_multigrid(XYZT(2, 2, 2, 2), XYZT(0, 0, 0, 0), 8);
    options.krylov[1] = 1;
    uint64_t hops[2];
    for (int more = 0; more < 2; more++) {
        options.smoothing[1] = 2 + more;
        starmg_solver *solver = create_solver(op, options);
        ASSERT_OK(starmg_context_reset_statistics(test_context()));
        ASSERT_OK(starmg_solver_precondition(solver, 0, in, out));
        hops[more] = tasks_of_stage("hop");
    }
    ck_assert_uint_ge(hops[1], hops[0] + 4);
}
END_TEST

/* ---- Several ranks ---- */

struct work {
    ref_field applied;
    ref_coarse coarse;
    starmg_statistics statistics;
};

/* The statistics are those of a second round, once every halo of links is in place. */
static struct work apply_and_coarsen(starmg_operator_type type, ref_coords dims)
{
    const struct model model = random_model(type, STARMG_SINGLE, dims, 1);
    starmg_operator *op = create_operator(&model);
    starmg_transfer *transfer = random_transfer(op, XYZT(4, 4, 4, 4), 8);
    starmg_field *in = random_spinor_field(op, 1, 2), *out = new_field(spec_of(in));
    starmg_operator *coarse = NULL;
    for (int round = 0; round < 2; round++) {
        starmg_operator_destroy(coarse);
        ASSERT_OK(starmg_context_reset_statistics(test_context()));
        ASSERT_OK(starmg_operator_apply(op, 0, in, out));
        coarse = coarsen(op, transfer, plain_or_preconditioned(type, true));
    }
    const starmg_statistics statistics = test_statistics();
    return (struct work){download(out), stored_coarse(coarse), statistics};
}

START_TEST(overlap_changes_no_bit)
{
    if (test_ranks() == 1)
        test_skip("needs several ranks");
    const starmg_operator_type type = _i % 2 ? STARMG_ASQTAD : STARMG_TWISTED_CLOVER;
    const ref_coords grid = test_grid(_i);
    ref_coords dims = grid;
    for (int mu = 0; mu < 4; mu++)
        dims.at[mu] *= grid.at[mu] > 1 ? 8 : 4;
    test_label("%s, grid %s", type_name(type), test_extents(grid));
    struct work work[2];
    for (int overlap = 0; overlap < 2; overlap++) {
        test_setenv("STARMG_OVERLAP", overlap ? "1" : "0");
        test_open_context(MPI_COMM_WORLD, grid);
        work[overlap] = apply_and_coarsen(type, dims);
    }
    ck_assert_uint_gt(count_tasks(&work[1].statistics), count_tasks(&work[0].statistics));
    assert_same_bits("M x", work[1].applied, work[0].applied);
    assert_coarse_same_bits("the coarse operator", work[1].coarse, work[0].coarse);
}
END_TEST

START_TEST(a_ranks_work_stays_flat)
{
    if (test_ranks() < 3)
        test_skip("needs three ranks");
    starmg_statistics pair = {0};
    for (int ranks = 2; ranks <= test_ranks(); ranks++) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, test_rank() < ranks ? 0 : MPI_UNDEFINED, 0, &comm);
        if (comm == MPI_COMM_NULL)
            continue;
        test_open_context(comm, XYZT(1, 1, 1, ranks));
        const starmg_statistics found =
            apply_and_coarsen(STARMG_CLOVER, XYZT(4, 4, 4, 8 * ranks)).statistics;
        MPI_Comm_free(&comm);
        pair = ranks == 2 ? found : pair;
        if (test_rank() >= 2)
            continue;
        ck_assert_uint_gt(pair.messages, 0);
        ck_assert_uint_eq(2 * count_tasks(&found), ranks * count_tasks(&pair));
        ck_assert_uint_eq(2 * found.handles, ranks * pair.handles);
        ck_assert_uint_eq(2 * found.messages, ranks * pair.messages);
        ck_assert_uint_eq(2 * found.message_bytes, ranks * pair.message_bytes);
    }
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {TEST_SAMPLED(every_policy, COUNT(policies), 3),
                                 TEST_ONE_RANK(a_hundred_hybrid_builds, 2),
                                 TEST_ONE_RANK(history_models_keep_the_stages_of_a_solve_apart, 1),
                                 TEST_ONE_RANK(cores_share_a_level_of_one_usual_aggregate, 1),
                                 TEST_CASES(overlap_changes_no_bit, 4),
                                 TEST(a_ranks_work_stays_flat)};
    return test_main(argc, argv, tests, COUNT(tests));
}
