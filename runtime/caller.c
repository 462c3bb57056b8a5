#include "runtime/caller.h"

#include "runtime/gpu.h"

#include <fenv.h>

static _Thread_local struct {
    int depth;
    void *gpu_context;
    fenv_t arithmetic;
} caller;

static void use_default_arithmetic(void)
{
    fegetenv(&caller.arithmetic);
    fesetenv(FE_DFL_ENV);
}

void caller_enter(void)
{
    if (caller.depth++ > 0)
        return;
    use_default_arithmetic();
    caller.gpu_context = gpu_context();
}

void caller_leave(void)
{
    if (--caller.depth > 0)
        return;
    gpu_restore_context(caller.gpu_context);
    fesetenv(&caller.arithmetic);
}

void caller_begin_callback(void)
{
    if (caller.depth > 0)
        fesetenv(&caller.arithmetic);
}

void caller_end_callback(void)
{
    if (caller.depth > 0)
        use_default_arithmetic();
}
