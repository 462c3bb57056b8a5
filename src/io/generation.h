/* The data files of a saved hierarchy. Each save is a new generation, whose number is in the names
 * of its files. */
#ifndef IO_GENERATION_H
#define IO_GENERATION_H

#include "src/io/snapshot.h"

/* In the order of starmg_level_part. */
enum { GENERATION_PARTS = STARMG_LEVEL_COORDINATES + 1 };
extern const char *const generation_part_names[GENERATION_PARTS];

/* Local. */
struct file_name generation_name(int generation, int level, int part);

/* Collective. A generation of which the directory has no file. */
int generation_unused(const char *directory, MPI_Comm comm);

#endif
