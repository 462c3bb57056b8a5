/* hierarchy.json: a saved solver's options, the operator that it was for, and its files. */
#ifndef API_SOLVER_MANIFEST_H
#define API_SOLVER_MANIFEST_H

#include "src/api/identity.h"
#include "src/io/document.h"
#include "src/io/generation.h"
#include "src/io/npy_header.h"

#define HIERARCHY_NAME "hierarchy.json"
#define HIERARCHY_FIX "restore it, or set the solver up again"

struct hierarchy_file {
    struct npy_shape shape;
    int is_double;
    uint32_t crc;
};

struct hierarchy_manifest {
    int generation;
    struct identity identity;
    struct parameters parameters;
    starmg_solver_options options;
    struct hierarchy_file file[STARMG_MAX_LEVELS][GENERATION_PARTS]; /* none for the last level */
};

extern const struct document_kind hierarchy_manifest_kind;

/* Its listing has GENERATION_PARTS files for each level in turn. */
extern const struct saved_format hierarchy_directory;

/* The text of the file, to be freed; NULL if memory runs out. */
char *hierarchy_manifest_format(const struct hierarchy_manifest *manifest);

#endif
