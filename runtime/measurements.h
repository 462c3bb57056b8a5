/* The files in which StarPU keeps its measurements of this node's buses: DIRECTORY/bus/HOST.config,
 * .affinity, .latency and others. StarPU writes them in place and ignores errors as it does, and
 * it aborts when it reads one that was cut short. */
#ifndef RUNTIME_MEASUREMENTS_H
#define RUNTIME_MEASUREMENTS_H

#include <stdbool.h>
#include <stdio.h>

enum { ANY_CORES = -1 };

/* What StarPU compares with the files. If a count differs, it measures again. */
struct hardware {
    int cores, numa_nodes, gpus;
};

/* False if the directory cannot be made or written, or if its path is too long for StarPU. */
bool measurements_make_directory(const char *directory);

/* Whether the disk and the user's quota would take a new set of files. */
bool measurements_have_room(const char *directory);

/* Whether the files are whole and are of this hardware, so that StarPU will only read them. */
bool measurements_match(const char *directory, struct hardware hardware);

/* Unless the files are whole, has the next start of StarPU write all of them anew. */
void measurements_discard_if_damaged(const char *directory);

/* fopen of HOST.suffix */
FILE *measurements_open(const char *directory, const char *suffix, const char *mode);

#endif
