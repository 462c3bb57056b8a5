/* The rows of a benchmark, and how they are printed. */
#ifndef SRC_CLI_BENCH_TABLE_H
#define SRC_CLI_BENCH_TABLE_H

#include "src/cli/timing.h"

/* Enough for two coarsenings of each operator, or for every kernel of a benchmark. */
enum { MAX_ROWS = 48 };

struct bench {
    const struct kernel *kernel; /* of the rows that are being added */
    int rows;
    struct row {
        struct problem problem;
        struct timing timing;
        char scheduler[32];
    } row[MAX_ROWS];
};

/* As a table, or with --json as an object. */
bool print_rows(struct job *job, const struct bench *bench);

#endif
