/* The system S y = source that is iterated in place of M x = b, or of M^+ x = b.
 *
 * With B = A^-1 or K, B M x = B b has a unit site term, and S is that matrix or its Schur
 * complement. The adjoint problem is (B M)^+ z = b with x = B^+ z, so its system is S^+. Always
 * S = 1 - T, and T has its spectrum roughly within the unit disc. */
#ifndef SOLVER_SYSTEM_H
#define SOLVER_SYSTEM_H

#include "codelets/dirac.h"

enum splitting {
    EVEN_ODD,    /* T = (A^-1 H)^2, on fields that hold one parity alone */
    JACOBI,      /* T = -A^-1 H */
    KAHLER_DIRAC /* T = 1 - K M */
};

struct system {
    const struct dirac *op; /* its tiles are even in x if it is split by parity */
    enum splitting splitting;
    bool dagger;
    bool odd; /* EVEN_ODD keeps the odd sites, rather than the even ones */
};

/* The sites that the system acts on. */
static inline enum parity_set system_sites(const struct system *s)
{
    return s->splitting != EVEN_ODD ? ALL_SITES : s->odd ? ODD_SITES : EVEN_SITES;
}

/* Waits, and fails if B does not exist. */
void system_ready(struct dirac *op, enum splitting splitting);

/* A new batch for the system to act on. */
struct field system_vectors(const struct system *s, int columns);

struct term {
    double weight;
    const struct field *field; /* NULL for no term */
};

/* The rest return new fields. The first is weight T in + base + extra, and the second S in. */
struct field system_combine(const struct system *s, double weight, const struct field *in,
                            struct term base, struct term extra);
struct field system_apply(const struct system *s, const struct field *in);

struct reduction {
    struct field scaled; /* B b, or b */
    struct field rest;   /* its sites that the system leaves out, if any */
    struct field source;
};

#define TEMPORARY_REDUCTION __attribute__((cleanup(reduction_release)))
void reduction_release(struct reduction *reduction);

/* From b to the source, and from y to x. An empty reduction stands for b = 0. */
struct reduction system_reduce(const struct system *s, const struct field *b);
struct field system_expand(const struct system *s, const struct reduction *reduction,
                           const struct field *y);

/* The sites of a whole field that the system acts on. */
struct field system_select(const struct system *s, const struct field *whole);

#endif
