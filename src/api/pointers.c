#include "src/api/pointers.h"

#include "runtime/gpu.h"
#include "runtime/workers.h"

#include <sys/mman.h>
#include <unistd.h>

static bool is_mapped(const char *byte)
{
    unsigned char is_resident;
    return mincore((char *)byte - (uintptr_t)byte % (size_t)sysconf(_SC_PAGESIZE), 1,
                   &is_resident) == 0;
}

bool require_host_memory(struct error *error, const void *data, size_t bytes, const char *fix)
{
    if (gpu_holding(data) != NO_GPU)
        return error_set(error, STARMG_ERROR_ARGUMENT, "the array is in a GPU's memory; %s", fix);
    return (is_mapped(data) && is_mapped((const char *)data + bytes - 1)) ||
           error_set(
               error, STARMG_ERROR_ARGUMENT,
               "not all of the array's %zu bytes are the program's memory; check the pointer, "
               "the precision, the stride and the local box",
               bytes);
}

bool require_device_memory(struct error *error, const void *data, size_t bytes, void *stream)
{
    const int gpu = gpu_holding(data);
    if (gpu == NO_GPU)
        return error_set(error, STARMG_ERROR_ARGUMENT,
                         "the array is in no GPU's memory; set `memory` to STARMG_MEMORY_HOST");
    if (gpu_holding((const char *)data + bytes - 1) != gpu)
        return error_set(
            error, STARMG_ERROR_ARGUMENT,
            "the array's %zu bytes run past its memory on GPU %d; check the precision, "
            "the stride and the local box",
            bytes, gpu);
    if (workers_on_gpu(gpu) < 0)
        return error_set(
            error, STARMG_ERROR_ARGUMENT,
            "the array is on GPU %d, where this rank has no worker; name that GPU in the "
            "context's options, and check STARPU_NCUDA",
            gpu);
    const char *complaint = gpu_await(gpu, stream);
    return !complaint || error_set(error, STARMG_ERROR_RUNTIME,
                                   "waiting for the array's stream failed: %s", complaint);
}
