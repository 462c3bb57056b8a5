/* QUDA's file of multigrid parameters. Its first step is the Kahler-Dirac one, which stays on the
 * fine lattice, so its level l is StarMG's level l - 1. */
#ifndef HOSTS_QUDA_PARAMETERS_H
#define HOSTS_QUDA_PARAMETERS_H

#include "src/hosts/quda/host.h"

#include <limits.h>

struct parameters {
    starmg_solver_options options; /* what the file leaves out is StarMG's default */
    int verifies;
    char load[PATH_MAX], save[PATH_MAX]; /* directories of a setup, or empty */
};

/* Collective. It names each line that has no effect, and stops if the file cannot be read. */
struct parameters parameters_read(const char *path);

#endif
