/* The residual polynomial of GMRES, found once and then applied with no global sum.
 *
 * p(S) = sum_k a_k T^k, where the a_k add up to 1 so that p(0) = 1. They are real, which makes p
 * serve S^+ as well. Powers of T are a good basis because its spectrum fills a disc. */
#ifndef SOLVER_POLYNOMIAL_H
#define SOLVER_POLYNOMIAL_H

#include "src/solver/system.h"

struct polynomial {
    int degree;
    double a[STARMG_MAX_SMOOTHING + 1];
};

/* The p that makes |p(S) probe| least, of a degree from 1 up to this one. Waits. */
struct polynomial polynomial_fit(const struct system *s, const struct field *probe, int degree);

/* A new field: p(S) in. */
struct field polynomial_apply(const struct polynomial *p, const struct system *s,
                              const struct field *in);

/* A new field: the guess for S y = r, with its error multiplied by p(S). NULL stands for zero. */
struct field polynomial_smooth(const struct polynomial *p, const struct system *s,
                               const struct field *r, const struct field *guess);

#endif
