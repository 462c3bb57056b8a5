#include "runtime/calibration.h"

#include "config.h"
#include "runtime/gpu.h"

#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *setting(const char *variable, const char *otherwise)
{
    const char *value = getenv(variable);
    return value && *value ? value : otherwise;
}

/* Makes base/below the directory, with the folder that StarPU writes into. */
static bool settle_in(struct calibration *calibration, const char *base, const char *below)
{
    char bus[PATH_MAX + sizeof "/bus/"];
    snprintf(calibration->directory, PATH_MAX, "%s%s", base, below);
    snprintf(bus, sizeof bus, "%s/bus/", calibration->directory);
    for (char *slash = strchr(bus + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(bus, S_IRWXU);
        *slash = '/';
    }
    return access(bus, W_OK | X_OK) == 0 && access(calibration->directory, W_OK) == 0;
}

static bool settle_among_temporaries(struct calibration *calibration)
{
    char own[PATH_MAX];
    struct stat status;
    snprintf(own, sizeof own, "%s/starmg-%u", setting("TMPDIR", "/tmp"), (unsigned)geteuid());
    mkdir(own, S_IRWXU);
    return lstat(own, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           settle_in(calibration, own, "");
}

static bool settle(struct calibration *calibration, const struct log *log)
{
    const char *named = setting("STARPU_PERF_MODEL_DIR", NULL);
    if (named)
        return settle_in(calibration, named, "");
    const char *home = setting("XDG_CACHE_HOME", setting("STARPU_HOME", setting("HOME", NULL)));
    if (home && settle_in(calibration, home, "/.starpu/sampling"))
        return true;
    if (!settle_among_temporaries(calibration))
        return false;
    log_line(log, STARMG_LOG_WARNING,
             "the home directory cannot be written, so StarPU keeps its measurements in %s",
             calibration->directory);
    return true;
}

static FILE *open_for_node(const char *directory, const char *suffix, const char *mode)
{
    char host[HOST_NAME_MAX + 1] = "", path[PATH_MAX + 2 * HOST_NAME_MAX];
    gethostname(host, HOST_NAME_MAX);
    host[strcspn(host, ".")] = '\0';
    snprintf(path, sizeof path, "%s/bus/%s.%s", directory, setting("STARPU_HOSTNAME", host),
             suffix);
    return fopen(path, mode);
}

/* The file counts cores, NUMA nodes and GPUs, on a line each. -1 if there is none. */
static int gpus_measured(const char *directory)
{
    char line[256];
    FILE *file = open_for_node(directory, "config", "r");
    if (!file)
        return -1;
    int counts = 0;
    while (counts < 3 && fgets(line, sizeof line, file))
        counts += line[0] != '#';
    fclose(file);
    return counts == 3 ? (int)strtol(line, NULL, 10) : -1;
}

static bool would_reset_a_used_gpu(void)
{
    bool in_use = false;
    for (int gpu = 0; gpu < gpu_count(); gpu++)
        in_use |= gpu_is_in_use(gpu);
    return STARPU_RESETS_GPUS && in_use;
}

bool calibration_prepare(struct calibration *calibration, const struct log *log,
                         struct error *error)
{
    if (!settle(calibration, log))
        return error_set(error, STARMG_ERROR_RUNTIME,
                         "StarPU cannot write to %s; set STARPU_PERF_MODEL_DIR to a writable "
                         "directory",
                         calibration->directory);
    calibration->is_due = gpus_measured(calibration->directory) != gpu_count() ||
                          starpu_getenv_number("STARPU_BUS_CALIBRATE") > 0;
    return !calibration->is_due || !would_reset_a_used_gpu() ||
           error_set(error, STARMG_ERROR_RUNTIME,
                     "this StarPU resets every GPU when it first measures a node, and the program "
                     "already uses one; create the context before any CUDA call, or run `starmg "
                     "info` on the node first");
}

FILE *calibration_lock(const struct calibration *calibration)
{
    FILE *lock = open_for_node(calibration->directory, "lock", "a+e");
    if (lock)
        flock(fileno(lock), calibration->is_due ? LOCK_EX : LOCK_SH);
    return lock;
}
