/* One variant's table of CPU kernels: a plain loop around each shared kernel. */
#include "core/kernels/all.h"
#include "cpu/contract.h"
#include "cpu/hop.h"
#include "cpu/vector.h"

/* The arguments are copied so that the compiler knows that no store changes them. */
#define ITEM_LOOP(name)                                                                            \
    static void run_##name(const void *shared, void *stream)                                       \
    {                                                                                              \
        (void)stream;                                                                              \
        const struct name##_args args = *(const struct name##_args *)shared;                       \
        for (int64_t i = 0, items = name##_items(&args); i < items; i++)                           \
            name##_item(&args, i);                                                                 \
    }

#define TEAM_LOOP(name)                                                                            \
    static void run_##name(const void *shared, void *stream)                                       \
    {                                                                                              \
        (void)stream;                                                                              \
        const struct name##_args *args = shared;                                                   \
        dcomplex small[MAX_SHARED_WORKSPACE / sizeof(dcomplex)] = {0};                             \
        void *scratch = args->workspace.scratch;                                                   \
        const struct team alone = {0, 1, scratch ? scratch : small};                               \
        for (int64_t i = 0; i < args->workspace.problems; i++)                                     \
            name##_team(args, i, alone);                                                           \
    }

VARIANT_KERNELS(ITEM_LOOP, TEAM_LOOP)

#define TABLE_ENTRY(name) .name = run_##name,

const struct kernel_table VARIANT(kernels) = {OWN_KERNELS,
                                              VARIANT_KERNELS(TABLE_ENTRY, TABLE_ENTRY)};
