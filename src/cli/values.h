/* Strict readers of command-line values, and their inverses. A reader takes the whole text or
 * returns false: no blanks, trailing characters, overflow, infinity or NaN. */
#ifndef SRC_CLI_VALUES_H
#define SRC_CLI_VALUES_H

#include "src/cli/choices.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool read_real(const char *text, double *value);
bool read_unsigned(const char *text, uint64_t *value);
bool read_int(const char *text, int least, int most, int *value);

/* A positive number and then K, M, G or T, with B or iB or neither. All are powers of 1024. */
bool read_bytes(const char *text, uint64_t *bytes);

/* Four extents, joined by x or by commas. */
bool read_extents(const char *text, int extents[4]);

/* Four coordinates, joined by commas. */
bool read_site(const char *text, int site[4]);

/* From one to `room` values, joined by commas. The last returns how many, or zero. */
bool read_extents_list(const char *text, int room, int (*extents)[4]);
bool read_int_list(const char *text, int room, int least, int most, int *values);
int read_real_list(const char *text, int room, double *values);

/* The index of `text` among `names`, which end with NULL. */
bool read_choice(const char *text, choice_name *name, int *index);

/* Whether the first `length` characters of `text` are `name`, in any case and with _ for -. */
bool matches_name(const char *text, size_t length, const char *name);
bool is_name(const char *text, const char *name);

/* Returned by value, so that `extents_text(dims).text` can be an argument of printf. */
struct short_text {
    char text[160];
};

struct short_text extents_text(const int extents[4]);

/* Appends an item to "a, b or c". */
void append_alternative(struct short_text *list, const char *item, bool last);
struct short_text choices_text(choice_name *name);

#endif
