/* The data files of a saved hierarchy. Each save is a new generation, whose number is in the names
 * of its files, so it never writes into a file that the manifest in force refers to. */
#ifndef IO_GENERATION_H
#define IO_GENERATION_H

#include "src/io/directory.h"

/* In the order of starmg_level_part. */
enum { GENERATION_PARTS = STARMG_LEVEL_COORDINATES + 1 };
extern const char *const generation_part_names[GENERATION_PARTS];

/* Local. */
struct path generation_path(const char *directory, int generation, int level, int part);

/* Collective. A generation of which the directory has no file. */
int generation_unused(const char *directory, MPI_Comm comm);

/* Rank 0 removes what it can of one generation, or of all the others. */
void generation_remove(const char *directory, int generation, MPI_Comm comm);
void generation_remove_others(const char *directory, int generation, MPI_Comm comm);

#endif
