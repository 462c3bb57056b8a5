/* The statistics show which stages each coarsening graph ran, and on which device. */
#include "support/suite.h"

static void assert_ran(const starmg_statistics *work, const char *name, bool expected)
{
    uint64_t on_cpu = work->stage[stage_index(work, name)].cpu_tasks;
    uint64_t on_cuda = work->stage[stage_index(work, name)].cuda_tasks;
    const char *counts =
        test_format("%s ran %d CPU and %d CUDA tasks", name, (int)on_cpu, (int)on_cuda);
    ck_assert_msg((on_cpu + on_cuda > 0) == expected, "%s", counts);
    ck_assert_msg(on_cpu == 0 || test_workers().cpu_workers > 0, "%s", counts);
    ck_assert_msg(on_cuda == 0 || test_workers().cuda_workers > 0, "%s", counts);
}

struct run {
    starmg_statistics work;
    bool preconditioned;
    bool symmetric;
};

enum { EVERY_RUN = 2 * PRECISIONS * OPERATOR_TYPES };

/* Several tiles, so that there are faces to pack. */
static struct run numbered_run(int number, starmg_graph graph)
{
    struct run run = {.preconditioned = next_choice(&number, 2)};
    starmg_precision precision = next_choice(&number, PRECISIONS);
    starmg_operator_type type = number;
    starmg_coarsen_options options = plain_or_preconditioned(type, run.preconditioned);
    options.graph = graph;
    run.symmetric = !run.preconditioned && type != STARMG_COARSE;
    struct model model = random_model(type, precision, XYZT(4, 4, 4, 8), 1);
    label_coarsening(&model, options.coarsening);

    test_setenv("STARMG_TILE", "4x4x4x4");
    starmg_operator *op = create_operator(&model);
    starmg_transfer *transfer = random_transfer(op, usual_block(type), 2);
    ASSERT_OK(starmg_context_reset_statistics(test_context()));
    coarsen(op, transfer, options);
    run.work = test_statistics();
    ck_assert_double_gt(run.work.flops, 0);
    ck_assert_double_gt(run.work.bytes, 0);
    return run;
}

START_TEST(staged_graph_runs_every_stage)
{
    static const char *const always[] = {"pack", "uv", "vuv", "diagonal", "reduce", "convert"};
    struct run run = numbered_run(_i, STARMG_GRAPH_STAGED);
    for (int i = 0; i < COUNT(always); i++)
        assert_ran(&run.work, always[i], true);
    if (run.preconditioned)
        assert_ran(&run.work, "av", true);
    assert_ran(&run.work, "reverse", run.symmetric);
    assert_ran(&run.work, "fused", false);
}
END_TEST

START_TEST(fused_graph_stores_no_uv)
{
    struct run run = numbered_run(_i, STARMG_GRAPH_FUSED);
    assert_ran(&run.work, "fused", true);
    assert_ran(&run.work, "uv", false);
    assert_ran(&run.work, "vuv", false);
    assert_ran(&run.work, "diagonal", false);
}
END_TEST

START_TEST(one_task_packs_each_tile)
{
    const starmg_statistics work = numbered_run(0, STARMG_GRAPH_STAGED).work;
    const int pack = stage_index(&work, "pack"), diagonal = stage_index(&work, "diagonal");
    ck_assert_uint_eq(work.stage[pack].cpu_tasks + work.stage[pack].cuda_tasks,
                      work.stage[diagonal].cpu_tasks + work.stage[diagonal].cuda_tasks);
}
END_TEST

START_TEST(reset_forgets_all_work)
{
    numbered_run(0, STARMG_GRAPH_STAGED);
    ASSERT_OK(starmg_context_reset_statistics(test_context()));
    starmg_statistics work = test_statistics();
    ck_assert_double_eq(work.flops, 0);
    ck_assert_double_eq(work.bytes, 0);
    for (int i = 0; i < work.stages; i++)
        assert_ran(&work, work.stage[i].name, false);
}
END_TEST

START_TEST(any_stage_by_number)
{
    const starmg_statistics work = numbered_run(0, STARMG_GRAPH_STAGED).work;
    const int count = starmg_stage_count();
    ck_assert_int_eq(work.stages, count < STARMG_MAX_STAGES ? count : STARMG_MAX_STAGES);
    starmg_stage_statistics stage = {.size = sizeof stage};
    for (int i = 0; i < work.stages; i++) {
        ASSERT_OK(starmg_context_stage_statistics(test_context(), i, &stage));
        ck_assert_str_eq(stage.name, work.stage[i].name);
        ck_assert_uint_eq(stage.cpu_tasks, work.stage[i].cpu_tasks);
        ck_assert_uint_eq(stage.cuda_tasks, work.stage[i].cuda_tasks);
    }
    ASSERT_FAILS(starmg_context_stage_statistics(test_context(), -1, &stage), STARMG_ERROR_ARGUMENT,
                 "stage");
    ASSERT_FAILS(starmg_context_stage_statistics(test_context(), count, &stage),
                 STARMG_ERROR_ARGUMENT, "stage");
    ck_assert_int_eq(starmg_context_stage_statistics(test_context(), 0, NULL),
                     STARMG_ERROR_ARGUMENT);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_SAMPLED(staged_graph_runs_every_stage, EVERY_RUN, 23),
        TEST_SAMPLED(fused_graph_stores_no_uv, EVERY_RUN, 23),
        TEST(one_task_packs_each_tile),
        TEST(reset_forgets_all_work),
        TEST(any_stage_by_number),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
