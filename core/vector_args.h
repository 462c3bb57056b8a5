/* The arguments of the kernels behind starmg/vector.h, and what each of its operations touches. */
#ifndef CORE_VECTOR_ARGS_H
#define CORE_VECTOR_ARGS_H

#include "core/complex.h"
#include "core/format.h"
#include "core/tally.h"
#include "starmg/vector.h"

enum operand { X, Y, Z, W, U, V, OPERANDS };

#define NONE 0U
#define ON(...) ON_SIX(__VA_ARGS__, OPERANDS, OPERANDS, OPERANDS, OPERANDS, OPERANDS, OPERANDS)
#define ON_SIX(a, b, c, d, e, f, ...)                                                              \
    ((1U << (a) | 1U << (b) | 1U << (c) | 1U << (d) | 1U << (e) | 1U << (f)) & ~(1U << OPERANDS))

enum number { ABSENT, REAL, COMPLEX };

/* The columns are: the operation; the fields that it reads, that it writes, and that may have a
 * higher precision; the kind of number that a, b and the first result are; and the number of
 * results. Results after the first are real. */
// clang-format off
#define VECTOR_OPS(row)                                                                                       \
    row(NORM1,                       ON(X),             NONE,           NONE,  ABSENT,  ABSENT,  REAL,    1)  \
    row(NORM2,                       ON(X),             NONE,           NONE,  ABSENT,  ABSENT,  REAL,    1)  \
    row(REAL_DOT,                    ON(X, Y),          NONE,           NONE,  ABSENT,  ABSENT,  REAL,    1)  \
    row(DOT,                         ON(X, Y),          NONE,           NONE,  ABSENT,  ABSENT,  COMPLEX, 1)  \
    row(DOT_NORM,                    ON(X, Y),          NONE,           NONE,  ABSENT,  ABSENT,  COMPLEX, 2)  \
    row(TWO_NORMS_REAL_DOT,          ON(X, Y, Z),       NONE,           NONE,  ABSENT,  ABSENT,  REAL,    3)  \
    row(THREE_NORMS_REAL_DOT,        ON(X, Y, Z),       NONE,           NONE,  ABSENT,  ABSENT,  REAL,    4)  \
    row(HEAVY_QUARK_RESIDUAL,        ON(X, Z),          NONE,           NONE,  ABSENT,  ABSENT,  REAL,    3)  \
    row(HEAVY_QUARK_RESIDUAL_OF_SUM, ON(X, Y, Z),       NONE,           NONE,  ABSENT,  ABSENT,  REAL,    3)  \
    row(AXPBY_NORM,                  ON(X, Y),          ON(Z),          NONE,  REAL,    REAL,    REAL,    1)  \
    row(AXPY_REAL_DOT,               ON(X, Y),          ON(Y),          NONE,  REAL,    ABSENT,  REAL,    1)  \
    row(AXPY_NORM,                   ON(X, Y),          ON(Y),          NONE,  COMPLEX, ABSENT,  REAL,    1)  \
    row(AXPY_DOT,                    ON(X, Y, Z),       ON(Y),          NONE,  COMPLEX, ABSENT,  COMPLEX, 1)  \
    row(SCALE_AXPY_NORM,             ON(X, Y),          ON(X, Z),       NONE,  REAL,    COMPLEX, REAL,    1)  \
    row(MR_STEP,                     ON(X, Y, Z),       ON(X, Y),       NONE,  COMPLEX, ABSENT,  REAL,    1)  \
    row(CG_STEP,                     ON(X, Y),          ON(Y),          ON(Y), REAL,    ABSENT,  REAL,    2)  \
    row(BICGSTAB_STEP,               ON(X, Y, Z, W, U), ON(Y, Z),       ON(Z), COMPLEX, COMPLEX, COMPLEX, 2)  \
    row(CG3_RESIDUAL_START,          ON(X, Z),          ON(X, Y),       NONE,  REAL,    ABSENT,  REAL,    1)  \
    row(CG3_RESIDUAL_STEP,           ON(X, Y, Z),       ON(X, Y),       NONE,  REAL,    REAL,    REAL,    1)  \
    row(CG3_START,                   ON(X, Y, V),       ON(X, Y, Z, W), NONE,  REAL,    ABSENT,  REAL,    1)  \
    row(CG3_STEP,                    ON(X, Y, Z, W, V), ON(X, Y, Z, W), NONE,  REAL,    REAL,    REAL,    1)  \
    row(ZERO,                        NONE,              ON(X),          NONE,  ABSENT,  ABSENT,  ABSENT,  0)  \
    row(SCALE,                       ON(X),             ON(X),          NONE,  COMPLEX, ABSENT,  ABSENT,  0)  \
    row(AXPY,                        ON(X, Y),          ON(Y),          ON(Y), COMPLEX, ABSENT,  ABSENT,  0)  \
    row(XPAY,                        ON(X, Y),          ON(Y),          NONE,  COMPLEX, ABSENT,  ABSENT,  0)  \
    row(AXPBY,                       ON(X, Y),          ON(Z),          NONE,  COMPLEX, COMPLEX, ABSENT,  0)  \
    row(AXPBYPZ,                     ON(X, Y, Z),       ON(Z),          ON(Z), COMPLEX, COMPLEX, ABSENT,  0)  \
    row(CG_DIRECTION,                ON(X, Y, Z),       ON(X, Y),       ON(Y), COMPLEX, COMPLEX, ABSENT,  0)  \
    row(XPAYPBZ,                     ON(X, Y, Z),       ON(Z),          NONE,  COMPLEX, COMPLEX, ABSENT,  0)
