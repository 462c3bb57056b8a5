/* Every family of operators, and how a kernel picks the code for one. */
#ifndef CORE_FAMILIES_ALL_H
#define CORE_FAMILIES_ALL_H

#include "core/families/coarse.h"
#include "core/families/staggered.h"
#include "core/families/wilson_inverse.h"

/* Calls function(family, ...) with the family as a constant. */
#define FOR_FAMILY(value, function, ...)                                                           \
    ((value) == WILSON_FAMILY      ? function(WILSON_FAMILY, __VA_ARGS__)                          \
     : (value) == STAGGERED_FAMILY ? function(STAGGERED_FAMILY, __VA_ARGS__)                       \
                                   : function(COARSE_FAMILY, __VA_ARGS__))

SHARED_FN int panel_count(enum family family)
{
    return family == STAGGERED_FAMILY ? 1 : 2;
}

SHARED_FN int panel_rows(enum family family)
{
    return family == WILSON_FAMILY      ? (int)WILSON_HALF
           : family == STAGGERED_FAMILY ? (int)STAGGERED_ROWS
                                        : (int)COARSE_PANEL;
}

SHARED_FN int panel_groups(enum family family, int half_rows)
{
    return family == COARSE_FAMILY ? ceil_div(half_rows, COARSE_PANEL) : 1;
}

#endif
