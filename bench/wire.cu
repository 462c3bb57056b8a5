/* Imitates a network for one GPU that exchanges with itself. Preloaded, it holds up NCCL's stream
 * after each exchange and each sum for as long as bench/project assumes that the wire takes, on
 * WIRE_GPUS GPUs. So a run shows how much of that time the overlap hides.
 *
 *     nvcc -shared -Xcompiler -fPIC -cudart shared bench/wire.cu -o wire.so */
#include <dlfcn.h>
#include <math.h>
#include <nccl.h>
#include <stdlib.h>

#define NEXT(name) ((decltype(&name))dlsym(RTLD_NEXT, #name))

static const double gpus = getenv("WIRE_GPUS") ? atof(getenv("WIRE_GPUS")) : 1024;
static const double latency_ns = 1e4, ns_per_byte = gpus <= 8 ? 1.0 / 300 : 5.0 / 8 / 25;

/* Of the group that is open. StarMG sends its faces as bytes. */
static thread_local size_t bytes_sent;
static thread_local cudaStream_t group_stream;

static __device__ long long now_ns()
{
    long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

static __global__ void wait_for(long long ns)
{
    for (const long long start = now_ns(); now_ns() - start < ns;)
        continue;
}

ncclResult_t ncclSend(const void *data, size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    static const auto send = NEXT(ncclSend);
    bytes_sent += count;
    group_stream = stream;
    return send(data, count, type, peer, comm, stream);
}

ncclResult_t ncclGroupEnd(void)
{
    static const auto end = NEXT(ncclGroupEnd);
    const ncclResult_t result = end();
    if (bytes_sent > 0)
        wait_for<<<1, 1, 0, group_stream>>>(llround(latency_ns + ns_per_byte * bytes_sent));
    bytes_sent = 0;
    return result;
}

ncclResult_t ncclAllReduce(const void *in, void *out, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream)
{
    static const auto all_reduce = NEXT(ncclAllReduce);
    const ncclResult_t result = all_reduce(in, out, count, type, op, comm, stream);
    wait_for<<<1, 1, 0, stream>>>(llround(latency_ns * log2(gpus)));
    return result;
}
