/* The seeded random inputs that a benchmark works on. */
#ifndef SRC_CLI_PROBLEM_H
#define SRC_CLI_PROBLEM_H

#include "src/cli/options.h"

/* A kernel makes the objects that it needs; the others stay NULL. */
struct problem {
    struct job *job;
    struct options options;
    starmg_operator *op, *coarse;
    starmg_transfer *transfer;
    starmg_field *vectors, *in, *out;
    bool galerkin_checked;
    double galerkin_error;
};

/* Makes `op`, on --lattice. */
bool problem_make_operator(struct problem *problem);

/* Makes `op`, random `vectors`, and a `transfer` that has not been given them yet. */
bool problem_make_vectors(struct problem *problem);

/* Makes `op`, and a `transfer` with random vectors. */
bool problem_make_transfer(struct problem *problem);

/* Makes `coarse` from `op` and `transfer`. */
bool problem_coarsen(struct problem *problem);

void problem_destroy(struct problem *problem);

#endif
