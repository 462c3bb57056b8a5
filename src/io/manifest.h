/* manifest.json: the parameters of a saved coarse operator, and the CRC-32 of each of its files. */
#ifndef IO_MANIFEST_H
#define IO_MANIFEST_H

#include "src/io/parameters.h"
#include "src/io/snapshot.h"

#define MANIFEST_NAME "manifest.json"

/* How to load files without their manifest. */
#define MANIFEST_BYPASS "remove " MANIFEST_NAME " and give kappa (--kappa)"

enum saved_file { SAVED_X, SAVED_Y, SAVED_V, SAVED_XINV, SAVED_YHAT, SAVED_FILES };

extern const char *const manifest_file_names[SAVED_FILES];

/* How the operator was made from a finer one. */
struct manifest_coarsening {
    bool is_known; /* not for an operator that was created from X and Y */
    starmg_coarsening kind;
    double mu_factor;
    unsigned truncated_axes; /* bit mu: the long links along mu were dropped */
};

struct manifest {
    int dims[4];
    int vectors;
    starmg_precision precision;
    double kappa, mu, twist;
    int symmetric;
    struct manifest_coarsening coarsening;
    struct parameters fine_operator;
    int block[4]; /* zeros if V was not saved */
    struct {
        bool listed;
        uint32_t crc;
    } file[SAVED_FILES];
};

extern const struct document_kind manifest_kind;

/* Its listing is in the order of saved_file. */
extern const struct saved_format manifest_directory;

/* The text of the file, to be freed; NULL if memory runs out. */
char *manifest_format(const struct manifest *manifest);

#endif
