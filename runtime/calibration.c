#include "runtime/calibration.h"

#include "config.h"
#include "runtime/gpu.h"
#include "runtime/measurements.h"

#include <errno.h>
#include <hwloc.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FOLDER_NAME_BYTES = 96 };

static const char *setting(const char *variable, const char *otherwise)
{
    const char *value = getenv(variable);
    return value && *value ? value : otherwise;
}

/* Counts as StarPU will, and names a folder for this part of a node, such as "/numa0x3-gpus4". */
static bool survey(struct hardware *hardware, char folder[FOLDER_NAME_BYTES])
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return false;
    const char *description = setting("STARPU_HWLOC_INPUT", NULL);
    if (description)
        hwloc_topology_set_xml(topology, description);
    const bool loaded = hwloc_topology_load(topology) == 0;
    if (loaded) {
        const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE),
                  numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
        *hardware = (struct hardware){.cores = (int)hwloc_get_nbobjs_by_depth(topology, depth),
                                      .numa_nodes = STARPU_MIN(numa_nodes, STARPU_MAXNUMANODES),
                                      .gpus = STARPU_MIN(gpu_count(), STARPU_MAXCUDADEVS)};
#ifdef STARPU_BUS_IGNORES_CPU_COUNT
        hardware->cores = ANY_CORES;
#endif
        char mask[40], cores[24] = "";
        hwloc_bitmap_taskset_snprintf(mask, sizeof mask,
                                      hwloc_topology_get_topology_nodeset(topology));
        if (hardware->cores != ANY_CORES)
            snprintf(cores, sizeof cores, "-cores%d", hardware->cores);
        snprintf(folder, FOLDER_NAME_BYTES, "/numa%s-gpus%d%s", mask, hardware->gpus, cores);
    }
    hwloc_topology_destroy(topology);
    return loaded;
}

/* ---- Choosing the directory ---- */

static bool is_due(const struct calibration *calibration)
{
    return starpu_getenv_number("STARPU_BUS_CALIBRATE") > 0 ||
           !measurements_match(calibration->directory, calibration->hardware);
}

/* Takes the directory whose path has these three parts, if StarPU can start with it. */
static bool settle_in(struct calibration *calibration, const char *base, const char *below,
                      const char *folder)
{
    snprintf(calibration->directory, PATH_MAX, "%s%s%s", base, below, folder);
    if (!measurements_make_directory(calibration->directory))
        return false;
    calibration->is_due = is_due(calibration);
    /* StarPU saves history-based models there when it stops, and aborts if it cannot. */
    const bool saves_models = *setting("STARMG_HISTORY_MODELS", "0") == '1';
    return !(calibration->is_due || saves_models) || measurements_have_room(calibration->directory);
}

/* Some parallel file systems have no locks, so jobs could not take turns to measure there. */
static bool has_locks(const char *directory)
{
    FILE *lock = measurements_open(directory, "lock", "a+e");
    if (!lock)
        return false;
    const bool works = flock(fileno(lock), LOCK_SH | LOCK_NB) == 0 || errno == EWOULDBLOCK;
    fclose(lock);
    return works;
}

static bool settle_among_temporaries(struct calibration *calibration, const char *folder)
{
    char own[PATH_MAX];
    struct stat status;
    snprintf(own, sizeof own, "%s/starmg-%u", setting("TMPDIR", "/tmp"), (unsigned)geteuid());
    mkdir(own, S_IRWXU);
    return lstat(own, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           settle_in(calibration, own, "", folder);
}

static bool settle(struct calibration *calibration, const char *folder, const struct log *log)
{
    const char *named = setting("STARPU_PERF_MODEL_DIR", NULL);
    if (named)
        return settle_in(calibration, named, "", "");
    const char *home = setting("XDG_CACHE_HOME", setting("STARPU_HOME", setting("HOME", NULL)));
    if (home && settle_in(calibration, home, "/.starpu/sampling", folder) &&
        (!calibration->is_due || has_locks(calibration->directory)))
        return true;
    if (!settle_among_temporaries(calibration, folder))
        return false;
    log_line(
        log, STARMG_LOG_WARNING,
        "the home directory is full or otherwise unfit, so StarPU keeps its measurements in %s",
        calibration->directory);
    return true;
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
    char folder[FOLDER_NAME_BYTES];
    if (!survey(&calibration->hardware, folder))
        return error_set(error, STARMG_ERROR_RUNTIME, "hwloc cannot read this machine's topology");
    if (!settle(calibration, folder, log))
        return error_set(error, STARMG_ERROR_RUNTIME,
                         "StarPU cannot write to %s; set STARPU_PERF_MODEL_DIR to a writable "
                         "directory with free space and a short path",
                         calibration->directory);
    return !calibration->is_due || !would_reset_a_used_gpu() ||
           error_set(error, STARMG_ERROR_RUNTIME,
                     "this StarPU resets every GPU when it first measures a node, and the program "
                     "already uses one; create the context before any CUDA call, or run `starmg "
                     "info` on the node first");
}

/* ---- Taking turns ---- */

/* Other jobs may have measured, or been killed at it, since calibration_prepare looked. */
FILE *calibration_lock(const struct calibration *calibration)
{
    FILE *lock = measurements_open(calibration->directory, "lock", "a+e");
    if (lock)
        flock(fileno(lock), LOCK_SH);
    if (!is_due(calibration))
        return lock;
    if (lock)
        flock(fileno(lock), LOCK_EX);
    measurements_discard_if_damaged(calibration->directory);
    return lock;
}
