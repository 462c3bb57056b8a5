/* Smoothers: a few cheap steps on S y = r that remove the error of high modes.
 *
 * To add one, write a file that defines a struct smoother_method, as minimal_residual.c does. Give
 * it a constant in starmg_smoother, and a row in smoother.c. The options, saved setups, the memory
 * query and the command all take it from that row. */
#ifndef SOLVER_PRECOND_SMOOTHER_H
#define SOLVER_PRECOND_SMOOTHER_H

#include "graphs/dirac_memory.h"
#include "src/solver/systems/system.h"

/* The smoother of one level. It serves S and S^+, on either parity. */
struct smoother {
    const struct smoother_method *method;
    int applications;   /* of S, in one smoothing */
    struct point block; /* for a Schwarz smoother */
    void *state;        /* what the method's setup left; it is freed with the smoother */
};

struct smoother_method {
    const char *name;

    /* A new field near S^-1 r, from a guess. NULL stands for zero. */
    struct field (*smooth)(const struct smoother *self, const struct system *s,
                           const struct field *r, const struct field *guess);
    /* The vectors that this holds while it applies S. */
    int work_vectors;

    /* Optional: work for each new operator, and the bytes of fields that it takes. */
    void (*set_up)(struct smoother *self, const struct system *s, uint64_t seed);
    struct usage (*setup_usage)(const struct smoother *self, const struct system *s);
    /* Optional: releases the fields in the state. */
    void (*release)(struct smoother *self);
};

/* NULL for a number that is no smoother's. */
const struct smoother_method *smoother_method(starmg_smoother which);

void smoother_release(struct smoother *smoother);

#endif
