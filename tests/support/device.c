#define _GNU_SOURCE /* for RTLD_NEXT */

#include "device.h"

#include "config.h"
#include "context.h"
#include "harness.h"

#include <dlfcn.h>
#include <starpu.h>
#include <stdatomic.h>

static atomic_bool gpu_is_full;

void pretend_gpu_is_full(bool is_full)
{
    gpu_is_full = is_full;
}

void require_gpu(void)
{
    if (test_workers().cuda_workers == 0)
        test_skip("no CUDA worker");
}

#ifdef HAVE_CUDA
cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    __typeof__(&cudaMalloc) real = dlsym(RTLD_NEXT, "cudaMalloc");
    return real(devPtr, gpu_is_full ? (size_t)1 << 50 : size);
}

void *to_device(const void *host, size_t bytes)
{
    void *device = NULL;
    ck_assert_int_eq(cudaSetDevice(__builtin_ctz(test_workers().gpus)), cudaSuccess);
    ck_assert_int_eq(cudaMalloc(&device, bytes + 1), cudaSuccess);
    ck_assert_int_eq(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice), cudaSuccess);
    return device;
}

void from_device(void *host, void *device, size_t bytes)
{
    ck_assert_int_eq(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost), cudaSuccess);
    ck_assert_int_eq(cudaFree(device), cudaSuccess);
}
#else
void *to_device(const void *host, size_t bytes)
{
    (void)host, (void)bytes;
    test_skip("built without CUDA");
}

void from_device(void *host, void *device, size_t bytes)
{
    (void)host, (void)device, (void)bytes;
    test_skip("built without CUDA");
}
#endif

/* Reading a bus's counts resets them. */
static double read_buses(void)
{
    double bytes = 0;
    for (int bus = 0; bus < starpu_bus_get_count(); bus++) {
        struct starpu_profiling_bus_info info;
        starpu_bus_get_profiling_info(bus, &info);
        if (starpu_bus_get_src(bus) == STARPU_MAIN_RAM ||
            starpu_bus_get_dst(bus) == STARPU_MAIN_RAM)
            bytes += (double)info.transferred_bytes;
    }
    return bytes;
}

void bus_start(void)
{
    starpu_profiling_status_set(STARPU_PROFILING_ENABLE);
    read_buses();
}

double bus_bytes(void)
{
    const double bytes = read_buses();
    starpu_profiling_status_set(STARPU_PROFILING_DISABLE);
    return bytes;
}
