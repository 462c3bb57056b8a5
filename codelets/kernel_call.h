/* The argument of a StarPU task: one call of a kernel, and in a chain the calls that follow it. */
#ifndef CODELETS_KERNEL_CALL_H
#define CODELETS_KERNEL_CALL_H

#include "codelets/task.h"

struct kernel_call {
    struct runtime *rt;
    enum stage stage, task_stage; /* its own; and in the first call, that of the whole task */
    enum precision variant;
    kernel_function *function;
    enum role role;
    double bytes, flops; /* in the first call, the totals of all */
    uint32_t footprint;  /* likewise; see codelets/models.h */
    struct bindings bindings;
    ptrdiff_t worker;    /* its offset in the arguments, or -1 */
    uint32_t poisoned;   /* in the first call, a bit for each buffer to fill with NaN */
    bool ends_at_launch; /* in the first call: see runtime/unfinished.h */
    struct kernel_call *next;
    max_align_t args[];
};

#endif
