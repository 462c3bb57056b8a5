/* Warm-up, samples and their statistics. */
#include "src/cli/timing.h"

#include <stdlib.h>

/* The first call allocates, and the second shows how long the work takes. */
enum { WARM_UP_CALLS = 2 };

/* Waking and pausing the workers would hide work this short, so it is timed many calls at a time.
 */
static const double short_work_ms = 1.0;
enum { SHORT_WORK_CALLS = 100 };

/* Gives the time at which the work was complete, or with --submission was submitted. */
static bool run_calls(const struct kernel *kernel, struct problem *problem, int calls, double *end)
{
    struct job *job = problem->job;
    const bool submission = given(&problem->options, OPT(SUBMISSION));
    const bool in_region = calls > 1 || submission;
    if (in_region && !job_call(job, starmg_context_begin(job->context)))
        return false;
    bool ran = true;
    for (int i = 0; i < calls && ran; i++)
        ran = kernel->run(problem);
    const double submitted = MPI_Wtime();
    if (in_region)
        ran = job_call(job, starmg_context_end(job->context)) && ran;
    *end = submission ? submitted : MPI_Wtime();
    return ran;
}

/* Leaves the context's statistics describing this sample alone. */
static bool take_sample(const struct kernel *kernel, struct problem *problem, int calls, double *ms)
{
    struct job *job = problem->job;
    if ((kernel->reset && !kernel->reset(problem)) ||
        !job_call(job, starmg_context_reset_statistics(job->context)))
        return false;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    double end;
    if (!run_calls(kernel, problem, calls, &end))
        return false;
    *ms = 1e3 * (end - start) / calls;
    MPI_Allreduce(MPI_IN_PLACE, ms, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return true;
}

static bool warm_up(const struct kernel *kernel, struct problem *problem, int *calls_per_sample)
{
    double ms = 0;
    for (int i = 0; i < WARM_UP_CALLS; i++)
        if (!take_sample(kernel, problem, 1, &ms))
            return false;
    *calls_per_sample = kernel->back_to_back && ms < short_work_ms &&
                                !given(&problem->options, OPT(BLOCKING) | OPT(SUBMISSION))
                            ? SHORT_WORK_CALLS
                            : 1;
    return true;
}

static bool take_samples(const struct kernel *kernel, struct problem *problem, int calls,
                         double *ms)
{
    const struct options *options = &problem->options;
    for (int i = 0; i < options->repeat; i++) {
        if (!take_sample(kernel, problem, calls, &ms[i]))
            return false;
        job_progress(problem->job, operator_name(options->type), i + 1, options->repeat);
    }
    return true;
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool summarise(struct job *job, double *ms, int samples, struct timing *timing)
{
    starmg_statistics statistics = {.size = sizeof statistics};
    if (!job_call(job, starmg_context_statistics(job->context, &statistics)))
        return false;
    qsort(ms, samples, sizeof *ms, ascending);
    timing->min_ms = ms[0];
    timing->max_ms = ms[samples - 1];
    timing->median_ms = (ms[(samples - 1) / 2] + ms[samples / 2]) / 2;
    const double sample_ns = 1e6 * timing->median_ms * timing->calls_per_sample;
    timing->gbytes_per_second = statistics.bytes / sample_ns;
    timing->gflops = statistics.flops / sample_ns;
    timing->peak_bytes = statistics.peak_bytes;
    const double share = 1.0 / timing->calls_per_sample / job->ranks;
    for (int k = 0; k < starmg_stage_count(); k++) {
        starmg_stage_statistics stage = {.size = sizeof stage};
        if (!job_call(job, starmg_context_stage_statistics(job->context, k, &stage)))
            return false;
        timing->cpu_tasks += share * (double)stage.cpu_tasks;
        timing->cuda_tasks += share * (double)stage.cuda_tasks;
    }
    timing->handles = share * (double)statistics.handles;
    timing->messages = share * (double)statistics.messages;
    timing->all_reduces = share * (double)statistics.all_reduces;
    timing->message_bytes = share * (double)statistics.message_bytes;
    return true;
}

bool time_kernel(const struct kernel *kernel, struct problem *problem, struct timing *timing)
{
    struct job *job = problem->job;
    const int samples = problem->options.repeat;
    double *ms = calloc(samples, sizeof *ms);
    if (!ms)
        job_fail(job, "there is no memory for %d samples; lower --repeat", samples);
    const bool timed = job_agree(job) && ms && job_call(job, starmg_context_trim(job->context)) &&
                       warm_up(kernel, problem, &timing->calls_per_sample) &&
                       take_samples(kernel, problem, timing->calls_per_sample, ms) &&
                       summarise(job, ms, samples, timing);
    free(ms);
    return timed;
}
