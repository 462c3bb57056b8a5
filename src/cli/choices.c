#include "src/cli/choices.h"

#include "src/cli/options.h"

const char *operator_name(int value)
{
    return value == OPERATOR_ALL ? "all" : starmg_name(STARMG_OPERATOR_TYPE_NAMES, value);
}

const char *precision_name(int value)
{
    return starmg_name(STARMG_PRECISION_NAMES, value);
}

const char *graph_name(int value)
{
    return starmg_name(STARMG_GRAPH_NAMES, value);
}

const char *coarsening_name(int value)
{
    return starmg_name(STARMG_COARSENING_NAMES, value);
}

const char *method_name(int value)
{
    return starmg_name(STARMG_METHOD_NAMES, value);
}

const char *smoother_name(int value)
{
    return starmg_name(STARMG_SMOOTHER_NAMES, value);
}

const char *criterion_name(int value)
{
    return starmg_name(STARMG_CRITERION_NAMES, value);
}

const char *site_name(int value)
{
    static const char *const names[] = {"both", "even", "odd", NULL};
    return names[value];
}

const char *boundary_name(int value)
{
    static const char *const names[] = {"antiperiodic", "periodic", "open", "sf", "open-sf", NULL};
    return names[value];
}

const char *parity_name(int value)
{
    static const char *const names[] = {"even", "odd", NULL};
    return names[value];
}
