#define _GNU_SOURCE // NOLINT: for sets of cores
#include "runtime/pinned_copy.h"

#include "config.h"
#include "starmg.h"

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#include <hwloc/glibc-sched.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { LEAST_THREADS = 3, MOST_THREADS = 12, BUFFER_BYTES = 2 << 20, LEAST_BYTES = 16 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cpu_set_t allowed;
static void *buffers;
static cudaStream_t streams[STARMG_MAX_GPUS][MOST_THREADS];

struct copy {
    int gpu;
    char *to;
    const char *from;
    size_t bytes;
    bool to_gpu;
    atomic_size_t threads, bytes_taken, bytes_done;
};

void pinned_copy_use_cores(hwloc_topology_t topology, hwloc_const_cpuset_t cores)
{
    pthread_mutex_lock(&lock);
    hwloc_cpuset_to_glibc_sched_affinity(topology, cores, &allowed, sizeof allowed);
    pthread_mutex_unlock(&lock);
}

static bool copy_range(const struct copy *c, size_t thread, size_t first, size_t bytes)
{
    char *buffer = (char *)buffers + thread * BUFFER_BYTES;
    cudaStream_t stream = streams[c->gpu][thread];
    if (c->to_gpu)
        memcpy(buffer, c->from + first, bytes);
    if (cudaMemcpyAsync(c->to_gpu ? c->to + first : buffer, c->to_gpu ? buffer : c->from + first,
                        bytes, cudaMemcpyDefault, stream) ||
        cudaStreamSynchronize(stream))
        return false;
    if (!c->to_gpu)
        memcpy(c->to + first, buffer, bytes);
    return true;
}

static void *copy_ranges(void *copy)
{
    struct copy *c = copy;
    const size_t thread = atomic_fetch_add(&c->threads, 1);

    cudaSetDevice(c->gpu);
    for (size_t first; (first = atomic_fetch_add(&c->bytes_taken, BUFFER_BYTES)) < c->bytes;) {
        const size_t bytes = c->bytes - first < BUFFER_BYTES ? c->bytes - first : BUFFER_BYTES;
        c->bytes_done += copy_range(c, thread, first, bytes) ? bytes : 0;
    }
    return NULL;
}

static bool is_pageable(const void *array)
{
    struct cudaPointerAttributes place;
    return cudaPointerGetAttributes(&place, array) == cudaSuccess &&
           place.type == cudaMemoryTypeUnregistered;
}

static bool is_ready(int gpu)
{
    bool ready = cudaSetDevice(gpu) == cudaSuccess;
    for (int k = 0; k < MOST_THREADS && ready; k++)
        ready = streams[gpu][k] ||
                cudaStreamCreateWithFlags(&streams[gpu][k], cudaStreamNonBlocking) == cudaSuccess;
    return ready && (buffers || cudaHostAlloc(&buffers, (size_t)MOST_THREADS * BUFFER_BYTES,
                                              cudaHostAllocPortable) == cudaSuccess);
}

/* Each is bound, or it would first queue on the core of the worker that starts it. */
static void copy_in_threads(struct copy *copy)
{
    pthread_t threads[MOST_THREADS];
    pthread_attr_t placed;
    pthread_attr_init(&placed);
    int started = 0;
    for (int core = CPU_SETSIZE - 1; core >= 0 && started < MOST_THREADS; core--) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(core, &one);
        if (CPU_ISSET(core, &allowed) &&
            pthread_attr_setaffinity_np(&placed, sizeof one, &one) == 0)
            started += pthread_create(&threads[started], &placed, copy_ranges, copy) == 0;
    }
    while (started > 0)
        pthread_join(threads[--started], NULL);
    pthread_attr_destroy(&placed);
}

bool pinned_copy(int gpu, void *to, const void *from, size_t bytes, bool to_gpu)
{
    if (bytes < LEAST_BYTES || gpu >= STARMG_MAX_GPUS || !is_pageable(to_gpu ? from : to))
        return false;
    struct copy copy = {.gpu = gpu, .to = to, .from = from, .bytes = bytes, .to_gpu = to_gpu};
    pthread_mutex_lock(&lock);
    if (CPU_COUNT(&allowed) >= LEAST_THREADS && is_ready(gpu))
        copy_in_threads(&copy);
    pthread_mutex_unlock(&lock);
    return copy.bytes_done == bytes;
}

void pinned_copy_release(void)
{
    for (int gpu = 0; gpu < STARMG_MAX_GPUS; gpu++)
        for (int k = 0; k < MOST_THREADS && streams[gpu][k]; k++) {
            cudaSetDevice(gpu);
            cudaStreamDestroy(streams[gpu][k]);
            streams[gpu][k] = NULL;
        }
    if (buffers)
        cudaFreeHost(buffers);
    buffers = NULL;
}
#else
void pinned_copy_use_cores(hwloc_topology_t topology, hwloc_const_cpuset_t cores)
{
    (void)topology, (void)cores;
}

bool pinned_copy(int gpu, void *to, const void *from, size_t bytes, bool to_gpu)
{
    (void)gpu, (void)to, (void)from, (void)bytes, (void)to_gpu;
    return false;
}

void pinned_copy_release(void)
{
}
#endif
