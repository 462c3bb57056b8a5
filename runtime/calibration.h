/* StarPU measures a machine's buses on its first run there, and keeps the result in a directory. */
#ifndef RUNTIME_CALIBRATION_H
#define RUNTIME_CALIBRATION_H

#include "runtime/error.h"
#include "runtime/log.h"
#include "runtime/measurements.h"

#include <limits.h>
#include <stdio.h>

struct calibration {
    char directory[PATH_MAX];
    struct hardware hardware;
    bool is_due;
};

/* Local. Finds a directory with whole measurements or room for new ones, since StarPU aborts
 * without: the one that the environment names, or else one in the home directory, or else a private
 * one among the temporary files. In the last two, each set of NUMA nodes and count of GPUs has a
 * folder, so jobs that are given different parts of a node leave each other's files alone. Fails
 * also if measuring would destroy what the host has on a GPU. */
bool calibration_prepare(struct calibration *calibration, const struct log *log,
                         struct error *error);

/* StarPU aborts on the half-written files of another job. This waits until no job is measuring the
 * node, discards what a killed one left, and keeps others from measuring until the file is closed.
 * NULL if there is none to close. */
FILE *calibration_lock(const struct calibration *calibration);

#endif
