/* Scanning of header text. It lies among binary data, so it has a length and no terminator, and it
 * must read the same under any locale that the host program has set. */
#ifndef IO_TEXT_H
#define IO_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text {
    const char *start;
    size_t length;
};

/* The arguments of a "%.*s" that shows enough of a text to recognise it. */
#define TEXT_EXCERPT(text) (int)((text).length < 40 ? (text).length : 40), (text).start

/* Without the white space and NULs at either end. */
struct text text_trim(struct text text);

/* Without a leading UTF-8 byte-order mark. */
struct text text_unmarked(struct text text);

bool text_starts_with(struct text text, const char *prefix);

/* These two ignore letter case. */
bool text_equal(struct text a, struct text b);
bool text_is(struct text text, const char *word);

/* The rest advance `text` past what they match, and leave it alone when they return false. */

/* Takes `word`, in any letter case and after any white space. */
bool text_take(struct text *text, const char *word);

/* Takes everything up to the first `mark`, and the mark. `before` may be NULL. */
bool text_take_until(struct text *text, const char *mark, struct text *before);

/* Takes a decimal integer after any white space. One too large for 64 bits saturates. */
bool text_take_integer(struct text *text, int64_t *value);

/* Takes a decimal real after any white space. `last_place` is the worth of its final digit. */
bool text_take_real(struct text *text, double *value, double *last_place);

/* Whether the whole text, white space aside, is one number. Hexadecimal may start with 0x. */
bool text_to_integer(struct text text, int64_t *value);
bool text_to_hexadecimal(struct text text, uint32_t *value);

#endif
