#include "cpu/select.h"

#include "config.h"

#include <strings.h>

#define DEFINE_SET(name)                                                                           \
    extern const struct kernel_table kernels_##name##_0, kernels_##name##_1, kernels_##name##_2,   \
        kernels_##name##_3;                                                                        \
    static const struct cpu_kernels name = {                                                       \
        #name,                                                                                     \
        {&kernels_##name##_0, &kernels_##name##_1, &kernels_##name##_2, &kernels_##name##_3}}

DEFINE_SET(baseline);
#ifdef HAVE_X86_KERNELS
DEFINE_SET(avx2);
DEFINE_SET(avx512);
#endif

static bool is_wanted(const struct cpu_kernels *set, const char *isa)
{
    return !isa || strcasecmp(isa, set->isa) == 0;
}

const struct cpu_kernels *cpu_kernels_select(const char *isa)
{
#ifdef HAVE_X86_KERNELS
    if (is_wanted(&avx512, isa) && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
        return &avx512;
    if (is_wanted(&avx2, isa) && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &avx2;
#endif
    return is_wanted(&baseline, isa) ? &baseline : NULL;
}
