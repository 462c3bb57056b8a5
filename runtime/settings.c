#include "runtime/settings.h"

#include <limits.h>
#include <starpu.h>
#include <stdlib.h>
#include <string.h>

static bool check_scheduler(const char *name, struct error *error)
{
    if (!name || strcmp(name, "help") == 0)
        return true;
    for (struct starpu_sched_policy **p = starpu_sched_get_predefined_policies(); *p; p++)
        if (strcmp((*p)->policy_name, name) == 0)
            return true;
    return getenv("STARPU_SCHED_LIB") ||
           error_set(error, STARMG_ERROR_RUNTIME,
                     "STARPU_SCHED=%s names no scheduler; STARPU_SCHED=help lists them", name);
}

static bool check_count(const char *variable, int most, struct error *error)
{
    const char *text = getenv(variable);
    if (!text)
        return true;
    char *end;
    const long count = strtol(text, &end, 10);
    return (*text && !*end && count >= 0 && count <= most) ||
           error_set(error, STARMG_ERROR_RUNTIME, "%s=%s must be a whole number from 0 to %d",
                     variable, text, most);
}

bool settings_check(struct error *error)
{
    return check_count("STARPU_NCPU", STARPU_MAXCPUS, error) &&
           check_count("STARPU_NCUDA", STARPU_NMAXWORKERS, error) &&
           check_count("STARPU_LIMIT_CUDA_MEM", INT_MAX, error) &&
           check_scheduler(getenv("STARPU_SCHED"), error);
}
