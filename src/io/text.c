/* Scanning of header text: see text.h. */
#include "src/io/text.h"

#include <math.h>
#include <string.h>

static bool is_blank(char c)
{
    return c == ' ' || c == '\0' || (c >= '\t' && c <= '\r');
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static struct text after(struct text text, size_t count)
{
    return (struct text){text.start + count, text.length - count};
}

static struct text after_blanks(struct text text)
{
    while (text.length > 0 && is_blank(text.start[0]))
        text = after(text, 1);
    return text;
}

struct text text_trim(struct text text)
{
    text = after_blanks(text);
    while (text.length > 0 && is_blank(text.start[text.length - 1]))
        text.length--;
    return text;
}

struct text text_unmarked(struct text text)
{
    return text_starts_with(text, "\xef\xbb\xbf") ? after(text, 3) : text;
}

bool text_starts_with(struct text text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text.length >= length && memcmp(text.start, prefix, length) == 0;
}

bool text_equal(struct text a, struct text b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (lower_case(a.start[i]) != lower_case(b.start[i]))
            return false;
    return true;
}

bool text_is(struct text text, const char *word)
{
    return text_equal(text, (struct text){word, strlen(word)});
}

bool text_take(struct text *text, const char *word)
{
    struct text rest = after_blanks(*text);
    size_t length = strlen(word);
    if (rest.length < length || !text_is((struct text){rest.start, length}, word))
        return false;
    *text = after(rest, length);
    return true;
}

bool text_take_until(struct text *text, const char *mark, struct text *before)
{
    for (size_t i = 0; i < text->length; i++) {
        if (!text_starts_with(after(*text, i), mark))
            continue;
        if (before)
            *before = (struct text){text->start, i};
        *text = after(*text, i + strlen(mark));
        return true;
    }
    return false;
}

static bool take_digit(struct text *text, int base, int *digit)
{
    static const char digits[] = "0123456789abcdef";
    const char *found = text->length ? memchr(digits, lower_case(text->start[0]), base) : NULL;
    if (!found)
        return false;
    *digit = (int)(found - digits);
    *text = after(*text, 1);
    return true;
}

static bool take_digits(struct text *text, int base, int64_t *value)
{
    size_t length = text->length;
    int digit;
    *value = 0;
    while (take_digit(text, base, &digit))
        *value = *value > (INT64_MAX - digit) / base ? INT64_MAX : *value * base + digit;
    return text->length < length;
}

static int take_sign(struct text *text)
{
    *text = after_blanks(*text);
    if (text_take(text, "-"))
        return -1;
    text_take(text, "+");
    return 1;
}

bool text_take_integer(struct text *text, int64_t *value)
{
    struct text rest = *text;
    int sign = take_sign(&rest);
    if (!take_digits(&rest, 10, value))
        return false;
    *value *= sign;
    *text = rest;
    return true;
}

/* Fortran writes the exponent of a double with a D. */
static int64_t take_exponent(struct text *text)
{
    struct text rest = *text;
    int64_t exponent;
    if (!(text_take(&rest, "e") || text_take(&rest, "d")) || !text_take_integer(&rest, &exponent))
        return 0;
    *text = rest;
    return exponent;
}

bool text_take_real(struct text *text, double *value, double *last_place)
{
    struct text rest = *text;
    int sign = take_sign(&rest), digit, count = 0;
    double magnitude = 0, place = 1;
    for (; take_digit(&rest, 10, &digit); count++)
        magnitude = 10 * magnitude + digit;
    if (text_take(&rest, "."))
        for (; take_digit(&rest, 10, &digit); count++) {
            place /= 10;
            magnitude += place * digit;
        }
    if (count == 0)
        return false;
    double scale = pow(10, (double)take_exponent(&rest));
    *value = sign * magnitude * scale;
    *last_place = place * scale;
    *text = rest;
    return true;
}

bool text_to_integer(struct text text, int64_t *value)
{
    return text_take_integer(&text, value) && after_blanks(text).length == 0;
}

bool text_to_hexadecimal(struct text text, uint32_t *value)
{
    int64_t wide;
    text = text_trim(text);
    text_take(&text, "0x");
    if (!take_digits(&text, 16, &wide) || text.length > 0 || wide > UINT32_MAX)
        return false;
    *value = (uint32_t)wide;
    return true;
}
