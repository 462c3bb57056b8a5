#include "runtime/settings.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* StarPU aborts if it cannot keep its measurements of the machine. */
static bool check_model_directory(struct error *error)
{
    static const char *const variables[] = {"STARPU_PERF_MODEL_DIR", "XDG_CACHE_HOME",
                                            "STARPU_HOME", "HOME"};
    const char *directory = NULL;
    for (size_t i = 0; i < sizeof variables / sizeof *variables && !directory; i++)
        directory = getenv(variables[i]);
    if (!directory)
        return true;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", directory);
    char *existing = path;
    while (access(existing, F_OK) != 0 && errno == ENOENT)
        existing = dirname(existing);
    return access(existing, W_OK | X_OK) == 0 ||
           error_set(error, STARMG_ERROR_RUNTIME,
                     "StarPU cannot write to %s; set STARPU_PERF_MODEL_DIR to a writable directory",
                     directory);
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
           check_scheduler(getenv("STARPU_SCHED"), error) && check_model_directory(error);
}
