/* The names of constants, as the command and saved files spell them. */
#ifndef STARMG_NAMES_H
#define STARMG_NAMES_H

#include "starmg/common.h"

STARMG_BEGIN_DECLS

typedef enum {
    STARMG_PRECISION_NAMES = 0, /* of starmg_precision */
    STARMG_OPERATOR_TYPE_NAMES,
    STARMG_COARSENING_NAMES,
    STARMG_GRAPH_NAMES,
    STARMG_METHOD_NAMES,
    STARMG_SMOOTHER_NAMES,
    STARMG_CRITERION_NAMES
} starmg_names;

/* Local. The name of a constant of that enumeration, such as "twisted-clover". Constants count from
 * zero without a gap, and any other value gives NULL, so a loop can list them. */
const char *starmg_name(starmg_names names, int value);

STARMG_END_DECLS

#endif
