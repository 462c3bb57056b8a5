/* The loops that a CPU puts around a shared kernel (see core/kernel_table.h). Each macro defines
 * the function run_<name>. */
#ifndef CPU_LOOPS_H
#define CPU_LOOPS_H

#include "core/args.h"
#include "core/complex.h"

/* The arguments are copied so that the compiler knows that no store changes them. */
#define ITEM_LOOP(name)                                                                            \
    static void run_##name(const void *shared, void *stream)                                       \
    {                                                                                              \
        (void)stream;                                                                              \
        const struct name##_args args = *(const struct name##_args *)shared;                       \
        for (int64_t i = 0, items = name##_items(&args); i < items; i++)                           \
            name##_item(&args, i);                                                                 \
    }

#define PROBLEM_LOOP(name)                                                                         \
    static void run_##name(const void *shared, void *stream)                                       \
    {                                                                                              \
        (void)stream;                                                                              \
        const struct name##_args *args = shared;                                                   \
        dcomplex small[MAX_SHARED_WORKSPACE / sizeof(dcomplex)] = {0};                             \
        void *scratch = args->workspace.scratch;                                                   \
        const struct thread_block alone = {0, 1, scratch ? scratch : small};                       \
        for (int64_t i = 0; i < args->workspace.problems; i++)                                     \
            name##_problem(args, i, alone);                                                        \
    }

#endif
