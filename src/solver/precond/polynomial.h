/* The residual polynomial of GMRES, found once and then applied with no global sum. It is the
 * default smoother, and the filter for null vectors.
 *
 * p(S) = sum_k a_k T^k for T = 1 - S, where the a_k add up to 1 so that p(0) = 1. They are real,
 * which makes p serve S^+ as well. Powers of T are a good basis because its spectrum fills a disc.
 */
#ifndef SOLVER_PRECOND_POLYNOMIAL_H
#define SOLVER_PRECOND_POLYNOMIAL_H

#include "src/solver/linop.h"

struct polynomial {
    int degree;
    double a[STARMG_MAX_SMOOTHING + 1];
};

/* The p that makes |p(S) probe| least, of a degree from 1 up to this one. Waits. */
struct polynomial polynomial_fit(const struct linop *s, const struct field *probe, int degree);

/* A new field: p(S) in. */
struct field polynomial_apply(const struct polynomial *p, const struct linop *s,
                              const struct field *in);

/* The most bytes of new fields that each of those holds at once. */
double polynomial_fit_workspace(const struct linop *s, int degree);
double polynomial_workspace(const struct linop *s, int columns);

/* The fit for a random probe, and its workspace. */
struct polynomial polynomial_for_smoothing(const struct linop *s, int degree, uint64_t seed);
double polynomial_for_smoothing_workspace(const struct linop *s, int degree);

/* A new field: guess + q(inner) (r - S guess), where z q(z) = 1 - p(z). So q(inner) is near the
 * inverse of `inner`, which is S or an approximation to it. One of r and the guess may be NULL, for
 * zero. */
struct field polynomial_smooth(const struct polynomial *p, const struct linop *s,
                               const struct linop *inner, const struct field *r,
                               const struct field *guess);

#endif
