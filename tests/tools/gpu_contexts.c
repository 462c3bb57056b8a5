/* gpu_contexts [host]
 *
 * Starts the library and prints how many GPUs then have a CUDA context. With an argument it first
 * puts a number on the last GPU, as a host would, and fails if the number or the choice of device
 * is lost. The status is 77 if there is no GPU. */
#include "config.h"

#include <starmg.h>
#include <stdio.h>

#ifdef HAVE_CUDA
#include <cuda.h>
#include <cuda_runtime_api.h>

static int count_contexts(int gpus)
{
    CUresult (*get_state)(CUdevice, unsigned *, int *) = NULL;
    cudaGetDriverEntryPointByVersion("cuDevicePrimaryCtxGetState", (void **)&get_state, 12000,
                                     cudaEnableDefault, NULL);
    int contexts = 0;
    for (int gpu = 0; gpu < gpus; gpu++) {
        unsigned flags;
        int exists;
        if (!get_state || get_state(gpu, &flags, &exists) != CUDA_SUCCESS)
            return -1;
        contexts += exists;
    }
    return contexts;
}

int main(int argc, char **argv)
{
    const int number = 42, is_host = argc > 1;
    int gpus = 0, found = 0, device = -1, level;
    void *memory = NULL;
    if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0)
        return 77;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    if (is_host) {
        cudaSetDevice(gpus - 1);
        cudaMalloc(&memory, sizeof number);
        cudaMemcpy(memory, &number, sizeof number, cudaMemcpyHostToDevice);
    }
    starmg_context *context;
    if (starmg_context_create(MPI_COMM_WORLD, NULL, &context) != STARMG_SUCCESS)
        return 1;
    printf("%d\n", count_contexts(gpus));
    if (is_host) {
        cudaGetDevice(&device);
        cudaMemcpy(&found, memory, sizeof found, cudaMemcpyDeviceToHost);
    }
    starmg_context_destroy(context);
    MPI_Finalize();
    return is_host && (found != number || device != gpus - 1);
}
#endif
