/* How a kernel is timed: wall time around the public call, until its result is complete on the
 * slowest rank, after warm-up. */
#ifndef SRC_CLI_TIMING_H
#define SRC_CLI_TIMING_H

#include "src/cli/problem.h"

/* Only `run` is timed. */
struct kernel {
    const char *name, *alias;
    int op; /* these two tell kernels apart that share their functions */
    const char *operands;
    option_set takes; /* of the options that only some of the benchmark's kernels take */
    bool (*prepare)(struct problem *problem);
    bool (*reset)(struct problem *problem); /* before each run; may be NULL */
    bool (*run)(struct problem *problem);
    bool (*check)(struct problem *problem); /* after the last run; may be NULL */
    bool back_to_back;                      /* whether runs may be submitted without a wait */
};

/* Of one call. */
struct timing {
    double median_ms, min_ms, max_ms;
    double gbytes_per_second, gflops; /* at the median */
    uint64_t peak_bytes;
    double cpu_tasks, cuda_tasks, handles, messages, message_bytes,
        all_reduces; /* the mean over ranks */
    int calls_per_sample;
};

/* Collective. Takes --repeat samples on a prepared problem. */
bool time_kernel(const struct kernel *kernel, struct problem *problem, struct timing *timing);

#endif
