/* How block operations read Wilson spinors in 16 bits: in words of four entries. */
#ifndef CUDA_HALF_WORDS_CUH
#define CUDA_HALF_WORDS_CUH

#include "core/entry_group.h"
#include "core/vector_args.h"

enum { WORD_ENTRIES = 4 };

SHARED_FN bool has_half_words(const struct block_side *side, int entries)
{
    return side->precision == HALF && entries % WILSON_ENTRIES == 0;
}

/* The words of entries are followed by one that starts with the scale. */
SITE_FN const uint4 *half_words_of(const void *tile, int site, int words)
{
    return (const uint4 *)tile + (ptrdiff_t)site * (words + 1);
}

SITE_FN float scale_after(const uint4 *first, int words)
{
    return *(const float *)(first + words);
}

SITE_FN dcomplex word_entry(uint4 word, int k, float scale)
{
    const int pair = (int)(k == 0 ? word.x : k == 1 ? word.y : k == 2 ? word.z : word.w);
    return value_of(reinterpret_cast<const short2 &>(pair), scale);
}

#endif
