/* What the arguments of several kernels have in common. */
#ifndef CORE_ARGS_COMMON_H
#define CORE_ARGS_COMMON_H

#include "core/format.h"
#include "core/geometry.h"
#include "core/tally.h"

/* Where a kernel reports the first site that it cannot handle. */
struct fault_log {
    tally_word *word;
    struct point dims;
};

/* Dense problems are solved by thread blocks, each with `bytes` of workspace. If that does not fit
 * in a GPU's shared memory it lies in `scratch`, and there are at most MAX_THREAD_BLOCKS blocks.
 * Otherwise `scratch` is NULL. */
enum { MAX_THREAD_BLOCKS = 264, MAX_SHARED_WORKSPACE = 96 * 1024 };
struct workspace {
    void *scratch;
    size_t bytes;
    int64_t problems;
};

#endif
