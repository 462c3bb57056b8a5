/* The links of a warp's sites, on their way to shared memory. */
#ifndef CUDA_FETCHED_LINKS_CUH
#define CUDA_FETCHED_LINKS_CUH

#include "core/families/cursor.h"
#include "cuda/coalesced_copy.cuh"

/* The room for one link of each lane. */
enum { LINK_WORDS = WARP * padded_words(LINK_ENTRIES * sizeof(cplx)) };

/* Starts to copy the aligned words that hold the link of a hop, and returns where the link will be.
 * A lane whose site is not `wanted` only helps to copy. */
SITE_FN const void *fetch_link(uint4 *area, bool wanted, const struct dirac_tile *op,
                               const struct site_cursor *s, int hop, int steps, enum use use)
{
    const size_t bytes = stored_bytes(LINK_ENTRIES), offset = hop % AXES * bytes,
                 skipped = offset % 16;
    const char *link =
        (const char *)link_record(op, s, hop, min_int(steps, 0), AXES * bytes) + offset;
    return (const char *)WIDE(
               copy_to_shared(area, wanted ? link - skipped : NULL, skipped + bytes, use)) +
           skipped;
}

#endif
