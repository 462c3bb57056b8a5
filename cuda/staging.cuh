/* Whole records between global memory and a warp's lanes, by way of shared memory.
 *
 * A thread that read its own site's record would touch a cache line of its own with every load.
 * Here the warp copies all its lanes' records in runs of 16-byte words instead. */
#ifndef CUDA_STAGING_CUH
#define CUDA_STAGING_CUH

#include "core/portable.h"

/* An odd number of words, so that lanes that read the same word of their records meet in no bank.
 */
static constexpr __host__ __device__ int staged_words(size_t bytes)
{
    return (int)((bytes + 15) / 16) | 1;
}

/* Calls copy(place in `area`, address) for the lane's share of the words. A record may be NULL. */
template <class Copy>
SITE_FN void for_staged_words(uint4 *area, const void *record, size_t bytes, Copy copy)
{
    const unsigned words = (unsigned)(bytes + 15) / 16, lane = threadIdx.x % WARP;
    UNROLL
    for (unsigned k = 0; k < words; k++) {
        const unsigned owner = (k * WARP + lane) / words, word = (k * WARP + lane) % words;
        uint4 *theirs = (uint4 *)__shfl_sync(~0u, (uintptr_t)record, owner);
        if (theirs)
            copy(area + owner * staged_words(bytes) + word, theirs + word);
    }
}

SITE_FN void *staged_record(uint4 *area, size_t bytes)
{
    return WIDE((char *)(area + threadIdx.x % WARP * staged_words(bytes)));
}

/* Starts to fetch aligned records of a constant size, and returns where the lane's own will be. */
SITE_FN const void *stage_in(uint4 *area, const void *record, size_t bytes)
{
    __syncwarp();
    for_staged_words(area, record, bytes, [](uint4 *to, const uint4 *from) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(
                         (unsigned)__cvta_generic_to_shared(to)),
                     "l"(from)
                     : "memory");
    });
    return staged_record(area, bytes);
}

SITE_FN void await_staged(void)
{
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncwarp();
}

/* Writes out what the lanes have put at staged_record. */
SITE_FN void stage_out(uint4 *area, void *record, size_t bytes)
{
    __syncwarp();
    for_staged_words(area, record, bytes, [](const uint4 *from, uint4 *to) { __stwb(to, *from); });
}

#endif
