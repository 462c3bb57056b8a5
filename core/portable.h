/* The macros and helpers that let one source serve both a C compiler and nvcc.
 *
 * Headers in core/ keep to the common subset of C11 and C++. A kernel shares each unit of its work
 * among `lanes` threads: several on a GPU, so that their loads coalesce, and one on a CPU. */
#ifndef CORE_PORTABLE_H
#define CORE_PORTABLE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
/* Callable from the host and from kernels. */
#define SHARED_FN static __host__ __device__ __forceinline__
/* Kernel code, always inlined so that constant arguments specialise it. */
#define SITE_FN static __device__ __forceinline__
/* Kernel code too large to inline at every use. */
#define LARGE_FN static __device__ __noinline__ __attribute__((unused))
#define UNROLL _Pragma("unroll")
#define ALIGNED(bytes) __align__(bytes)
/* For an address that is a multiple of 16: the loads that follow it merge into wide ones. */
#define WIDE(address) __builtin_assume_aligned(address, 16)
enum { WARP = 32 };
#else
#define SHARED_FN static inline
/* Kernels whose speed matters little are not specialised, and compile several times faster. */
#ifdef COMPACT_KERNELS
#define SITE_FN static inline
#define UNROLL
#else
#define SITE_FN static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 12")
#endif
#define LARGE_FN static __attribute__((noinline, unused))
#define ALIGNED(bytes)
#define WIDE(address) (address)
enum { WARP = 1 };
#endif

SHARED_FN int min_int(int a, int b)
{
    return a < b ? a : b;
}

SHARED_FN int max_int(int a, int b)
{
    return a > b ? a : b;
}

SHARED_FN int ceil_div(int a, int b)
{
    return (a + b - 1) / b;
}

/* The number of the lowest bit that is set. */
SITE_FN int lowest_bit(unsigned bits)
{
#ifdef __CUDACC__
    return __ffs((int)bits) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

SITE_FN int nearest_int(float value)
{
#ifdef __CUDACC__
    return __float2int_rn(value);
#else
    return (int)rintf(value);
#endif
}

/* How many lanes share a unit of work that has `width` independent parts. */
SHARED_FN int lanes_for(int width)
{
    return min_int(width, WARP);
}

#ifdef __CUDACC__
/* Issues three loads before the first store. The compiler cannot reorder them so by itself, since
 * the pointers might alias. */
template <typename Word>
SITE_FN void copy_words(void *to, const void *from, size_t bytes, int lane, int lanes)
{
    const size_t count = bytes / sizeof(Word);
    for (size_t first = lane; first < count; first += 3 * lanes) {
        Word words[3] = {};
        UNROLL
        for (int k = 0; k < 3; k++)
            if (first + k * lanes < count)
                words[k] = ((const Word *)from)[first + k * lanes];
        UNROLL
        for (int k = 0; k < 3; k++)
            if (first + k * lanes < count)
                ((Word *)to)[first + k * lanes] = words[k];
    }
}
#endif

/* How many lanes share the copy of one site, so that each has about three words of 16 bytes. */
SHARED_FN int copy_lanes(size_t bytes)
{
    return min_int(WARP, 2 * ceil_div((int)bytes, 96));
}

/* Each of `lanes` lanes calls this and copies a part. The size and both addresses are multiples of
 * 4. */
SITE_FN void copy_bytes(void *to, const void *from, size_t bytes, int lane, int lanes)
{
#ifdef __CUDACC__
    if (((uintptr_t)to | (uintptr_t)from | bytes) % sizeof(uint4) == 0)
        copy_words<uint4>(to, from, bytes, lane, lanes);
    else
        copy_words<uint32_t>(to, from, bytes, lane, lanes);
#else
    (void)lane, (void)lanes;
    memcpy(to, from, bytes);
#endif
}

/* On a CPU, prefetches bytes that will be read soon. The hardware's prefetcher stops at the end of
 * every page. */
SITE_FN void prefetch(const char *from, size_t bytes)
{
#ifdef __CUDACC__
    (void)from, (void)bytes;
#else
    for (size_t offset = 0; offset < bytes; offset += 64)
        __builtin_prefetch(from + offset);
#endif
}

/* The threads that solve a dense problem together, in a workspace of their own: a CUDA thread
 * block, or a single thread on a CPU. */
struct thread_block {
    int lane;
    int lanes;
    void *workspace;
};

SITE_FN void sync_threads(void)
{
#ifdef __CUDACC__
    __syncthreads();
#endif
}

SITE_FN unsigned largest_in_warp(unsigned value)
{
#ifdef __CUDACC__
    return __reduce_max_sync(~0U, value);
#else
    return value;
#endif
}

/* The larger of two absolute values, for finding a fixed-point scale. NaN counts as infinite, so
 * that a part with a NaN is still not finite after it has been rounded. */
SITE_FN double larger_size(double peak, double size)
{
    return size <= peak ? peak : size > peak ? size : (double)INFINITY;
}

/* The largest value among `lanes` lanes, a power of two within a warp. */
SITE_FN double lanes_max(double value, int lanes)
{
#ifdef __CUDACC__
    for (int distance = lanes / 2; distance > 0; distance /= 2)
        value = fmax(value, __shfl_xor_sync(~0u, value, distance));
#else
    (void)lanes;
#endif
    return value;
}

/* The sum over `lanes` lanes, a power of two within a warp. */
#ifdef __CUDACC__
template <typename Real> SITE_FN Real lanes_sum(Real value, int lanes)
{
    for (int distance = lanes / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
}
#endif

#endif