// clang-format on

struct op_traits {
    starmg_vector_op op;
    unsigned reads, writes, higher;
    enum number a, b, first_result;
    int results;
};

#define OP_TRAITS(name, ...)                                                                       \
    {                                                                                              \
        STARMG_##name, __VA_ARGS__                                                                 \
    }

SHARED_FN bool has_mean_of_ratios(starmg_vector_op op)
{
    return op == STARMG_HEAVY_QUARK_RESIDUAL || op == STARMG_HEAVY_QUARK_RESIDUAL_OF_SUM;
}

/* Every result has two exact sums, for its real and its imaginary part. */
enum { RESULT_WORDS = 2 * SUM_WORDS, MAX_RESULTS = 4, TOTAL_PARTS = 16, MAX_WORKERS = 1024 };

/* How a rows x columns matrix of results comes from the sums. */
struct results {
    int rows, columns;
    bool adjoint;      /* the sums are those of the adjoint matrix */
    bool hermitian;    /* only those on and above the diagonal were made */
    double last_share; /* if not zero, the last result is divided by it */
};

/* Turns the value of sum k into that real or imaginary part of the results. */
SITE_FN double result_share(struct results r, int64_t k, double value)
{
    return r.last_share != 0 && k / 2 == r.rows * r.columns - 1 ? value / r.last_share : value;
}

struct total_args {
    const tally_word *part[TOTAL_PARTS];
    int parts;
    struct results results;
    tally_word *words; /* optional: the sums of the parts */
    dcomplex *values;  /* optional: the results */
};

enum { MOST_COLLECTED = 30 };

/* Gathers the results of several operations, each padded to MAX_RESULTS. */
struct collect_args {
    const dcomplex *values[MOST_COLLECTED];
    int results[MOST_COLLECTED], count;
    dcomplex *out;
};

struct coefficient {
    dcomplex constant;
    const dcomplex *times, *over; /* optional */
    int times_at, over_at;
};

enum { WILSON_ENTRIES = 12, STAGGERED_ENTRIES = 3 };

/* The tiles in one call all have `sites` records of one part with `entries` entries. */
struct vector_args {
    starmg_vector_op op;
    void *field[OPERANDS];
    enum precision precision[OPERANDS];
    int64_t sites;
    int entries;
    struct coefficient a, b;
    bool b_times_a; /* the weight b is that coefficient times a */
    struct results results;
    tally_word *words; /* one of these two, if there are results */
    dcomplex *values;

    int worker; /* that runs the task; below MAX_WORKERS */
};

/* A task takes up to BLOCK_SIDE of the x and as many of the y: `count` of them from number `first`
 * on, out of `all`. */
enum { BLOCK_SIDE = 8 };

struct block_side {
    void *field[BLOCK_SIDE];
    enum precision precision;
    int first, count, all;
};

struct block_args {
    struct block_side x, y;
    int64_t sites;
    int entries;

    /* For dot products. The task with the first x and the first y runs first, and clears all the
     * sums. */
    tally_word *words;
    bool real_only;
    void *copy[BLOCK_SIDE]; /* optional */
    bool copies_x;          /* rather than y */

    /* For updates: the whole matrix, or NULL and the task's part of it, which needs no copy to a
     * GPU. */
    const dcomplex *matrix;
    dcomplex entries_at_hand[BLOCK_SIDE][BLOCK_SIDE];
    double factor;
};

SHARED_FN bool block_is_single_wilson(const struct block_args *a)
{
    return a->x.precision == SINGLE && a->y.precision == SINGLE && a->entries == WILSON_ENTRIES;
}

#endif
