/* Public calls to be interrupted, and the objects that they work on. */
#ifndef TESTS_INJECTION_CALLS_H
#define TESTS_INJECTION_CALLS_H

#include "tests/files_scratch.h"

struct scene {
    starmg_context *context;
    starmg_field *gauge, *vectors, *in, *out;
    starmg_operator *op, *coarse;
    starmg_transfer *transfer;
    starmg_solver *solver;
    starmg_halo *halo;
    void *array; /* for a spinor, of this rank */
    const char *gauge_file, *operator_folder, *solver_folder;
    const char *target; /* for calls that write */

    /* What a call has created. */
    struct made {
        starmg_field *field;
        starmg_operator *op;
        starmg_transfer *transfer;
        starmg_solver *solver;
        starmg_halo *halo;
    } made;
};

/* A new scratch directory goes with it. */
struct scene scene_create(bool has_solver);

/* A number that depends on the values of `out` and of all that was made, which it destroys. */
double scene_harvest(struct scene *s);

struct call {
    const char *name;
    starmg_status (*make)(struct scene *s);
    bool has_solver; /* and so needs the scene's */
};

/* The first WRITING_CALLS write to the target. */
enum { WRITING_CALLS = 3, CALLS = 24 };
extern const struct call calls[CALLS];

#endif
