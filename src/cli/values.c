/* Numbers, extents and names, from and to text. */
#include "src/cli/values.h"

#include "starmg.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Scanners read a value from the front of *text and step past it. */

static bool scan_real(const char **text, double *value)
{
    if (isspace((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *value = strtod(*text, &end);
    const bool found = end != *text;
    *text = end;
    return found && errno == 0 && isfinite(*value);
}

static bool scan_unsigned(const char **text, uint64_t *value)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *value = strtoumax(*text, &end, 10);
    *text = end;
    return errno == 0;
}

static bool scan_int(const char **text, int least, int most, int *value)
{
    uint64_t wide;
    if (!scan_unsigned(text, &wide) || wide < (uint64_t)least || wide > (uint64_t)most)
        return false;
    *value = (int)wide;
    return true;
}

static bool scan_separator(const char **text, const char *separators)
{
    return **text && strchr(separators, *(*text)++);
}

bool read_real(const char *text, double *value)
{
    return scan_real(&text, value) && !*text;
}

bool read_unsigned(const char *text, uint64_t *value)
{
    return scan_unsigned(&text, value) && !*text;
}

bool read_int(const char *text, int least, int most, int *value)
{
    return scan_int(&text, least, most, value) && !*text;
}

static bool scan_four(const char **text, const char *separators, int least, int values[4])
{
    for (int mu = 0; mu < 4; mu++)
        if ((mu > 0 && !scan_separator(text, separators)) ||
            !scan_int(text, least, STARMG_MAX_EXTENT, &values[mu]))
            return false;
    return true;
}

static bool scan_extents(const char **text, int extents[4])
{
    return scan_four(text, "xX,", 1, extents);
}

bool read_site(const char *text, int site[4])
{
    return scan_four(&text, ",", 0, site) && !*text;
}

bool read_bytes(const char *text, uint64_t *bytes)
{
    static const char units[] = "KMGT";
    char *end;
    const double count = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (!isdigit((unsigned char)*text) || !unit ||
        (end[1] && !is_name(end + 1, "b") && !is_name(end + 1, "ib")))
        return false;
    const double value = ldexp(count, 10 * (int)(unit - units + 1));
    *bytes = value < (double)UINT64_MAX ? (uint64_t)value : 0;
    return *bytes > 0;
}

bool read_extents(const char *text, int extents[4])
{
    return scan_extents(&text, extents) && !*text;
}

bool read_extents_list(const char *text, int room, int (*extents)[4])
{
    for (int k = 0; k < room && scan_extents(&text, extents[k]); k++)
        if (*text++ != ',')
            return !text[-1];
    return false;
}

bool read_int_list(const char *text, int room, int least, int most, int *values)
{
    for (int k = 0; k < room && scan_int(&text, least, most, &values[k]); k++)
        if (*text++ != ',')
            return !text[-1];
    return false;
}

int read_real_list(const char *text, int room, double *values)
{
    for (int k = 0; k < room && scan_real(&text, &values[k]); k++)
        if (*text++ != ',')
            return text[-1] ? 0 : k + 1;
    return 0;
}

bool matches_name(const char *text, size_t length, const char *name)
{
    if (length != strlen(name))
        return false;
    for (size_t i = 0; i < length; i++)
        if ((text[i] == '_' ? '-' : tolower((unsigned char)text[i])) !=
            tolower((unsigned char)name[i]))
            return false;
    return true;
}

bool is_name(const char *text, const char *name)
{
    return matches_name(text, strlen(text), name);
}

bool read_choice(const char *text, choice_name *name, int *index)
{
    for (int i = 0; name(i); i++)
        if (is_name(text, name(i))) {
            *index = i;
            return true;
        }
    return false;
}

struct short_text extents_text(const int extents[4])
{
    struct short_text result;
    snprintf(result.text, sizeof result.text, "%dx%dx%dx%d", extents[0], extents[1], extents[2],
             extents[3]);
    return result;
}

void append_alternative(struct short_text *list, const char *item, bool last)
{
    const size_t used = strlen(list->text);
    const char *joint = used == 0 ? "" : last ? " or " : ", ";
    snprintf(list->text + used, sizeof list->text - used, "%s%s", joint, item);
}

struct short_text choices_text(choice_name *name)
{
    struct short_text list = {""};
    for (int i = 0; name(i); i++)
        append_alternative(&list, name(i), !name(i + 1));
    return list;
}
