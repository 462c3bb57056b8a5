/* Near-null vectors of a level: one batch, so that links are read once for all of them. All of
 * these wait. */
#ifndef SOLVER_SETUP_NULL_VECTORS_H
#define SOLVER_SETUP_NULL_VECTORS_H

#include "graphs/dirac_memory.h"
#include "src/solver/levels.h"

/* Of each polynomial that vectors are filtered with. Only an application of the whole operator
 * smooths them across the faces of Schwarz blocks, and one in 16 leaves them too rough there. */
enum { FILTER_DEGREE = 16, LOCAL_FILTER_DEGREE = 8 };

/* Damps the high modes of a batch of the system, with so many applications of it. Most of those are
 * of `local`, an approximation to it, unless that is NULL. Random vectors spend the first half with
 * `local` alone, since the highest modes do not feel its faults. */
void null_vectors_filter(const struct linop *s, const struct linop *local, bool are_random,
                         int applications, const char *what, struct field *v);

/* Makes the level's transfer and coordinates from such a batch. */
void null_vectors_adopt(struct level *level, const struct field *v, uint64_t seed);

/* A new field: vectors on all sites, filtered as on a solver's first level. With a `reduction`,
 * that ends once each |M v| has fallen by that factor. */
struct field null_vectors_relaxed(const struct dirac *op, int applications, double reduction,
                                  const struct field *start);

/* Of filtering and adopting the level's vectors; `coarse` is the next level's operator. */
struct usage null_vectors_usage(const struct level *level, const struct dirac *coarse);

/* A new field on all sites: an orthonormal basis of the vectors that the level adopted. */
struct field null_vectors_recall(const struct level *level);

#endif
