/* Compiled three times: as C, as C++ and as CUDA. */
#include "tests/algebra/call.h"

#define NAME(name) starmg_##name##_f
#define REAL float
#include "tests/algebra/dispatch.h"

#define NAME(name) starmg_##name##_d
#define REAL double
#include "tests/algebra/dispatch.h"

STARMG_INLINE void dispatch(struct call *call)
{
    if (call->in_single)
        starmg_dispatch_f(call);
    else
        starmg_dispatch_d(call);
}

#if defined(__CUDACC__)
static __global__ void kernel(struct call *call)
{
    dispatch(call);
}

int call_on_device(struct call *call)
{
    static struct call *copy;
    if (!copy)
        cudaMalloc(&copy, sizeof *copy);
    cudaMemcpy(copy, call, sizeof *call, cudaMemcpyHostToDevice);
    kernel<<<1, 1>>>(copy);
    cudaMemcpy(call, copy, sizeof *call, cudaMemcpyDeviceToHost);
    return cudaGetLastError();
}
#elif defined(__cplusplus)
int call_in_cxx(struct call *call)
{
    dispatch(call);
    return 0;
}
#else
int call_in_c(struct call *call)
{
    dispatch(call);
    return 0;
}
#endif
