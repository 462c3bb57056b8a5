#include "device.h"

#include "config.h"
#include "context.h"
#include "harness.h"

#include <starpu.h>

void require_gpu(void)
{
    if (test_workers().cuda_workers == 0)
        test_skip("no CUDA worker");
}

#ifdef HAVE_CUDA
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
