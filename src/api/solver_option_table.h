/* The members of starmg_solver_options from `block` on, as a table. Their defaults, their checks,
 * their comparison between ranks and their place in a saved setup all follow from it, so a new
 * option takes a member and a row. */
#ifndef API_SOLVER_OPTION_TABLE_H
#define API_SOLVER_OPTION_TABLE_H

#include "starmg.h"

#include <stdbool.h>

enum option_type {
    INT_OPTION,     /* from `least` to `most` */
    REAL_OPTION,    /* finite, from `least` up to but not including `most` */
    FLAG_OPTION,    /* an int */
    SEED_OPTION,    /* a uint64_t */
    EXTENTS_OPTION, /* four ints */
    CHOICE_OPTION   /* an enumeration, whose constants `choice` names */
};

enum option_scope {
    ONCE,
    EACH_LEVEL, /* an array */
    EACH_STEP   /* an array whose entry for the last level has no effect */
};

enum default_set { USUAL_DEFAULTS, KAHLER_DIRAC_DEFAULTS, LIGHT_TWIST_DEFAULTS, DEFAULT_SETS };
enum level_role { FIRST_LEVEL, MIDDLE_LEVEL, LAST_LEVEL, LEVEL_ROLES };

struct solver_option {
    const char *name;    /* of the member, in messages, and as a key of the manifest */
    size_t offset, size; /* of its first entry */
    enum option_type type;
    enum option_scope scope;
    double least, most;
    double defaults[DEFAULT_SETS][LEVEL_ROLES]; /* what zero stands for */
    const char *(*choice)(int number);          /* NULL past the last */
    bool may_be_absent;                         /* from a manifest, which then means zero */
};

/* It ends with a row that has no name. */
extern const struct solver_option solver_option_table[];

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name
#define FOR_SOLVER_OPTIONS(row)                                                                    \
    for (const struct solver_option *row = solver_option_table; (row)->name; (row)++)
// NOLINTEND(bugprone-macro-parentheses)

/* The option's entry for a level. One that is given ONCE ignores the level. */
static inline void *option_entry(const struct solver_option *row,
                                 const starmg_solver_options *options, int level)
{
    return (char *)options + row->offset + (row->scope == ONCE ? 0 : level * row->size);
}

/* The entry as numbers, which are equal if two entries mean the same. Returns how many. */
enum { MAX_OPTION_NUMBERS = 4 };
int option_numbers(const struct solver_option *row, const starmg_solver_options *options, int level,
                   double numbers[MAX_OPTION_NUMBERS]);

#endif
