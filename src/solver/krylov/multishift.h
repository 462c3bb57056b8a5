/* Systems that follow CG on L: (L + shift) y = source, for shifts that are not negative.
 *
 * Their residuals are multiples zeta of CG's own, so they need no application of L (Jegerlehner,
 * hep-lat/9612014). Their vectors are updated once for a whole stretch of iterations, from its
 * residuals, which moves a fraction of the bytes that updates in each iteration would. */
#ifndef SOLVER_KRYLOV_MULTISHIFT_H
#define SOLVER_KRYLOV_MULTISHIFT_H

#include "runtime/field.h"

enum { LONGEST_BURST = 8, LONGEST_STRETCH = 2 * LONGEST_BURST };

/* A vector as a combination of the stretch's residuals, and of the direction before the stretch. */
struct combination {
    double r[LONGEST_STRETCH], p;
};

struct followers {
    int count; /* of those that still gain; they come first, since the shifts rise */
    struct follower {
        double shift, target; /* the latter for the norm of its residual */
        double zeta, ratio;   /* the latter is zeta over its value an iteration ago */
        struct combination direction, change; /* of y, within the stretch */
    } of[STARMG_MAX_SHIFTS];
    struct field y[STARMG_MAX_SHIFTS], p[STARMG_MAX_SHIFTS];

    struct field r[LONGEST_STRETCH]; /* from before each iteration of the stretch */
    int length;                      /* of the stretch so far */
    double last_alpha, last_norm;
};

/* Of one iteration: it went along r + beta p by alpha. */
struct cg_step {
    double beta, alpha;
};

/* With y = 0, in the precision of the source. Of `wanted`, it reads the shifts and the targets. The
 * caller releases the y. */
void followers_start(struct followers *f, const struct follower *wanted, int count,
                     const struct field *source, enum precision sloppy);

/* Brings each y up to date, and leaves it at that. A second call does nothing. */
void followers_stop(struct followers *f);

/* How small CG's own residual must get for every follower to meet its target. */
double followers_target(const struct followers *f);

/* These three go with each burst of CG. They take its length, then the residual before its
 * iteration k, which must not change afterwards, and last its steps with the norm of the residual
 * after them. None waits. */
void followers_expect(struct followers *f, int length);
void followers_note(struct followers *f, int k, const struct field *r);
void followers_follow(struct followers *f, const struct cg_step *steps, int length, double norm);

#endif
