/* Smoothers: a few cheap steps on S y = r that remove the error of high modes.
 *
 * To add one, write a file that defines a struct smoother_method, as minimal_residual.c does. Give
 * it a constant in starmg_smoother, and a row in smoother.c. The options, saved setups, the memory
 * query and the command all take it from that row. */
#ifndef SOLVER_PRECOND_SMOOTHER_H
#define SOLVER_PRECOND_SMOOTHER_H

#include "src/solver/linop.h"

/* The smoother of one level. It serves S and S^+, on either parity. */
struct smoother {
    const struct smoother_method *method;
    int applications; /* of S, in one smoothing */
    void *state;      /* what the method's setup left; it is released with free */
};

struct smoother_method {
    const char *name;

    /* A new field near S^-1 r, from a guess. NULL stands for zero. */
    struct field (*smooth)(const struct smoother *self, const struct linop *s,
                           const struct field *r, const struct field *guess);
    /* The vectors that this holds while it applies S. */
    int work_vectors;

    /* Optional: work for each new operator, and the most bytes of fields that it holds at once. */
    void (*set_up)(struct smoother *self, const struct linop *s, uint64_t seed);
    double (*setup_workspace)(const struct smoother *self, const struct linop *s);
};

/* NULL for a number that is no smoother's. */
const struct smoother_method *smoother_method(starmg_smoother which);

#endif
