/* Counter-based random numbers: Philox 4x32-10 (Salmon et al., SC11).
 *
 * A stream is named by the seed, a global site and a purpose, so no value depends on which tile,
 * rank or worker draws it. */
#ifndef CORE_RANDOM_H
#define CORE_RANDOM_H

#include "core/portable.h"

struct stream {
    uint64_t seed;
    uint64_t site;
    uint32_t purpose;
    uint32_t position;
};

struct uniform_pair {
    double a, b;
};

/* 52 of these bits as a number strictly between 0 and 1. */
SITE_FN double unit_interval(uint32_t high, uint32_t low)
{
    return ((double)(int64_t)(((uint64_t)high << 32 | low) >> 12) + 0.5) * 0x1p-52;
}

SITE_FN struct uniform_pair stream_draw(struct stream *stream)
{
    uint32_t word[4] = {(uint32_t)stream->site, (uint32_t)(stream->site >> 32), stream->purpose,
                        stream->position++};
    uint32_t key[2] = {(uint32_t)stream->seed, (uint32_t)(stream->seed >> 32)};
    UNROLL
    for (int round = 0; round < 10; round++) {
        const uint64_t first = UINT64_C(0xD2511F53) * word[0];
        const uint64_t second = UINT64_C(0xCD9E8D57) * word[2];
        word[0] = (uint32_t)(second >> 32) ^ word[1] ^ key[0];
        word[1] = (uint32_t)second;
        word[2] = (uint32_t)(first >> 32) ^ word[3] ^ key[1];
        word[3] = (uint32_t)first;
        key[0] += 0x9E3779B9U;
        key[1] += 0xBB67AE85U;
    }
    struct uniform_pair pair = {unit_interval(word[0], word[1]), unit_interval(word[2], word[3])};
    return pair;
}

#endif
