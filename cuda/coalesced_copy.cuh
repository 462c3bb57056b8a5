/* Coalesced copies of whole records between global memory and a warp's lanes, by way of shared
 * memory.
 *
 * If each thread read its own site's record, every load would touch 32 cache lines. Here the warp
 * copies all its lanes' records in runs of 16-byte words instead. */
#ifndef CUDA_COALESCED_COPY_CUH
#define CUDA_COALESCED_COPY_CUH

#include "core/portable.h"

/* The words that a record takes in shared memory. The number is odd, so that lanes that read the
 * same word of their records have no bank conflicts. */
static constexpr __host__ __device__ int padded_words(size_t bytes)
{
    return (int)((bytes + 15) / 16) | 1;
}

/* Calls copy(place in `area`, address) for the lane's share of the words. A record may be NULL. If
 * `sizes_differ`, which is a constant, a lane that sets `is_half` has only half of the bytes. */
template <class Copy>
SITE_FN void for_record_words(uint4 *area, const void *record, size_t bytes, Copy copy,
                              bool sizes_differ = false, bool is_half = false)
{
    const unsigned words = (unsigned)(bytes + 15) / 16, lane = threadIdx.x % WARP;
    const unsigned halves = sizes_differ ? __ballot_sync(~0u, is_half) : 0;
    UNROLL
    for (unsigned k = 0; k < words; k++) {
        const unsigned owner = (k * WARP + lane) / words, word = (k * WARP + lane) % words;
        uint4 *theirs = (uint4 *)__shfl_sync(~0u, (uintptr_t)record, owner);
        if (theirs && !(halves >> owner & 1 && 2 * word >= words))
            copy(area + owner * padded_words(bytes) + word, theirs + word);
    }
}

SITE_FN void *shared_record(uint4 *area, size_t bytes)
{
    return WIDE((char *)(area + threadIdx.x % WARP * padded_words(bytes)));
}

/* Whether other sites may still read a record. If not, it is the first to leave the L2 cache. */
enum use { SHARED_USE, LAST_USE };

/* It is volatile, or else the compiler would make it anew for each copy. */
SITE_FN uint64_t evict_first_policy(void)
{
    uint64_t policy;
    asm volatile("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
    return policy;
}

/* Starts to fetch aligned records of a constant size, and returns where the lane's own will be. */
SITE_FN const void *copy_to_shared(uint4 *area, const void *record, size_t bytes, enum use use,
                                   bool sizes_differ = false, bool is_half = false)
{
    const uint64_t policy = use == LAST_USE ? evict_first_policy() : 0;
    const auto start_copy = [=](uint4 *to, const uint4 *from) {
        const unsigned address = (unsigned)__cvta_generic_to_shared(to);
        if (use == LAST_USE)
            asm volatile(
                "cp.async.ca.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(address),
                "l"(from), "l"(policy)
                : "memory");
        else
            asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from)
                         : "memory");
    };
    __syncwarp();
    for_record_words(area, record, bytes, start_copy, sizes_differ, is_half);
    return shared_record(area, bytes);
}

SITE_FN void await_copies(void)
{
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncwarp();
}

/* For two batches of copies that are under way at once: ends one, and waits for the one before. */
SITE_FN void end_batch_of_copies(void)
{
    asm volatile("cp.async.commit_group;" ::: "memory");
}

SITE_FN void await_all_batches_but_the_last(void)
{
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncwarp();
}

/* Writes out what the lanes have put at shared_record. */
SITE_FN void copy_from_shared(uint4 *area, void *record, size_t bytes)
{
    __syncwarp();
    for_record_words(area, record, bytes, [](const uint4 *from, uint4 *to) { __stwb(to, *from); });
}

#endif
