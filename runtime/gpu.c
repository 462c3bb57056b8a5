#include "runtime/gpu.h"

#include "config.h"

#ifdef HAVE_CUDA
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <hwloc/cudart.h>
#include <pthread.h>

/* Linking with the driver would keep the library from loading on a machine that has none. */
static struct {
    CUresult (*get_context)(CUcontext *);
    CUresult (*set_context)(CUcontext);
    CUresult (*primary_state)(CUdevice, unsigned *, int *);
    int gpus;
} driver;

/* Any driver of the toolkit's major version will do, and one refuses to be asked for functions of
 * a later version than its own. */
enum { OLDEST_DRIVER = CUDA_VERSION / 1000 * 1000 };

static void look_up(const char *name, void *function)
{
    enum cudaDriverEntryPointQueryResult found;
    if (cudaGetDriverEntryPointByVersion(name, function, OLDEST_DRIVER, cudaEnableDefault,
                                         &found) != cudaSuccess ||
        found != cudaDriverEntryPointSuccess)
        driver.gpus = 0;
}

static void load_driver(void)
{
    if (cudaGetDeviceCount(&driver.gpus) != cudaSuccess)
        driver.gpus = 0;
    look_up("cuCtxGetCurrent", &driver.get_context);
    look_up("cuCtxSetCurrent", &driver.set_context);
    look_up("cuDevicePrimaryCtxGetState", &driver.primary_state);
}

int gpu_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    return driver.gpus;
}

const char *gpu_obstacle(void)
{
    int version = 0, gpus;
    if (gpu_count() > 0 || cudaDriverGetVersion(&version) != cudaSuccess || version == 0)
        return NULL;
    const cudaError_t status = cudaGetDeviceCount(&gpus);
    if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary)
        return NULL;
    return status == cudaSuccess ? "the CUDA driver lacks a function" : cudaGetErrorString(status);
}

const char *gpu_open(int gpu)
{
    cudaError_t status = cudaSetDevice(gpu);
    if (status == cudaSuccess)
        status = cudaFree(NULL);
    return status == cudaSuccess ? NULL : cudaGetErrorString(status);
}

void gpu_address(int gpu, char address[GPU_ADDRESS_BYTES])
{
    cudaDeviceGetPCIBusId(address, GPU_ADDRESS_BYTES, gpu);
}

void gpu_near_cores(int gpu, hwloc_topology_t topology, hwloc_cpuset_t near)
{
    hwloc_cudart_get_device_cpuset(topology, gpu, near);
}

bool gpu_is_in_use(int gpu)
{
    unsigned flags;
    int active = 0;
    driver.primary_state(gpu, &flags, &active);
    return active;
}

int gpu_holding(const void *pointer)
{
    struct cudaPointerAttributes place;
    if (gpu_count() == 0 || cudaPointerGetAttributes(&place, pointer) != cudaSuccess)
        return NO_GPU;
    return place.type == cudaMemoryTypeDevice || place.type == cudaMemoryTypeManaged ? place.device
                                                                                     : NO_GPU;
}

double gpu_free_bytes(int gpu)
{
    size_t available = 0, total;
    cudaSetDevice(gpu);
    cudaMemGetInfo(&available, &total);
    return (double)available;
}

const char *gpu_await(int gpu, void *stream)
{
    cudaSetDevice(gpu);
    const cudaError_t status = cudaStreamSynchronize(stream);
    return status == cudaSuccess ? NULL : cudaGetErrorString(status);
}

bool gpu_upload(int gpu, void *to, const void *from, size_t bytes)
{
    void *former = gpu_context();
    const bool copied =
        cudaSetDevice(gpu) == cudaSuccess &&
        cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread) == cudaSuccess &&
        cudaStreamSynchronize(cudaStreamPerThread) == cudaSuccess;
    if (former)
        gpu_restore_context(former);
    return copied;
}

void *gpu_borrow(int gpu, size_t bytes)
{
    void *memory;
    cudaSetDevice(gpu);
    const cudaError_t status =
        cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
    return status == cudaSuccess ? memory : NULL;
}

void gpu_give_back(int gpu, void *memory)
{
    cudaSetDevice(gpu);
    cudaFreeHost(memory);
}

void *gpu_context(void)
{
    CUcontext context = NULL;
    if (gpu_count() > 0)
        driver.get_context(&context);
    return context;
}

void gpu_restore_context(void *context)
{
    if (gpu_context() != context)
        driver.set_context(context);
}
#else
int gpu_count(void)
{
    return 0;
}

const char *gpu_obstacle(void)
{
    return NULL;
}

const char *gpu_open(int gpu)
{
    (void)gpu;
    return NULL;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
void gpu_address(int gpu, char address[GPU_ADDRESS_BYTES])
{
    (void)gpu;
    address[0] = '\0';
}

void gpu_near_cores(int gpu, hwloc_topology_t topology, hwloc_cpuset_t near)
{
    (void)gpu, (void)topology, (void)near;
}

bool gpu_is_in_use(int gpu)
{
    (void)gpu;
    return false;
}

int gpu_holding(const void *pointer)
{
    (void)pointer;
    return NO_GPU;
}

double gpu_free_bytes(int gpu)
{
    (void)gpu;
    return 0;
}

const char *gpu_await(int gpu, void *stream)
{
    (void)gpu, (void)stream;
    return NULL;
}

bool gpu_upload(int gpu, void *to, const void *from, size_t bytes)
{
    (void)gpu, (void)to, (void)from, (void)bytes;
    return false;
}

void *gpu_borrow(int gpu, size_t bytes)
{
    (void)gpu, (void)bytes;
    return NULL;
}

void gpu_give_back(int gpu, void *memory)
{
    (void)gpu, (void)memory;
}

void *gpu_context(void)
{
    return NULL;
}

void gpu_restore_context(void *context)
{
    (void)context;
}
#endif
