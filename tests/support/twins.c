/* These stand in for the functions of the CUDA runtime that take a device's number. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include "twins.h"

#include "config.h"
#include "harness.h"

int twin_gpus(void)
{
    return test_setting("STARMG_TEST_GPUS", 0);
}

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#define SYMBOL(name) #name
#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, SYMBOL(name)))

static int real_device(int device)
{
    return twin_gpus() ? 0 : device;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    const cudaError_t status = REAL(cudaGetDeviceCount)(count);
    if (status == cudaSuccess && twin_gpus())
        *count = twin_gpus();
    return status;
}

cudaError_t cudaSetDevice(int device)
{
    return REAL(cudaSetDevice)(real_device(device));
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    return REAL(cudaGetDeviceProperties)(prop, real_device(device));
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    return REAL(cudaDeviceGetPCIBusId)(pciBusId, len, real_device(device));
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    return REAL(cudaDeviceCanAccessPeer)(canAccessPeer, real_device(device),
                                         real_device(peerDevice));
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count)
{
    return REAL(cudaMemcpyPeer)(dst, real_device(dstDevice), src, real_device(srcDevice), count);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream)
{
    return REAL(cudaMemcpyPeerAsync)(dst, real_device(dstDevice), src, real_device(srcDevice),
                                     count, stream);
}
#endif
