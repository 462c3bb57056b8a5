/* The methods that users choose from. Each is a Krylov method, with its operators put together from
 * a system and a hierarchy. */
#ifndef SOLVER_METHODS_H
#define SOLVER_METHODS_H

#include "src/solver/krylov/progress.h"
#include "src/solver/precond/kcycle.h"

struct method {
    const char *name;

    /* A new field near S^-1 source, for a system `s` of the hierarchy's exact operator. */
    struct field (*solve)(const struct hierarchy *h, const struct system *s,
                          const struct field *source, struct progress *progress,
                          struct effort *effort);

    /* The most bytes of new fields that this holds at once. */
    double (*workspace)(const struct hierarchy *h, const struct system *s, int columns);
};

/* Indexed by starmg_method. */
enum { METHOD_COUNT = STARMG_CG + 1 };
extern const struct method solver_methods[METHOD_COUNT];

#endif
