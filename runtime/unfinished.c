#include "runtime/unfinished.h"

#include "config.h"
#include "runtime/gpu.h"

#include <starpu.h>
#include <stdatomic.h>

static _Atomic(const char *) complaint;

const char *unfinished_complaint(void)
{
    return complaint;
}

#ifdef HAVE_CUDA
/* Only the one worker writes this, and other threads read it once a task has been counted. */
static struct {
    int gpu;
    cudaStream_t stream;
    cudaEvent_t switched;
    bool had_last_task;
} own;

static atomic_uint_least64_t launched, finished; /* counts of tasks */

void *unfinished_stream_for(bool ends_at_launch)
{
    cudaStream_t workers = starpu_cuda_get_local_stream();
    if (ends_at_launch && !own.stream) {
        own.gpu = starpu_worker_get_devid(starpu_worker_get_id());
        cudaStreamCreateWithFlags(&own.stream, cudaStreamNonBlocking);
        cudaEventCreateWithFlags(&own.switched, cudaEventDisableTiming);
    }
    cudaStream_t chosen = ends_at_launch ? own.stream : workers;
    if (ends_at_launch != own.had_last_task) {
        cudaEventRecord(own.switched, ends_at_launch ? workers : own.stream);
        cudaStreamWaitEvent(chosen, own.switched, 0);
        own.had_last_task = ends_at_launch;
    }
    return chosen;
}

void unfinished_add(void)
{
    launched++;
}

void unfinished_await(void)
{
    const uint_least64_t awaited = launched;
    uint_least64_t known = finished;
    if (known >= awaited)
        return;
    void *former = gpu_context();
    const char *failure = gpu_await(own.gpu, own.stream);
    if (former)
        gpu_restore_context(former);
    if (failure)
        complaint = failure;
    while (known < awaited && !atomic_compare_exchange_weak(&finished, &known, awaited))
        continue;
}

void unfinished_release(void)
{
    if (!own.stream)
        return;
    unfinished_await();
    cudaSetDevice(own.gpu);
    cudaEventDestroy(own.switched);
    cudaStreamDestroy(own.stream);
    own.stream = NULL;
    own.had_last_task = false;
}
#else
void unfinished_await(void)
{
}

void unfinished_release(void)
{
}
#endif
