/* starmg info: the workers and build features that a run started the same way would have. */
#include "src/cli/commands.h"
#include "src/cli/output.h"

static json_t *info_json(const struct job *job, const starmg_context_info *info)
{
    return json_pack("{s:s, s:s, s:i, s:i, s:s, s:i, s:s, s:{s:b, s:b, s:b}}", "version",
                     starmg_version(), "scheduler", info->scheduler, "cpu_workers",
                     info->cpu_workers, "cuda_workers", info->cuda_workers, "isa", info->isa,
                     "ranks", job->ranks, "transport", info->transport, "features", "cuda",
                     info->built_with_cuda, "nccl", info->built_with_nccl, "fxt",
                     info->built_with_fxt);
}

static bool print_info(struct job *job, const starmg_context_info *info)
{
    const char *where = job->ranks > 1 ? " on rank 0" : "";
    print_row(job, "version", "%s", starmg_version());
    print_row(job, "ranks", "%d", job->ranks);
    print_row(job, "CPU workers", "%d%s", info->cpu_workers, where);
    print_row(job, "CUDA workers", "%d%s", info->cuda_workers, where);
    print_row(job, "scheduler", "%s", info->scheduler);
    print_row(job, "transport", "%s", info->transport);
    print_row(job, "instruction set", "%s", info->isa);
    print_row(job, "CUDA kernels", "%s", info->built_with_cuda ? "yes" : "no");
    print_row(job, "NCCL", "%s", info->built_with_nccl ? "yes" : "no");
    return print_row(job, "FxT traces", "%s", info->built_with_fxt ? "yes" : "no");
}

static bool run_info(struct job *job, struct options *options)
{
    starmg_context_info info = {.size = sizeof info};
    if (!job_call(job, starmg_context_describe(job->context, &info)))
        return false;
    return given(options, OPT(JSON)) ? print_json(job, info_json(job, &info))
                                     : print_info(job, &info);
}

const struct command info_command = {
    .name = "info",
    .summary = "show the workers, scheduler, instruction set and build features",
    .usage = "[options]",
    .description =
        "Shows what a run started the same way would use. StarPU's variables, such as\n"
        "STARPU_NCPU, STARPU_NCUDA and STARPU_SCHED, change it, and so does STARMG_TRANSPORT.",
    .run = run_info,
};
