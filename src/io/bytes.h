/* Integers and reals as files store them: unaligned, and in either byte order. */
#ifndef IO_BYTES_H
#define IO_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum byte_order { BYTES_LITTLE, BYTES_BIG };

#define BYTES_NATIVE (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? BYTES_BIG : BYTES_LITTLE)

/* An IEEE real of 4 or 8 bytes. */
struct encoding {
    size_t width;
    enum byte_order order;
};

static inline uint32_t bytes_u32(const char *bytes, enum byte_order order)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return order == BYTES_NATIVE ? word : __builtin_bswap32(word);
}

static inline uint64_t bytes_u64(const char *bytes, enum byte_order order)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return order == BYTES_NATIVE ? word : __builtin_bswap64(word);
}

static inline double bytes_real(const char *bytes, struct encoding encoding)
{
    if (encoding.width == sizeof(float)) {
        union {
            uint32_t word;
            float value;
        } narrow = {.word = bytes_u32(bytes, encoding.order)};
        return narrow.value;
    }
    union {
        uint64_t word;
        double value;
    } wide = {.word = bytes_u64(bytes, encoding.order)};
    return wide.value;
}

#endif
