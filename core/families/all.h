/* Every family of operators, and how a kernel picks the code for one. */
#ifndef CORE_FAMILIES_ALL_H
#define CORE_FAMILIES_ALL_H

#include "core/families/coarse.h"
#include "core/families/staggered.h"
#include "core/families/wilson_inverse.h"

/* Calls function(family, ...) with the family as a constant. A new family must be added here, and
 * to each switch over families. Those have no default, so the compiler points them out. */
#define FOR_FAMILY(value, function, ...)                                                           \
    ((value) == WILSON_FAMILY      ? function(WILSON_FAMILY, __VA_ARGS__)                          \
     : (value) == STAGGERED_FAMILY ? function(STAGGERED_FAMILY, __VA_ARGS__)                       \
     : (value) == COARSE_FAMILY    ? function(COARSE_FAMILY, __VA_ARGS__)                          \
                                   : __builtin_unreachable())

/* A site has this many chiralities. Kernels take the rows of each in groups, and the next two
 * functions give the rows in a group and the number of groups. */
SHARED_FN int site_chiralities(enum family family)
{
    return family == STAGGERED_FAMILY ? 1 : 2;
}

SHARED_FN int chiral_group_rows(enum family family)
{
    switch (family) {
    case WILSON_FAMILY:
        return WILSON_HALF;
    case STAGGERED_FAMILY:
        return STAGGERED_ROWS;
    case COARSE_FAMILY:
        return COARSE_GROUP_ROWS;
    }
    __builtin_unreachable();
}

SHARED_FN int chiral_groups(enum family family, int half_rows)
{
    return family == COARSE_FAMILY ? ceil_div(half_rows, COARSE_GROUP_ROWS) : 1;
}

#endif
